#pragma once

#include "core/tensor/tensor.h"

#include <span>
#include <vector>

namespace tensorscope::kernels {

/// A position along one axis of an image, `fraction` of the way from pixel `low` to pixel `high`.
struct Between {
    /// Negative for a position off the image.
    Index low = -1;
    Index high = -1;
    float fraction = 0;

    bool isOutside() const { return low < 0; }
};

/// The tensor itself if interpolate() reads its dtype, else a float32 copy.
Tensor interpolable(const Tensor& images);

/// Samples a [height, width, channels] image bilinearly at each row and column, into float32 `target`.
/// Unlike a weighted sum, it leaves a flat area exactly as it was.
void interpolate(Tensor& target, const Tensor& image, std::span<const Between> rows, std::span<const Between> columns,
                 float outside = 0);

/// Along one axis, pixel `source` adds `weight` times its value to pixel `target`.
struct Tap {
    Index target;
    Index source;
    float weight;
};

using Taps = std::vector<Tap>;

/// The taps that carry a gradient back.
Taps reversed(Taps taps);

/// Filters [batch, height, width, channels] images along both axes. Both tensors are float32, or both float64.
/// The taps are in order of their targets.
void resample(Tensor& target, const Tensor& images, const Taps& rows, const Taps& columns);

}  // namespace tensorscope::kernels
