#pragma once

#include "core/kernels/window.h"
#include "core/tensor/tensor.h"

// All tensors are channels-last, in a widened() real dtype, and targets have their final shape.
// Padding takes no part in a maximum or an average.
namespace tensorscope::kernels {

void maxPool(Tensor& target, const Tensor& input, const Window& window);
void averagePool(Tensor& target, const Tensor& input, const Window& window);
/// Shares each value of `gradient` evenly among the pixels of its window.
void spreadAverages(Tensor& target, const Tensor& gradient, const Window& window);
/// Gives each value of `gradient` to the first maximum of its window in `input`.
void spreadToMaxima(Tensor& target, const Tensor& input, const Tensor& gradient, const Window& window);

/// Like maxPool(), but gives the flat position in `input` of each window's first maximum, or noRow for a window
/// that lies all in the padding. `heights`, if there are any, are added to the window's taps first.
Indices locateMaxima(Tensor& target, const Tensor& input, const Window& window, const Tensor& heights = {});

}  // namespace tensorscope::kernels
