#pragma once

#include "core/kernels/epilogue.h"

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace tensorscope::kernels {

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
