#pragma once

#include <Eigen/Core>
#include <bit>
#include <cmath>
#include <cstdint>

/// Formulas that serve a float32 vector register and a single number alike. A Packet takes the arithmetic
/// operators, comparisons and `?:`, lane by lane.
namespace tensorscope::kernels {

using Packet = Eigen::internal::packet_traits<float>::type;
inline constexpr int packetLanes = Eigen::internal::packet_traits<float>::size;

/// `value` as a number of type T, or in every lane of a Packet.
template <class T>
T constant(double value) {
    using Lane = typename Eigen::internal::unpacket_traits<T>::type;
    return Eigen::internal::pset1<T>(static_cast<Lane>(value));
}

/// The polynomial with these coefficients, lowest power first.
template <class... Rest>
Packet polynomial(Packet x, float first, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0) {
        return constant<Packet>(first);
    } else {
        return polynomial(x, rest...) * x + first;
    }
}

/// Within 2 ulp. Unlike Eigen's it overflows and underflows where float32 does, and gives no denormals.
inline Packet exponential(Packet x) {
    using Bits = std::uint32_t __attribute__((vector_size(sizeof(Packet))));
    x = Eigen::internal::pmax(Eigen::internal::pmin(x, constant<Packet>(89)), constant<Packet>(-88));
    // e^x = 2^n * e^r, with r in [0, ln 2). The ends of n's range make the exponent bits of 0 and of infinity.
    const Packet n = Eigen::internal::pfloor<Packet>(x * 1.44269504f);
    const Packet r = x - n * 0.693359375f + n * 2.12194440e-4f;
    const auto twoToTheN = std::bit_cast<Packet>(std::bit_cast<Bits>(n + (0x1p23f + 127)) << 23);
    return twoToTheN *
           polynomial(r, 1.f, 1.f, 0.500002286f, 0.166631901f, 0.0418550364f, 0.00786833593f, 0.00191254074f);
}

template <class T>
T exponential(T x) {
    return std::exp(x);
}

template <class T>
T logistic(T x) {
    return constant<T>(1) / (constant<T>(1) + exponential(-x));
}

/// These two give NaN if either operand is NaN.
template <class T>
T largerOf(T x, T y) {
    return ((x > y) | (x != x)) ? x : y;
}

template <class T>
T smallerOf(T x, T y) {
    return ((x < y) | (x != x)) ? x : y;
}

}  // namespace tensorscope::kernels
