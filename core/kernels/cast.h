#pragma once

#include "core/tensor/tensor.h"

namespace tensorscope::kernels {

/// Converts between plain dtypes as TensorFlow's Cast does. Gives `tensor` itself if it has that dtype.
Tensor cast(const Tensor& tensor, DType dtype);

}  // namespace tensorscope::kernels
