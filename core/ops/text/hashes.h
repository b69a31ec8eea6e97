#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace tensorscope {

/// FarmHash's fingerprint, which is the same on every machine.
std::uint64_t fingerprint64(std::string_view bytes);
/// TensorFlow's fingerprint of two fingerprints in a row.
std::uint64_t combineFingerprints(std::uint64_t first, std::uint64_t second);

/// MurmurHash64A with TensorFlow's seed.
std::uint64_t legacyHash64(std::string_view bytes);

using HashKey = std::array<std::uint64_t, 2>;
/// Throws unless there are two numbers.
HashKey hashKeyOf(std::span<const std::int64_t> numbers);
/// SipHash-2-4.
std::uint64_t keyedHash64(const HashKey& key, std::string_view bytes);

}  // namespace tensorscope
