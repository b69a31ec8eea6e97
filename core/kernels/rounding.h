#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

namespace tensorscope::kernels {

/// Unlike std::round, this is vectorized.
template <class T>
T roundedAway(T x) {
    constexpr T justBelowHalf = T(0.5) - std::numeric_limits<T>::epsilon() / 4;
    return std::trunc(x + std::copysign(justBelowHalf, x));
}

/// Out of range, C++ leaves the result open. This gives what x86 does, and so what TensorFlow does there.
template <class To, class From>
To truncated(From value) {
    using Wide =
        std::conditional_t<std::in_range<std::int32_t>(std::numeric_limits<To>::max()), std::int32_t, std::int64_t>;
    constexpr auto lowest = static_cast<From>(std::numeric_limits<Wide>::min());
    if (std::is_same_v<To, std::uint64_t> && value >= -lowest && value < -2 * lowest) {
        return static_cast<To>(value);
    }
    return static_cast<To>(static_cast<Wide>(std::abs(value) < -lowest ? value : lowest));
}

}  // namespace tensorscope::kernels
