#pragma once

#include "core/tensor/tensor_source.h"

namespace tensorscope {

/// 0, 1, 2 and so on, in any plain dtype.
Tensor counting(DType dtype, const Shape& shape);

/// The same dtype, shape and bits.
bool identical(const Tensor& a, const Tensor& b);

/// Whether reading it whole, by range and by pieces in both orders all give `expected`.
bool readsAs(const TensorSource& source, const Tensor& expected);

}  // namespace tensorscope
