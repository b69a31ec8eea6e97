#pragma once

#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/kernels/element_ops.h"

/// Rows for the ops that apply one kernels::ElementOp.
namespace tensorscope {

namespace element = kernels::element;

struct ElementSignature {
    std::string_view inputs;
    std::string_view outputs;
    void (*infer)(InferContext&);
    std::string_view attributes = "T: type";
};

inline constexpr ElementSignature unary{"x: T", "y: T", inferSameShape};
inline constexpr ElementSignature binary{"x: T, y: T", "z: T", inferBroadcast};

/// Applies `op` to the node's one or two inputs.
void runElementOp(KernelContext& c, const kernels::ElementOp& op);

void addElementRow(OpRegistry& ops, const char* name, const ElementSignature& signature, const char* summary,
                   void (*kernel)(KernelContext&), kernels::ElementLoop floatLoop = nullptr);

template <const kernels::ElementOp& op>
void addElementRow(OpRegistry& ops, const char* name, const ElementSignature& signature, const char* summary) {
    addElementRow(ops, name, signature, summary, [](KernelContext& c) { runElementOp(c, op); }, op.floatLoop());
}

}  // namespace tensorscope
