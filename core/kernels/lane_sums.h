#pragma once

#include "core/tensor/dtype.h"

#include <array>
#include <numeric>

/// For statistics, whose sums the compiler keeps in the lanes of vector registers.
namespace tensorscope::kernels {

/// Whether float32 holds every value of a real dtype.
inline bool fitsFloat(DType dtype) {
    return dtype == DType::Float32 || sizeOf(dtype) <= 2;
}

/// Calls `add(lane, i)` for each i below `count`.
template <std::size_t Lanes, class Add>
void forEachInLanes(std::size_t count, Add add) {
    std::size_t i = 0;
    for (; i + Lanes <= count; i += Lanes) {
        // Unrolled early, this loop would not be vectorized.
#pragma GCC unroll 1
        for (std::size_t lane = 0; lane < Lanes; ++lane) {
            add(lane, i + lane);
        }
    }
    for (; i < count; ++i) {
        add(0, i);
    }
}

/// As a double at least.
template <class Sum, std::size_t Lanes>
auto total(const std::array<Sum, Lanes>& parts) {
    return std::accumulate(parts.begin(), parts.end(), Sum{} + 0.0);
}

}  // namespace tensorscope::kernels
