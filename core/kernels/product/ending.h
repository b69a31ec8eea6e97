#pragma once

#include "core/kernels/epilogue.h"

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace tensorscope::kernels {

inline constexpr std::ptrdiff_t cacheLineBytes = 64;

/// An Epilogue in the form that the innermost loops use.
struct Ending {
    static Ending of(const Epilogue& epilogue, const Tensor& output) {
        const Tensor* addend = epilogue.addend;
        return {addend != nullptr ? addend->bytes() - output.bytes() : 0, addend != nullptr, epilogue.low,
                epilogue.high};
    }

    /// From an output to its addend, in bytes.
    std::ptrdiff_t addendDistance = 0;
    bool hasAddend = false;
    float low = 0;
    float high = 0;

    template <class T>
    const T* addendOf(const T* output) const {
        return reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(output) + addendDistance);
    }

    /// Asks early for the memory that so many bytes of results will need. Another core may hold it, and
    /// then a store takes as long as hundreds of multiply-adds.
    template <std::size_t Bytes>
    [[gnu::always_inline]] void prefetch(const void* output) const {
#pragma GCC unroll 12
        for (std::size_t at = 0; at < Bytes; at += cacheLineBytes) {
            const std::byte* const line = static_cast<const std::byte*>(output) + at;
            __builtin_prefetch(line, 1);
            if (hasAddend) {
                __builtin_prefetch(addendOf(line));
            }
        }
    }

    /// For sums that do not fill their vectors, and the types that have none.
    template <class T>
    [[gnu::noinline]] void store(T* output, const T* sums, std::ptrdiff_t count) const {
        for (std::ptrdiff_t i = 0; i < count; ++i) {
            T sum = hasAddend ? sums[i] + addendOf(output)[i] : sums[i];
            if constexpr (std::is_floating_point_v<T>) {
                sum = std::min<T>(std::max<T>(sum, low), high);
            }
            output[i] = sum;
        }
    }
};

}  // namespace tensorscope::kernels
