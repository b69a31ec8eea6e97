#pragma once

#include "core/kernels/packet.h"

#include <bit>
#include <cmath>
#include <cstdint>

/// Formulas that serve a float32 vector register and a single number alike. A Packet takes the arithmetic
/// operators, comparisons and `?:`, lane by lane.
namespace tensorscope::kernels {

using PacketBits = std::int32_t __attribute__((vector_size(sizeof(Packet))));

/// `value` as a number of type T, or in every lane of a Packet.
template <class T>
T constant(double value) {
    using Lane = typename simd::unpacket_traits<T>::type;
    return simd::pset1<T>(static_cast<Lane>(value));
}

/// The polynomial with these coefficients, lowest power first.
template <class T, class... Rest>
T polynomial(T x, double first, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0) {
        return constant<T>(first);
    } else {
        return polynomial(x, rest...) * x + constant<T>(first);
    }
}

/// Within 2 ulp. Unlike Eigen's it overflows and underflows where float32 does, and gives no denormals.
inline Packet exponential(Packet x) {
    x = simd::pmax(simd::pmin(x, constant<Packet>(89)), constant<Packet>(-88));
    // e^x = 2^n * e^r, with r in [0, ln 2). The ends of n's range make the exponent bits of 0 and of infinity.
    const Packet n = simd::pfloor<Packet>(x * 1.44269504f);
    const Packet r = x - n * 0.693359375f + n * 2.12194440e-4f;
    const auto twoToTheN = std::bit_cast<Packet>(std::bit_cast<PacketBits>(n + (0x1p23f + 127)) << 23);
    return twoToTheN *
           polynomial(r, 1.f, 1.f, 0.500002286f, 0.166631901f, 0.0418550364f, 0.00786833593f, 0.00191254074f);
}

/// Eigen's stops short of 0.
inline DoublePacket exponential(DoublePacket x) {
    return x < -708.39 ? constant<DoublePacket>(0) : simd::pexp(x);
}

template <class T>
T exponential(T x) {
    return std::exp(x);
}

/// Within 2 ulp, and faster than Eigen's. A denormal counts as 0.
inline Packet logarithm(Packet x) {
    // x = 2^n * (1 + m), with 1 + m between the square roots of 1/2 and 2.
    const PacketBits exponent = (std::bit_cast<PacketBits>(x) - std::bit_cast<std::int32_t>(0.707106781f)) >> 23;
    const Packet m = std::bit_cast<Packet>(std::bit_cast<PacketBits>(x) - (exponent << 23)) - 1.f;
    const Packet tail = polynomial(m, -0.5f, 0.333339111f, -0.250013381f, 0.199630463f, -0.165775377f, 0.149149253f,
                                   -0.142679654f, 0.0870059386f);
    const Packet usual = __builtin_convertvector(exponent, Packet) * 0.693147181f + (m * m * tail + m);
    const Packet unusual = x < 0.f ? constant<Packet>(NAN) : (x < 1.f ? constant<Packet>(-INFINITY) : x);
    return ((x >= std::numeric_limits<float>::min()) & (x < INFINITY)) ? usual : unusual;
}

inline DoublePacket logarithm(DoublePacket x) {
    return simd::plog(x);
}

template <class T>
T logarithm(T x) {
    return std::log(x);
}

/// log(1 + x), scaled to undo the rounding of 1 + x.
inline Packet logarithmOfOnePlus(Packet x) {
    const Packet sum = x + 1.f;
    return ((sum == 1.f) | (x == INFINITY)) ? x : logarithm(sum) * (x / (sum - 1.f));
}

template <class T>
T logarithmOfOnePlus(T x) {
    return Eigen::numext::log1p(x);
}

template <class T>
T logistic(T x) {
    return constant<T>(1) / (constant<T>(1) + exponential(-x));
}

/// These two give NaN if either operand is NaN.
template <class T>
T largerOf(T x, T y) {
    return ((x > y) | (x != x)) ? x : y;  // NOLINT(misc-redundant-expression): the test for NaN
}

template <class T>
T smallerOf(T x, T y) {
    return ((x < y) | (x != x)) ? x : y;  // NOLINT(misc-redundant-expression): the test for NaN
}

}  // namespace tensorscope::kernels
