#pragma once

#include "core/kernels/packet.h"
#include "core/kernels/product/ending.h"

/// How sums lie in vector registers, and how they leave them.
namespace tensorscope::kernels {

inline constexpr std::ptrdiff_t floatsPerCacheLine = cacheLineBytes / sizeof(float);

/// Six rows of sums, one row of the panel and one input fill AVX-512's 32 registers, or the others' 16.
inline constexpr int panelVectors = lanes<float> == 16 ? 4 : 2;
template <class T>
inline constexpr std::ptrdiff_t panelColumns = (std::is_same_v<T, double> ? lanes<double> : lanes<float>)*panelVectors;

/// Adds the addend to each of the sums, which are Packets or single numbers, clamps it and stores it at `placeOf(i)`.
template <int Count, class Vector>
[[gnu::always_inline]] inline void storeVectors(Vector* sums, const Ending& ending, auto placeOf) {
    if (ending.hasAddend) {
#pragma GCC unroll 24
        for (int i = 0; i < Count; ++i) {
            sums[i] = simd::padd(sums[i], simd::ploadu<Vector>(ending.addendOf(placeOf(i))));
        }
    }
    const auto low = simd::pset1<Vector>(ending.low);
    const auto high = simd::pset1<Vector>(ending.high);
#pragma GCC unroll 24
    for (int i = 0; i < Count; ++i) {
        simd::pstoreu(placeOf(i), simd::pmin(simd::pmax(sums[i], low), high));
    }
}

/// Stores the first `columns` of each row's sums at `outputOf(row)`.
template <class T, int Rows, int Vectors>
[[gnu::always_inline]] inline void storeSums(PacketOf<T>* sums, std::ptrdiff_t columns, const Ending& ending,
                                             auto outputOf) {
    constexpr int count = Rows * Vectors;
    if (columns < Vectors * lanes<T>) {
        T spilled[Rows][Vectors * lanes<T>];
#pragma GCC unroll 24
        for (int i = 0; i < count; ++i) {
            simd::pstoreu(spilled[i / Vectors] + i % Vectors * lanes<T>, sums[i]);
        }
        for (int row = 0; row < Rows; ++row) {
            ending.store(outputOf(row), spilled[row], columns);
        }
        return;
    }
    storeVectors<count>(sums, ending, [&](int i) { return outputOf(i / Vectors) + i % Vectors * lanes<T>; });
}

}  // namespace tensorscope::kernels
