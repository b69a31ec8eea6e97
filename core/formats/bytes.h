#pragma once

#include "core/base/little_endian.h"
#include "core/tensor/tensor.h"

#include <algorithm>
#include <bit>
#include <span>
#include <string>

namespace tensorscope {

static_assert(std::endian::native == std::endian::little, "tensors are read and written as they lie in memory");

template <class Integer>
std::string bytesOfInteger(Integer value, std::endian order = std::endian::little) {
    std::string bytes;
    appendLittleEndian(bytes, value);
    if (order == std::endian::big) {
        std::ranges::reverse(bytes);
    }
    return bytes;
}

inline std::span<const std::byte> bytesOf(const Tensor& tensor) {
    return {tensor.bytes(), static_cast<std::size_t>(tensor.byteCount())};
}

inline std::span<std::byte> mutableBytesOf(Tensor& tensor) {
    return {tensor.mutableBytes(), static_cast<std::size_t>(tensor.byteCount())};
}

}  // namespace tensorscope
