#pragma once

#include "core/base/error.h"
#include "core/tensor/tensor.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

namespace tensorscope {

static_assert(std::endian::native == std::endian::little, "tensors are read and written as they lie in memory");

template <class Integer>
std::string bytesOfInteger(Integer value, std::endian order = std::endian::little) {
    std::string bytes(reinterpret_cast<const char*>(&value), sizeof value);
    if (order == std::endian::big) {
        std::ranges::reverse(bytes);
    }
    return bytes;
}

/// The little-endian integer at `offset`.
template <class Integer>
Integer integerAt(std::string_view bytes, std::size_t offset) {
    require(offset + sizeof(Integer) <= bytes.size(), "is cut short: it ends after {} bytes", bytes.size());
    Integer value = 0;
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
}

inline std::span<const std::byte> bytesOf(const Tensor& tensor) {
    return {tensor.bytes(), static_cast<std::size_t>(tensor.byteCount())};
}

inline std::span<std::byte> mutableBytesOf(Tensor& tensor) {
    return {tensor.mutableBytes(), static_cast<std::size_t>(tensor.byteCount())};
}

}  // namespace tensorscope
