#include "core/formats/crc32c.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <bit>

namespace tensorscope {
namespace {

// A CRC is a polynomial over GF(2), here with x^0 in the highest bit.
constexpr std::uint32_t modulus = 0x82f63b78;
constexpr std::uint32_t one = 1U << 31;

std::uint32_t multiply(std::uint32_t a, std::uint32_t b) {
    std::uint32_t product = 0;
    for (; a != 0; a <<= 1) {
        product ^= (a >> 31) * b;
        b = (b >> 1) ^ (b & 1) * modulus;
    }
    return product;
}

/// x^(8 * count): what a CRC is multiplied by when that many bytes follow.
std::uint32_t factorForBytes(std::int64_t count) {
    std::uint32_t factor = one;
    for (std::uint32_t square = one >> 8; count > 0; count >>= 1, square = multiply(square, square)) {
        if (count % 2 == 1) {
            factor = multiply(factor, square);
        }
    }
    return factor;
}

}  // namespace

Crc32c& Crc32c::add(std::span<const std::byte> bytes) {
    constexpr std::size_t mostAtOnce = 1 << 30;  // ISA-L counts in an int
    while (!bytes.empty()) {
        const std::size_t size = std::min(bytes.size(), mostAtOnce);
        auto* data = reinterpret_cast<unsigned char*>(const_cast<std::byte*>(bytes.data()));
        value_ = ~crc32_iscsi(data, static_cast<int>(size), ~value_);
        bytes = bytes.subspan(size);
    }
    return *this;
}

void Crc32c::addPieces(std::span<const Crc32c> pieces, std::int64_t pieceSize, std::int64_t lastSize) {
    const std::uint32_t usualFactor = pieces.size() > 1 ? factorForBytes(pieceSize) : one;
    for (const Crc32c& piece : pieces) {
        if (value_ != 0) {
            value_ = multiply(value_, &piece == &pieces.back() ? factorForBytes(lastSize) : usualFactor);
        }
        value_ ^= piece.value_;
    }
}

std::uint32_t Crc32c::masked() const {
    return std::rotr(value_, 15) + 0xa282ead8;
}

}  // namespace tensorscope
