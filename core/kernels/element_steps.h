#pragma once

#include "core/kernels/element_ops.h"

namespace tensorscope::kernels {

/// An op that keeps the dtype, with its second operand if it takes one.
struct ElementStep {
    const ElementOp& op;
    Tensor operand = {};
};

/// Casts a real tensor to `working`, applies the steps, and casts to `result`; see castLoop() for the dtypes.
/// The operands broadcast to the tensor. If all are scalars, it takes a single pass over memory.
Tensor applySteps(const Tensor& tensor, DType working, std::initializer_list<ElementStep> steps, DType result);

/// The same in the tensor's own dtype, which is a widened() one.
inline Tensor applySteps(const Tensor& tensor, std::initializer_list<ElementStep> steps) {
    return applySteps(tensor, tensor.dtype(), steps, tensor.dtype());
}

}  // namespace tensorscope::kernels
