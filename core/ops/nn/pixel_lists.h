#pragma once

#include "core/kernels/window.h"
#include "core/tensor/tensor.h"

// For the ops that see channels-last images or volumes through one list of pixels for the whole batch.
// kernels::noRow stands for a pixel of zeros.
namespace tensorscope {

/// The pixel under each tap of each window.
Indices patchPixels(const kernels::Window& window);

/// The listed pixels of each image, in a tensor of that shape.
Tensor takePixels(const Tensor& images, const Indices& pixels, const Shape& shape);
/// The reverse: images of that shape, in which each pixel is the sum of the values that stand for it.
Tensor sumIntoPixels(const Tensor& values, const Indices& pixels, const Shape& images);

}  // namespace tensorscope
