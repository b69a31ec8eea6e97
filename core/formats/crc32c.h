#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace tensorscope {

/// The checksum in TensorFlow's checkpoints and records.
class Crc32c {
public:
    Crc32c& add(std::span<const std::byte> bytes);
    Crc32c& add(std::string_view bytes) { return add(std::as_bytes(std::span(bytes))); }

    /// Adds the bytes behind `pieces`, which were summed apart. Each has `pieceSize` bytes, but for the last.
    void addPieces(std::span<const Crc32c> pieces, std::int64_t pieceSize, std::int64_t lastSize);

    /// As the files store it.
    std::uint32_t masked() const;

private:
    std::uint32_t value_ = 0;
};

}  // namespace tensorscope
