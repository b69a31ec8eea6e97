#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/ops/control/tensor_list.h"

// A stack keeps a loop's values for its gradient. It is a list behind a handle, changed in place.

namespace tensorscope {
namespace {

void runNew(KernelContext& c) {
    const DType dtype = c.node().type("elem_type");
    require(dtype != DType::Resource, "a stack cannot hold handles");
    const Index capacity = c.inputCount() > 0 ? c.input(0).toIndex() : -1;
    c.setOutput(0, Tensor::holding(DType::Resource, std::make_shared<TensorList>(dtype, Shape::unknown(), capacity)));
}

void runPush(KernelContext& c) {
    requireNoHandlesIn(c.input(1));
    objectIn<TensorList>(c.input(0)).append(c.input(1));
    c.setOutput(0, c.takeInput(1));
}

void runPop(KernelContext& c) {
    TensorList& stack = objectIn<TensorList>(c.input(0));
    stack.requireDType(c.outputType(0));
    c.setOutput(0, stack.pop(Shape::unknown()));
}

}  // namespace

void registerStackOps(OpRegistry& ops) {
    for (const auto& [name, inputs] : {std::pair{"Stack", ""}, {"StackV2", "max_size: int32"}}) {
        ops.add({.name = name,
                 .inputs = inputs,
                 .outputs = "handle: resource",
                 .attributes = "elem_type: type, stack_name: string = ''",
                 .summary = "A stack of tensors: last in, first out.",
                 .infer = inferScalars,
                 .kernel = runNew,
                 .effect = Effect::Stateful});
    }
    ops.addEach({"StackPush", "StackPushV2"}, {.inputs = "handle: resource, elem: T",
                                               .outputs = "output: T",
                                               .attributes = "T: type, swap_memory: bool = false",
                                               .summary = "Puts a tensor on a stack, and passes it on.",
                                               .infer = [](InferContext& c) { c.setShape(0, c.shape(1)); },
                                               .kernel = runPush,
                                               .effect = Effect::Stateful});
    ops.addEach({"StackPop", "StackPopV2"}, {.inputs = "handle: resource",
                                             .outputs = "elem: elem_type",
                                             .attributes = "elem_type: type",
                                             .summary = "Takes the top tensor off a stack.",
                                             .kernel = runPop,
                                             .effect = Effect::Stateful});
    ops.addEach({"StackClose", "StackCloseV2"}, {.inputs = "handle: resource",
                                                 .summary = "Says that a stack is no longer needed.",
                                                 .kernel = [](KernelContext&) {},
                                                 .effect = Effect::Stateful});
}

}  // namespace tensorscope
