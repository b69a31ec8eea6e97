#pragma once

#include "core/tensor/tensor.h"

namespace tensorscope {

class InferContext;
class KernelContext;

// For the ops whose inputs 1, 2 and 3 are a slice's begin, end and strides, and which have its five masks.

/// The shape of that slice of a tensor of shape `whole`.
Shape stridedSliceShape(const InferContext& c, const Shape& whole);
/// Writes `value`, broadcast to the slice's shape, into that slice of `target`.
void assignStridedSlice(const KernelContext& c, Tensor& target, const Tensor& value);

}  // namespace tensorscope
