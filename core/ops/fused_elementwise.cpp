#include "core/base/error.h"
#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/kernels/element_program.h"
#include "core/ops/builtin_ops.h"

namespace tensorscope {
namespace {

kernels::ElementProgram programOf(const KernelContext& c) {
    const auto names = c.node().texts("ops");
    const auto operands = c.node().integers("operands");
    require(operands.size() == 2 * names.size(), "it needs two operands for each op");
    std::vector<kernels::ElementProgram::Instruction> instructions;
    for (std::size_t i = 0; i < names.size(); ++i) {
        const Op* op = builtinOps().find(names[i]);
        require(op != nullptr && op->floatLoop != nullptr, "{} is no elementwise op", names[i]);
        instructions.push_back(
            {op->floatLoop, static_cast<int>(operands[2 * i]), static_cast<int>(operands[2 * i + 1])});
    }
    std::vector<Shape> shapes;
    shapes.reserve(c.inputCount());
    for (int i = 0; i < c.inputCount(); ++i) {
        shapes.push_back(c.input(i).shape());
    }
    return {instructions, shapes, c.outputShape(0)};
}

// The first input is one whose memory the result may take over.
void runFused(KernelContext& c) {
    const kernels::ElementProgram& program = c.prepared([&] { return programOf(c); });
    Tensor first = c.takeInput(0);
    const bool isReusable = first.isSoleOwner() && first.shape() == c.outputShape(0);
    program.run([&](int i) -> const Tensor& { return i == 0 ? first : c.input(i); },
                isReusable ? first : c.makeOutput(0));
    if (isReusable) {
        c.setOutput(0, std::move(first));
    }
}

}  // namespace

void registerFusedElementwiseOp(OpRegistry& ops) {
    ops.add({.name = "_FusedElementwise",
             .inputs = "inputs: N*float32",
             .outputs = "output: float32",
             .attributes = "N: int, ops: list(string), operands: list(int)",
             .summary = "Several elementwise ops in one pass over memory.",
             .infer = inferBroadcast,
             .kernel = runFused});
}

}  // namespace tensorscope
