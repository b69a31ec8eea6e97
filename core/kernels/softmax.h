#pragma once

#include "core/tensor/tensor.h"

// Both work along the last axis of float32 or float64 logits, into a target of the same shape and dtype.
// That may be the logits themselves.
namespace tensorscope::kernels {

void softmax(Tensor& target, const Tensor& logits);
void logSoftmax(Tensor& target, const Tensor& logits);

}  // namespace tensorscope::kernels
