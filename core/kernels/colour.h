#pragma once

#include "core/tensor/tensor.h"

// Each takes float32 or float64 pixels of 3 channels, and a target of the same shape and dtype.
// A hue goes once round the colour wheel from 0 to 1.
namespace tensorscope::kernels {

void rgbToHsv(Tensor& target, const Tensor& rgb);
void hsvToRgb(Tensor& target, const Tensor& hsv);
void shiftHue(Tensor& target, const Tensor& rgb, float delta);
void scaleSaturation(Tensor& target, const Tensor& rgb, float factor);

}  // namespace tensorscope::kernels
