#pragma once

#include "core/kernels/element_loop.h"
#include "core/tensor/tensor.h"

#include <array>

namespace tensorscope::kernels {

/// A function of one or two elements, as a loop for each dtype that it is compiled for.
struct ElementOp {
    struct Instance {
        DType operand = DType::Invalid;
        DType result = DType::Invalid;
        ElementLoop loop = nullptr;
    };

    /// Null if there is none for exactly this dtype.
    const Instance* find(DType dtype) const;
    /// Throws if there is none for exactly this dtype.
    ElementLoop loopFor(DType dtype) const;
    /// The loop from float32 to float32, or null.
    ElementLoop floatLoop() const;

    std::array<Instance, 9> instances;
    /// Roughly how many additions one element is worth, for parallelFor.
    int cost = 1;
};

/// Applies an op from element_ops.h on all workers. The operands broadcast, and share a dtype; a narrow one is
/// computed in its widened() form. The result takes over the memory of an operand that nothing else sees.
Tensor apply(const ElementOp& op, Tensor x);
Tensor apply(const ElementOp& op, Tensor x, Tensor y);

/// Combines two or more tensors of one shape and one widened() number dtype from the left, in one pass over memory.
Tensor applyInTurn(const ElementOp& op, std::span<const Tensor> operands);

/// Elements of `ifTrue` or `ifFalse`, of any dtype. All three broadcast.
Tensor select(const Tensor& condition, const Tensor& ifTrue, const Tensor& ifFalse);

/// A scalar of any number dtype, as an operand.
Tensor scalarOf(DType dtype, double value);

}  // namespace tensorscope::kernels
