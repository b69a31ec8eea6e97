#pragma once

#include <algorithm>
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

/// Takes hashes modulo a positive count. A division would take longer than hashing a word.
class Buckets {
public:
    explicit Buckets(std::uint64_t count) : count_(count), reciprocal_(~std::uint64_t{0} / count) {}

    std::int64_t of(std::uint64_t hash) const {
        __extension__ using Wide = unsigned __int128;
        const auto quotientOrOneLess = static_cast<std::uint64_t>(Wide{hash} * reciprocal_ >> 64);
        const std::uint64_t rest = hash - quotientOrOneLess * count_;
        return static_cast<std::int64_t>(std::min(rest, rest - count_));
    }

private:
    std::uint64_t count_;
    std::uint64_t reciprocal_;
};

}  // namespace tensorscope
