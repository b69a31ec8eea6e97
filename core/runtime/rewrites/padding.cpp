#include "core/runtime/rewrites/rewrites.h"

namespace tensorscope {
namespace {

bool isUnpaddedConvolution(const PlanGraph& plan, NodeId id) {
    const Node& node = plan.nodes[id];
    return (node.opName == "Conv2D" || node.opName == "DepthwiseConv2dNative") && plan.isSoundFloatStep(id) &&
           node.text("padding") == "VALID" && node.text("data_format") == "NHWC";
}

/// The values of all inputs but the first, if the node is such an op on whole images and those are constant.
std::vector<Indices> settingsOf(const PlanGraph& plan, NodeId id, std::string_view op) {
    if (id == noNode || plan.nodes[id].opName != op || !plan.nodes[id].controlInputs.empty()) {
        return {};
    }
    const Node& node = plan.nodes[id];
    for (const Shape& shape : {plan.fact(node.inputs[0]).shape, plan.fact({id, 0}).shape}) {
        if (shape.rank() != 4 || shape.count() <= 0) {
            return {};
        }
    }
    std::vector<Indices> settings;
    for (const Output input : std::span(node.inputs).subspan(1)) {
        if (!plan.isConstant(input.node)) {
            return {};
        }
        settings.push_back(plan.fact(input).value.toIndices());
    }
    return settings;
}

/// The convolution, reading what its input was made from and padding that itself.
Node bypassingInput(const PlanGraph& plan, Node convolution, const Indices& paddings) {
    convolution.inputs[0] = plan.nodes[convolution.inputs[0].node].inputs[0];
    convolution.attributes =
        convolution.attributes.with("padding", std::string("EXPLICIT")).with("explicit_paddings", paddings);
    return convolution;
}

bool absorbPad(PlanGraph& plan, NodeId id) {
    const std::vector<Indices> pad = settingsOf(plan, plan.nodes[id].inputs[0].node, "Pad");
    if (pad.empty() || pad[0][0] + pad[0][1] + pad[0][6] + pad[0][7] != 0) {
        return false;
    }
    plan.nodes[id] = bypassingInput(plan, plan.nodes[id], pad[0]);
    return true;
}

/// TensorFlow often spells a dilated convolution as a plain one between SpaceToBatchND and BatchToSpaceND.
bool absorbDilation(PlanGraph& plan, NodeId id, NodeId reader) {
    const Node& node = plan.nodes[id];
    const std::vector<Indices> before = settingsOf(plan, node.inputs[0].node, "SpaceToBatchND");
    const std::vector<Indices> after = settingsOf(plan, reader, "BatchToSpaceND");
    const auto isAllOnes = [&](const char* list) { return std::ranges::count(node.integers(list), 1) == 4; };
    if (before.empty() || after.empty() || before[0] != after[0] || before[0].size() != 2 || !isAllOnes("strides") ||
        !isAllOnes("dilations")) {
        return false;
    }
    Indices paddings(8);
    std::ranges::transform(before[1], after[1], paddings.begin() + 2, std::minus());
    if (std::ranges::min(paddings) < 0) {
        return false;
    }
    Node dilated = bypassingInput(plan, node, paddings);
    dilated.attributes = dilated.attributes.with("dilations", Indices{1, before[0][0], before[0][1], 1});
    plan.nodes[reader] = std::move(dilated);
    return true;
}

}  // namespace

bool absorbPadding(PlanGraph& plan, const Uses& uses) {
    bool hasChanged = false;
    for (const NodeId id : uses.steps()) {
        if (isUnpaddedConvolution(plan, id)) {
            hasChanged |= absorbDilation(plan, id, uses.onlyReaderOf(id)) || absorbPad(plan, id);
        }
    }
    return hasChanged;
}

}  // namespace tensorscope
