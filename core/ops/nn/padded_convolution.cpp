// The convolutions that TensorFlow's optimize_for_inference fuses with a mirror padding, and a resizing before that.
// They run as the ops that they replaced.
#include "core/graph/kernel_runner.h"
#include "core/graph/node_inference.h"
#include "core/kernels/cast.h"
#include "core/ops/arguments.h"
#include "core/ops/builtin_ops.h"

namespace tensorscope {
namespace {

/// The op that takes the image and then that input.
Node stageFor(const Node& node, int input, DType dtype) {
    constexpr std::array<std::string_view, 3> names = {"ResizeBilinear", "MirrorPad", "Conv2D"};
    const std::string_view name = names[names.size() - (node.op->inputArguments.size() - input)];
    return {.name = node.name,
            .opName = std::string(name),
            .op = builtinOps().find(name),
            .attributes = node.attributes.with("T", dtype).with("align_corners", node.hasFlag("resize_align_corners"))};
}

void inferStages(InferContext& c) {
    Shape shape = c.shape(0);
    for (int input = 1; input < c.inputCount(); ++input) {
        const bool isFilter = input == c.inputCount() - 1;
        Facts operands{Fact{c.dtype(0), shape}, isFilter ? Fact{c.dtype(0), c.shape(input)} : c.fact(input)};
        shape = inferNode(stageFor(c.node(), input, c.dtype(0)), operands, nullptr)[0].shape;
    }
    c.setShape(0, shape);
}

void runStages(KernelContext& c) {
    Tensor images = c.input(0);
    for (int input = 1; input < c.inputCount(); ++input) {
        const DType dtype = images.dtype();
        images = kernels::cast(runOnce(stageFor(c.node(), input, dtype), {images, c.input(input)})[0], dtype);
    }
    c.setOutput(0, std::move(images));
}

double costOfConvolution(const InferContext& c) {
    return 2 * costPerOutputElement(c) * static_cast<double>(c.shape(c.inputCount() - 1).count(0, 3));
}

}  // namespace

void registerPaddedConvolutionOps(OpRegistry& ops) {
    ops.add({.name = "FusedPadConv2D",
             .inputs = "input: T, paddings: int32, filter: T",
             .outputs = "output: T",
             .attributes = "T: type, mode: string, strides: list(int), padding: string",
             .summary = "MirrorPad, then Conv2D.",
             .infer = inferStages,
             .cost = costOfConvolution,
             .kernel = runStages});
    ops.add(
        {.name = "FusedResizeAndPadConv2D",
         .inputs = "input: T, size: int32, paddings: int32, filter: T",
         .outputs = "output: T",
         .attributes = "T: type, resize_align_corners: bool = false, mode: string, strides: list(int), padding: string",
         .summary = "ResizeBilinear, MirrorPad, then Conv2D.",
         .infer = inferStages,
         .cost = costOfConvolution,
         .kernel = runStages});
}

}  // namespace tensorscope
