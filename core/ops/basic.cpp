#include "core/base/error.h"
#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/graph/state.h"

namespace tensorscope {
namespace {

/// Constants up to this size are read during inference, as shapes, axes and paddings are.
constexpr Index largestInspectedConstant = 256;

void inferConst(InferContext& c) {
    const TensorSource& value = *c.node().tensor("value");
    Fact& output = c.output(0);
    require(output.dtype == DType::Invalid || output.dtype == value.dtype(), "its dtype is {}, but its value is {}",
            output.dtype, value.dtype());
    output = {value.dtype(), value.shape()};
    if (value.shape().count() <= largestInspectedConstant) {
        output.value = value.read();
    }
}

void runConst(KernelContext& c) {
    c.setOutput(0, c.node().tensor("value")->read());
}

void runUnfed(KernelContext& /*c*/) {
    fail("it is an input, and was given no value");
}

void inferIdentity(InferContext& c) {
    for (int i = 0; i < c.outputCount(); ++i) {
        c.output(i) = c.fact(i);
    }
}

void runIdentity(KernelContext& c) {
    for (int i = 0; i < c.outputCount(); ++i) {
        c.setOutput(i, c.takeInput(i));
    }
}

void runReadRef(KernelContext& c) {
    c.setOutput(0, c.state().read(keyOf(c.input(0))));
}

void inferEnsureShape(InferContext& c) {
    c.setShape(0, merge(c.shape(0), c.node().shape("shape")));
}

void inferSize(InferContext& c) {
    const Index count = c.shape(0).count();
    c.setIndices(0, {}, Indices{count == unknownSize ? unknownElement : count});
}

void runSize(KernelContext& c) {
    c.setOutput(0, Tensor::ofIndices(c.outputType(0), {}, Indices{c.input(0).count()}));
}

OpDef identityRow(std::string_view name, std::string_view summary, std::string_view attributes = "T: type") {
    return {.name = name,
            .inputs = "input: T",
            .outputs = "output: T",
            .attributes = attributes,
            .summary = summary,
            .infer = inferIdentity,
            .kernel = runIdentity,
            .routing = Routing::Identity};
}

}  // namespace

void registerBasicOps(OpRegistry& ops) {
    ops.add({.name = "Const",
             .outputs = "output: dtype",
             .attributes = "value: tensor, dtype: type",
             .summary = "A tensor stored in the graph.",
             .infer = inferConst,
             .kernel = runConst});
    ops.addEach({"Placeholder", "PlaceholderV2"}, {.outputs = "output: dtype",
                                                   .attributes = "dtype: type, shape: shape = ?",
                                                   .summary = "An input, whose value each run gives.",
                                                   .infer = inferDeclaredShape,
                                                   .kernel = runUnfed,
                                                   .effect = Effect::Stateful});
    ops.add({.name = "PlaceholderWithDefault",
             .inputs = "input: dtype",
             .outputs = "output: dtype",
             .attributes = "dtype: type, shape: shape = ?",
             .summary = "An input that a run may leave out.",
             .infer = inferDeclaredShape,
             .kernel = runIdentity,
             .effect = Effect::Stateful});
    ops.add({.name = "_Arg",
             .outputs = "output: T",
             .attributes = "T: type",
             .summary = "A function's argument.",
             .kernel = runUnfed,
             .effect = Effect::Stateful});
    ops.add({.name = "NoOp",
             .summary = "Does nothing, after its control inputs have run.",
             .kernel = [](KernelContext&) {}});
    ops.add(identityRow("Identity", "Passes its input on."));
    ops.add(identityRow("Snapshot", "Passes a copy of its input on."));
    ops.add(identityRow("StopGradient", "Passes its input on, and no gradient back."));
    ops.add(identityRow("PreventGradient", "Passes its input on, and forbids a gradient.",
                        "T: type, message: string = ''"));
    ops.add(identityRow("GuaranteeConst", "Passes on an input that is promised to be constant."));
    ops.add(identityRow("IdentityN", "Passes each of its inputs on.", "T: list(type)"));
    ops.add({.name = "RefIdentity",
             .inputs = "input: Ref(T)",
             .outputs = "output: Ref(T)",
             .attributes = "T: type",
             .summary = "Passes a variable on.",
             .infer = inferIdentity,
             .kernel = runIdentity,
             .routing = Routing::Identity});
    ops.add({.name = "_ReadRef",
             .inputs = "ref: Ref(T)",
             .outputs = "value: T",
             .attributes = "T: type",
             .summary = "Reads a variable for an op that takes its value.",
             .kernel = runReadRef,
             .effect = Effect::ReadsVariables});
    ops.add({.name = "EnsureShape",
             .inputs = "input: T",
             .outputs = "output: T",
             .attributes = "shape: shape, T: type",
             .summary = "Passes its input on if it has the stated shape.",
             .infer = inferEnsureShape,
             .kernel = runIdentity,
             .moves = "input"});
    ops.add({.name = "Size",
             .inputs = "input: T",
             .outputs = "output: out_type",
             .attributes = "T: type, out_type: type = int32",
             .summary = "The number of elements.",
             .infer = inferSize,
             .kernel = runSize});
}

}  // namespace tensorscope
