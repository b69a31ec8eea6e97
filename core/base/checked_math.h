#pragma once

#include "core/base/error.h"

#include <cstdint>

namespace tensorscope {

inline std::int64_t checkedAdd(std::int64_t a, std::int64_t b) {
    std::int64_t sum = 0;
    require(!__builtin_add_overflow(a, b, &sum), "{} + {} is too large", a, b);
    return sum;
}

inline std::int64_t checkedMultiply(std::int64_t a, std::int64_t b) {
    std::int64_t product = 0;
    require(!__builtin_mul_overflow(a, b, &product), "{} x {} is too large", a, b);
    return product;
}

/// For a >= 0 and b > 0.
constexpr std::int64_t divideRoundingUp(std::int64_t a, std::int64_t b) {
    return a / b + (a % b != 0 ? 1 : 0);
}

}  // namespace tensorscope
