#include "core/kernels/element_ops.h"
#include "core/ops/builtin_ops.h"
#include "core/runtime/rewrites/rewrites.h"

namespace tensorscope {
namespace {

Node binaryNode(const Node& replaced, const char* op, Output x, Output y) {
    return {replaced.name, op, builtinOps().find(op), {x, y}, replaced.controlInputs};
}

/// Whether all inputs but the first have one value for each position on the first's last axis.
bool actsOnLastAxis(const PlanGraph& plan, const Node& node) {
    const Fact& x = plan.fact(node.inputs[0]);
    const auto* format = std::get_if<std::string>(node.findAttribute("data_format"));
    return x.shape.rank() >= 2 && x.shape[-1] != unknownSize && (format == nullptr || format->ends_with('C')) &&
           std::all_of(node.inputs.begin() + 1, node.inputs.end(),
                       [&](Output input) { return plan.fact(input).shape == Shape{x.shape[-1]}; });
}

void lowerBatchNorm(PlanGraph& plan, NodeId id) {
    using namespace kernels;
    const Node node = plan.nodes[id];
    const auto isConstant = [&](Output input) { return plan.isConstant(input.node); };
    if (node.flag("is_training") || !std::all_of(node.inputs.begin() + 1, node.inputs.end(), isConstant)) {
        return;
    }
    const auto input = [&](int i) { return plan.fact(node.inputs[i]).value; };
    const Tensor deviation = apply(element::sqrt, apply(element::add, input(4), Tensor::scalar(node.real("epsilon"))));
    const Tensor scale = apply(element::divide, input(1), deviation);
    const Tensor bias = apply(element::subtract, input(2), apply(element::multiply, input(3), scale));
    plan.facts[id].resize(1);
    const NodeId scaled = plan.add(binaryNode(node, "Mul", node.inputs[0], plan.addConstant(scale)), plan.facts[id]);
    const Output addend = plan.addConstant(bias);
    plan.nodes[id] = binaryNode(node, "AddV2", {scaled, 0}, addend);
}

}  // namespace

bool lowerToArithmetic(PlanGraph& plan, const Uses& uses) {
    bool hasChanged = false;
    for (const NodeId id : uses.steps()) {
        const Node& node = plan.nodes[id];
        const bool isBias = node.opName == "BiasAdd" || node.opName == "BiasAddV1";
        const bool isBatchNorm =
            node.opName.starts_with("FusedBatchNorm") && node.opName.find("Grad") == std::string::npos;
        if ((!isBias && !isBatchNorm) || !plan.isSoundFloatStep(id) || uses.needsFurtherOutputs(id) ||
            !actsOnLastAxis(plan, node)) {
            continue;
        }
        hasChanged = true;
        if (isBias) {
            plan.nodes[id] = binaryNode(node, "AddV2", node.inputs[0], node.inputs[1]);
        } else {
            lowerBatchNorm(plan, id);
        }
    }
    return hasChanged;
}

}  // namespace tensorscope
