#pragma once

#include "core/kernels/packet.h"

#include <array>

/// Winograd's method along one axis: six inputs and a filter of n taps give 7 - n outputs in six products.
/// It evaluates polynomials at 0, a, -a, b, -b and infinity.
namespace tensorscope::kernels::winograd {

/// An axis with one tap is left as it is.
constexpr int patchSideFor(std::ptrdiff_t taps) {
    return taps == 1 ? 1 : 6;
}

constexpr int tileSideFor(std::ptrdiff_t taps) {
    return patchSideFor(taps) + 1 - static_cast<int>(taps);
}

/// These two values lose less precision than 1 and 2.
inline constexpr float a = 0.625F;
inline constexpr float b = 1.5F;

using One = std::array<Packet, 1>;
using Six = std::array<Packet, 6>;

inline Packet times(float factor, Packet x) {
    return simd::pmul(simd::pset1<Packet>(factor), x);
}

inline Packet timesPlus(float factor, Packet x, Packet y) {
    return simd::pmadd(simd::pset1<Packet>(factor), x, y);
}

[[gnu::always_inline]] inline Six transformInput(const Six& d) {
    const Packet evenA = timesPlus(-b * b, d[2], d[4]);
    const Packet oddA = timesPlus(-b * b, d[1], d[3]);
    const Packet evenB = timesPlus(-a * a, d[2], d[4]);
    const Packet oddB = timesPlus(-a * a, d[1], d[3]);
    return {timesPlus(a * a * b * b, d[0], timesPlus(-(a * a + b * b), d[2], d[4])),
            timesPlus(a, oddA, evenA),
            timesPlus(-a, oddA, evenA),
            timesPlus(b, oddB, evenB),
            timesPlus(-b, oddB, evenB),
            timesPlus(a * a * b * b, d[1], timesPlus(-(a * a + b * b), d[3], d[5]))};
}

template <std::size_t Taps>
[[gnu::always_inline]] inline Six transformFilter(const std::array<Packet, Taps>& taps) {
    const auto at = [&](float point, float other) {
        Packet value = taps.back();
#pragma GCC unroll 4
        for (int tap = Taps - 2; tap >= 0; --tap) {
            value = timesPlus(point, value, taps[tap]);
        }
        return times(1 / (2 * point * point * (point * point - other * other)), value);
    };
    return {times(1 / (a * a * b * b), taps.front()), at(a, b), at(-a, b), at(b, a), at(-b, a), taps.back()};
}

template <std::size_t Outputs>
[[gnu::always_inline]] inline std::array<Packet, Outputs> transformOutput(const Six& m) {
    const std::array ofA{simd::padd(m[1], m[2]), simd::psub(m[1], m[2])};
    const std::array ofB{simd::padd(m[3], m[4]), simd::psub(m[3], m[4])};
    std::array<Packet, Outputs> outputs{simd::padd(m[0], simd::padd(ofA[0], ofB[0]))};
    float powerOfA = a;
    float powerOfB = b;
#pragma GCC unroll 4
    for (std::size_t i = 1; i < Outputs; ++i, powerOfA *= a, powerOfB *= b) {
        outputs[i] = timesPlus(powerOfA, ofA[i % 2],
                               i + 1 < Outputs ? times(powerOfB, ofB[i % 2]) : timesPlus(powerOfB, ofB[i % 2], m[5]));
    }
    return outputs;
}

inline One transformInput(const One& d) {
    return d;
}

inline One transformFilter(const One& taps) {
    return taps;
}

template <std::size_t Outputs>
One transformOutput(const One& m) {
    return m;
}

}  // namespace tensorscope::kernels::winograd
