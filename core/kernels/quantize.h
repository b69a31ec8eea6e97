#pragma once

#include "core/tensor/tensor.h"

#include <span>

/// From real values to integer codes in one pass, with every product and sum rounded on its own.
namespace tensorscope::kernels {

enum class Rounding { Down, TiesToEven, TiesAway };

/// A value's code is (clamp(value, min, max) - origin) * scale + offset, rounded.
template <class T>
struct Scaling {
    T min;
    T max;
    T scale;
    T origin = 0;
    T offset = -T{0};  // the one number that changes no sum, not even the sign of a zero
    /// What a code is multiplied by to be a value again.
    T step = 1;
};

/// The codes of float32 values. There is one entry in `channels`, or one for each index of `axis`.
Tensor quantize(const Tensor& values, std::span<const Scaling<float>> channels, Index axis, Rounding rounding,
                DType dtype);

/// Likewise, but the codes of float32 or float64 values are turned into values again.
template <class T>
Tensor quantizeAndRestore(const Tensor& values, std::span<const Scaling<T>> channels, Index axis, Rounding rounding);

/// A value's code is value * scale, rounded with ties away from 0, less `shift` and clamped.
struct ShiftedScaling {
    float scale;
    float shift;
    float lowest;
    float highest;
};

Tensor quantize(const Tensor& values, const ShiftedScaling& scaling, DType dtype);

}  // namespace tensorscope::kernels
