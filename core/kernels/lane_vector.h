#pragma once

#include "core/kernels/packet.h"

#include <cstring>

/// Vectors of any real type, also of those that Eigen has no packets for. They take the arithmetic operators,
/// comparisons, `?:` and `[]`.
namespace tensorscope::kernels {

template <class T>
inline constexpr int lanesInRegister = sizeof(Packet) / sizeof(T);

template <class T, int Width = lanesInRegister<T>>
struct LaneVector {
    using Values [[gnu::vector_size(Width * sizeof(T))]] = T;
    /// What comparing Values gives.
    using Integer = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
    using Integers [[gnu::vector_size(Width * sizeof(T))]] = Integer;

    static Values load(const T* first) {
        Values values;
        std::memcpy(&values, first, sizeof values);
        return values;
    }
    static void store(T* first, Values values) { std::memcpy(first, &values, sizeof values); }
};

}  // namespace tensorscope::kernels
