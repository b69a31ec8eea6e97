#pragma once

#include "core/base/error.h"
#include "core/tensor/shape.h"

#include <cmath>
#include <limits>

namespace tensorscope {

/// How many steps of `delta` from `start` stay short of `limit`; none if they lead away from it.
template <class T>
Index rangeLength(T start, T limit, T delta) {
    require(delta != 0, "the step cannot be 0");
    if (delta > 0 ? limit <= start : limit >= start) {
        return 0;
    }
    constexpr Index longest = std::numeric_limits<Index>::max() / 2;
    const auto checked = [&](auto length) {
        require(length <= static_cast<decltype(length)>(longest), "the range from {} to {} by {} is too long", start,
                limit, delta);
        return static_cast<Index>(length);
    };
    if constexpr (std::is_integral_v<T>) {
        const auto distance = [](std::uint64_t from, std::uint64_t to, bool isUp) {
            return isUp ? to - from : from - to;
        };
        return checked((distance(start, limit, delta > 0) - 1) / distance(0, delta, delta > 0) + 1);
    } else {
        return checked(std::ceil(std::abs((limit - start) / delta)));
    }
}

}  // namespace tensorscope
