#pragma once

#include "core/base/error.h"
#include "core/tensor/dtype.h"

namespace tensorscope {

template <class... Ts>
struct Types {};

template <class... As, class... Bs>
constexpr Types<As..., Bs...> operator+(Types<As...> /*a*/, Types<Bs...> /*b*/) {
    return {};
}

inline constexpr Types<float, double> floatTypes;
inline constexpr Types<std::complex<float>, std::complex<double>> complexTypes;
inline constexpr Types<std::int32_t, std::int64_t> indexTypes;
/// What is left of the integers, the real numbers and all numbers once they are widened().
inline constexpr auto wideIntegerTypes = indexTypes + Types<std::uint64_t>{};
inline constexpr auto wideRealTypes = floatTypes + wideIntegerTypes;
inline constexpr auto wideNumberTypes = wideRealTypes + complexTypes;
inline constexpr auto integerTypes =
    wideIntegerTypes + Types<std::int8_t, std::int16_t, std::uint8_t, std::uint16_t, std::uint32_t>{};

template <class T>
inline constexpr bool isComplexType = false;
template <class T>
inline constexpr bool isComplexType<std::complex<T>> = true;

/// Calls `visit.template operator()<T>()` with the T among `types` that stores `dtype`, or throws:
///     dispatch(floatTypes, x.dtype(), [&]<class T>() { scale(x.values<T>()); });
template <class First, class... Rest, class Visit>
decltype(auto) dispatch(Types<First, Rest...> /*types*/, DType dtype, Visit&& visit) {
    if (storageOf(dtype) == dtypeOf<First>) {
        return visit.template operator()<First>();
    }
    if constexpr (sizeof...(Rest) > 0) {
        return dispatch(Types<Rest...>{}, dtype, visit);
    } else {
        fail("{} values are not supported here", dtype);
    }
}

}  // namespace tensorscope
