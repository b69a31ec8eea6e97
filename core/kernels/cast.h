#pragma once

#include "core/kernels/element_loop.h"
#include "core/tensor/tensor.h"

namespace tensorscope::kernels {

/// Converts between plain dtypes as TensorFlow's Cast does. Gives `tensor` itself if it has that dtype.
Tensor cast(const Tensor& tensor, DType dtype);

/// The loop between two real dtypes, of which one may be a 16-bit float only if the other is float32.
/// It cannot run in place.
ElementLoop castLoop(DType from, DType to);

}  // namespace tensorscope::kernels
