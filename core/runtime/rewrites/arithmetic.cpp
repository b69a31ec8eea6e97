#include "core/kernels/element_ops.h"
#include "core/runtime/rewrites/rewrites.h"

namespace tensorscope {
namespace {

/// Whether all inputs but the first have one value for each position on the first's last axis.
bool actsOnLastAxis(const PlanGraph& plan, const Node& node) {
    const Fact& x = plan.fact(node.inputs[0]);
    const auto* format = std::get_if<std::string>(node.findAttribute("data_format"));
    return x.shape.rank() >= 2 && x.shape[-1] != unknownSize && (format == nullptr || format->ends_with('C')) &&
           std::all_of(node.inputs.begin() + 1, node.inputs.end(),
                       [&](Output input) { return plan.fact(input).shape == Shape{x.shape[-1]}; });
}

std::optional<Node> batchNormAsArithmetic(PlanGraph& plan, NodeId id) {
    using namespace kernels;
    const Node node = plan.nodes[id];
    const auto isConstant = [&](Output input) { return plan.isConstant(input.node); };
    if (node.flag("is_training") || !std::all_of(node.inputs.begin() + 1, node.inputs.end(), isConstant)) {
        return std::nullopt;
    }
    const auto input = [&](int i) { return plan.fact(node.inputs[i]).value; };
    const Tensor deviation = apply(element::sqrt, apply(element::add, input(4), Tensor::scalar(node.real("epsilon"))));
    const Tensor scale = apply(element::divide, input(1), deviation);
    const Tensor bias = apply(element::subtract, input(2), apply(element::multiply, input(3), scale));
    plan.facts[id].resize(1);
    const NodeId scaled = plan.add(standIn(node, "Mul", {node.inputs[0], plan.addConstant(scale)}), plan.facts[id]);
    return standIn(node, "AddV2", {{scaled, 0}, plan.addConstant(bias)});
}

std::optional<Node> productAsSwish(const PlanGraph& plan, const Uses& uses, NodeId id) {
    const Node& product = plan.nodes[id];
    for (const int side : {0, 1}) {
        const Output x = product.inputs[side];
        const NodeId other = product.inputs[1 - side].node;
        const Node& sigmoid = plan.nodes[other];
        if (uses.onlyReaderOf(other) == id && sigmoid.opName == "Sigmoid" && sigmoid.inputs == std::vector{x} &&
            sigmoid.controlInputs.empty()) {
            return standIn(product, "_FusedSwish", {x});
        }
    }
    return std::nullopt;
}

std::optional<Node> lowered(PlanGraph& plan, const Uses& uses, NodeId id) {
    const Node& node = plan.nodes[id];
    const std::string& op = node.opName;
    if (op == "Mul") {
        return productAsSwish(plan, uses, id);
    }
    if (op == "LeakyRelu") {
        const Node leaky = node;  // adding a node moves the others
        const Output slope = plan.addConstant(Tensor::scalar(leaky.real("alpha")));
        return standIn(leaky, "_FusedLeakyRelu", {leaky.inputs[0], slope});
    }
    if ((op == "BiasAdd" || op == "BiasAddV1") && actsOnLastAxis(plan, node)) {
        return standIn(node, "AddV2", node.inputs);
    }
    if (op.starts_with("FusedBatchNorm") && op.find("Grad") == std::string::npos && actsOnLastAxis(plan, node)) {
        return batchNormAsArithmetic(plan, id);
    }
    return std::nullopt;
}

}  // namespace

bool lowerToArithmetic(PlanGraph& plan, const Uses& uses) {
    bool hasChanged = false;
    for (const NodeId id : uses.steps()) {
        if (!plan.isSoundFloatStep(id) || uses.needsFurtherOutputs(id)) {
            continue;
        }
        if (std::optional<Node> node = lowered(plan, uses, id)) {
            plan.nodes[id] = std::move(*node);
            hasChanged = true;
        }
    }
    return hasChanged;
}

}  // namespace tensorscope
