#include "core/kernels/cast.h"

#include "core/base/parallel.h"
#include "core/kernels/packet.h"
#include "core/kernels/rounding.h"
#include "core/tensor/dispatch.h"

#include <bit>
#include <cmath>

namespace tensorscope::kernels {
namespace {

constexpr auto realTypes = floatTypes + integerTypes + Types<bool>{};

/// Ties go to even. Unlike Eigen's, this is vectorized.
BFloat16 roundedToBFloat16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t quietNan = (bits & 0x80000000) | 0x7FC00000;
    return {static_cast<std::uint16_t>((std::isnan(value) ? quietNan : bits + 0x7FFF + (bits >> 16 & 1)) >> 16)};
}

template <class To, class From>
To converted(From value) {
    using Eigen::numext::bit_cast;
    if constexpr (std::is_same_v<From, Float16>) {
        return static_cast<float>(bit_cast<Eigen::half>(value.bits));
    } else if constexpr (std::is_same_v<From, BFloat16>) {
        return bit_cast<float>(std::uint32_t{value.bits} << 16);
    } else if constexpr (std::is_same_v<To, Float16>) {
        return {bit_cast<std::uint16_t>(Eigen::half(value))};
    } else if constexpr (std::is_same_v<To, BFloat16>) {
        return roundedToBFloat16(value);
    } else if constexpr (isComplexType<From> && !isComplexType<To>) {
        return static_cast<To>(value.real());
    } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
        return truncated<To>(value);
    } else {
        return static_cast<To>(value);
    }
}

/// Converts whole vectors where the processor has instructions for float16, and gives how many values that was.
template <class To, class From>
Index convertHalfVectors(To* target, const From* source, Index count) {
    using Source = PacketOf<From>;
    Index done = 0;
    if constexpr (lanes<From> == lanes<To>) {
#pragma GCC unroll 4
        for (; done + lanes<From> <= count; done += lanes<From>) {
            simd::pstoreu(target + done, simd::pcast<Source, PacketOf<To>>(simd::ploadu<Source>(source + done)));
        }
    }
    return done;
}

template <class To, class From>
void convertAll(void* __restrict target, const void* __restrict source, const void* /*unused*/, Index count) {
    Index done = 0;
    if constexpr (std::is_same_v<To, Float16>) {
        done = convertHalfVectors(static_cast<Eigen::half*>(target), static_cast<const float*>(source), count);
    } else if constexpr (std::is_same_v<From, Float16>) {
        done = convertHalfVectors(static_cast<float*>(target), static_cast<const Eigen::half*>(source), count);
    }
    for (Index i = done; i < count; ++i) {
        static_cast<To*>(target)[i] = converted<To>(static_cast<const From*>(source)[i]);
    }
}

Tensor apply(ElementLoop loop, const Tensor& source, DType dtype) {
    Tensor result(dtype, source.shape());
    parallelFor(source.count(), 1, [&](Index begin, Index end) {
        loop(result.mutableBytes() + begin * sizeOf(dtype), source.bytes() + begin * sizeOf(source.dtype()), nullptr,
             end - begin);
    });
    return result;
}

template <class FromTypes, class ToTypes>
ElementLoop loopAmong(FromTypes fromTypes, ToTypes toTypes, DType from, DType to) {
    return dispatch(fromTypes, from, [&]<class From>() {
        return dispatch(toTypes, to, []<class To>() -> ElementLoop { return convertAll<To, From>; });
    });
}

bool isHalf(DType dtype) {
    return dtype == DType::Float16 || dtype == DType::BFloat16;
}

}  // namespace

ElementLoop castLoop(DType from, DType to) {
    constexpr Types<Float16, BFloat16> halfTypes;
    if (isHalf(from)) {
        return loopAmong(halfTypes, Types<float>{}, from, to);
    }
    if (isHalf(to)) {
        return loopAmong(Types<float>{}, halfTypes, from, to);
    }
    if (isComplex(from)) {
        return loopAmong(complexTypes, floatTypes + complexTypes, from, to);
    }
    return isComplex(to) ? loopAmong(floatTypes, complexTypes, from, to) : loopAmong(realTypes, realTypes, from, to);
}

// Half and complex types go through a real one, which keeps the number of loops small.
Tensor cast(const Tensor& tensor, DType dtype) {
    const DType from = tensor.dtype();
    if (from == dtype) {
        return tensor;
    }
    require(isPlain(from) && isPlain(dtype), "{} values cannot be converted to {}", from, dtype);
    const auto involves = [&](const auto& test) { return test(from) || test(dtype); };
    if (involves(isHalf) && from != DType::Float32 && dtype != DType::Float32) {
        return cast(cast(tensor, DType::Float32), dtype);
    }
    if (isComplex(from) != isComplex(dtype) && !involves(isFloating)) {
        return cast(cast(tensor, DType::Float64), dtype);
    }
    return apply(castLoop(from, dtype), tensor, dtype);
}

}  // namespace tensorscope::kernels
