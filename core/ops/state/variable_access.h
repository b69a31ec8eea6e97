#pragma once

#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"

// An op on variables comes in two forms, which share their rules and kernels through these functions. One takes
// a Ref and gives it back; the other takes a resource handle and has no output.

namespace tensorscope {

/// The dtype and shape of the variable behind an input, as far as they are known. During a run they are not,
/// so a kernel checks the variable's shape itself.
Fact variableFact(const InferContext& c, int input);
/// Describes the Ref output, if the op has one.
void setRefShape(InferContext& c, const Shape& shape);

/// These throw if the variable has no value, or one of another dtype.
const Tensor& readVariable(KernelContext& c, int input, DType dtype);
Tensor& modifyVariable(KernelContext& c, int input, DType dtype);
/// Gives input 0 back, if the op has a Ref output.
void passRefOn(KernelContext& c);

}  // namespace tensorscope
