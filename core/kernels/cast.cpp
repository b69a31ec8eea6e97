#include "core/kernels/cast.h"

#include "core/base/parallel.h"
#include "core/tensor/dispatch.h"

#include <Eigen/Core>

#include <limits>

namespace tensorscope::kernels {
namespace {

constexpr auto realTypes = floatTypes + integerTypes + Types<bool>{};

/// Out of range, C++ leaves the result open. This gives what x86 does, and so what TensorFlow does there.
template <class To, class From>
To truncated(From value) {
    using Wide =
        std::conditional_t<std::in_range<std::int32_t>(std::numeric_limits<To>::max()), std::int32_t, std::int64_t>;
    constexpr auto lowest = static_cast<From>(std::numeric_limits<Wide>::min());
    if (std::is_same_v<To, std::uint64_t> && value >= -lowest && value < -2 * lowest) {
        return static_cast<To>(value);
    }
    return static_cast<To>(value >= lowest && value < -lowest ? static_cast<Wide>(value)
                                                              : std::numeric_limits<Wide>::min());
}

template <class To, class From>
To converted(From value) {
    using Eigen::numext::bit_cast;
    if constexpr (std::is_same_v<From, Float16>) {
        return static_cast<float>(bit_cast<Eigen::half>(value.bits));
    } else if constexpr (std::is_same_v<From, BFloat16>) {
        return static_cast<float>(bit_cast<Eigen::bfloat16>(value.bits));
    } else if constexpr (std::is_same_v<To, Float16>) {
        return {bit_cast<std::uint16_t>(Eigen::half(value))};
    } else if constexpr (std::is_same_v<To, BFloat16>) {
        return {bit_cast<std::uint16_t>(Eigen::bfloat16(value))};
    } else if constexpr (isComplexType<From> && !isComplexType<To>) {
        return value.real();
    } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
        return truncated<To>(value);
    } else {
        return static_cast<To>(value);
    }
}

using CastLoop = void (*)(void*, const void*, Index);

template <class To, class From>
void castLoop(void* __restrict target, const void* __restrict source, Index count) {
    for (Index i = 0; i < count; ++i) {
        static_cast<To*>(target)[i] = converted<To>(static_cast<const From*>(source)[i]);
    }
}

Tensor apply(CastLoop loop, const Tensor& source, DType dtype) {
    Tensor result(dtype, source.shape());
    parallelFor(source.count(), 1, [&](Index begin, Index end) {
        loop(result.mutableBytes() + begin * sizeOf(dtype), source.bytes() + begin * sizeOf(source.dtype()),
             end - begin);
    });
    return result;
}

template <class FromTypes, class ToTypes>
Tensor castAmong(FromTypes fromTypes, ToTypes toTypes, const Tensor& source, DType dtype) {
    const CastLoop loop = dispatch(fromTypes, source.dtype(), [&]<class From>() {
        return dispatch(toTypes, dtype, []<class To>() -> CastLoop { return castLoop<To, From>; });
    });
    return apply(loop, source, dtype);
}

bool isHalf(DType dtype) {
    return dtype == DType::Float16 || dtype == DType::BFloat16;
}

}  // namespace

// Half and complex types go through a real one, which keeps the number of loops small.
Tensor cast(const Tensor& tensor, DType dtype) {
    const DType from = tensor.dtype();
    if (from == dtype) {
        return tensor;
    }
    require(isPlain(from) && isPlain(dtype), "{} values cannot be converted to {}", from, dtype);
    constexpr Types<Float16, BFloat16> halfTypes;
    if (isHalf(from)) {
        return cast(castAmong(halfTypes, Types<float>{}, tensor, DType::Float32), dtype);
    }
    if (isHalf(dtype)) {
        return castAmong(Types<float>{}, halfTypes, cast(tensor, DType::Float32), dtype);
    }
    if (isComplex(from) && isComplex(dtype)) {
        return castAmong(complexTypes, complexTypes, tensor, dtype);
    }
    if (isComplex(from)) {
        return cast(castAmong(complexTypes, Types<double>{}, tensor, DType::Float64), dtype);
    }
    if (isComplex(dtype)) {
        return castAmong(Types<double>{}, complexTypes, cast(tensor, DType::Float64), dtype);
    }
    return castAmong(realTypes, realTypes, tensor, dtype);
}

}  // namespace tensorscope::kernels
