#pragma once

#include "core/tensor/tensor.h"

namespace tensorscope::kernels {

/// Sets element i to start + i * step, with the product rounded on its own. All have one real, widened() dtype.
void fillWithSteps(Tensor& target, const Tensor& start, const Tensor& step);

}  // namespace tensorscope::kernels
