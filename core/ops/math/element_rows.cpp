#include "core/ops/math/element_rows.h"

namespace tensorscope {

void runElementOp(KernelContext& c, const kernels::ElementOp& op) {
    c.setOutput(0, c.inputCount() == 1 ? kernels::apply(op, c.takeInput(0))
                                       : kernels::apply(op, c.takeInput(0), c.takeInput(1)));
}

void addElementRow(OpRegistry& ops, const char* name, const ElementSignature& signature, const char* summary,
                   void (*kernel)(KernelContext&), kernels::ElementLoop floatLoop) {
    ops.add({.name = name,
             .inputs = signature.inputs,
             .outputs = signature.outputs,
             .attributes = signature.attributes,
             .summary = summary,
             .infer = signature.infer,
             .cost = costPerOutputElement,
             .kernel = kernel,
             .floatLoop = floatLoop});
}

}  // namespace tensorscope
