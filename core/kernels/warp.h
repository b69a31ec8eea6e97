#pragma once

#include "core/tensor/tensor.h"

#include <span>

namespace tensorscope::kernels {

/// What lies beyond the edges of an image.
enum class FillMode { Constant, Nearest, Reflect, Wrap };

struct Warp {
    /// A 3 x 3 matrix, without its last entry of 1, from a target's (x, y, 1) to the image's.
    std::span<const float, 8> matrix;
    bool isBilinear;
    FillMode fillMode;
    double fillValue;
};

/// Both tensors are [height, width, channels], of one widened() real dtype. Blending is done in float32.
void warpImage(Tensor& target, const Tensor& image, const Warp& warp);

}  // namespace tensorscope::kernels
