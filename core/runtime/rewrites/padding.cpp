#include "core/runtime/rewrites/rewrites.h"

// A convolution along a sequence is one over an image of height 1, and the ops around it work on the sequence.
namespace tensorscope {
namespace {

Shape asImage(const Shape& shape) {
    return shape.rank() == 3 ? Shape{shape[0], 1, shape[1], shape[2]} : shape;
}

/// Whether the node only turns a sequence into an image, or back.
bool changesOnlyRank(const PlanGraph& plan, NodeId id) {
    if (id == noNode) {
        return false;
    }
    const Node& node = plan.nodes[id];
    return (node.opName == "ExpandDims" || node.opName == "Squeeze") && node.controlInputs.empty() && plan.isStep(id) &&
           plan.fact({id, 0}).shape.isComplete() &&
           asImage(plan.fact(node.inputs[0]).shape) == asImage(plan.fact({id, 0}).shape);
}

NodeId addImage(PlanGraph& plan, Node node, const Shape& shape) {
    return plan.add(std::move(node), {Fact{DType::Float32, asImage(shape)}});
}

/// The op that made a convolution's input.
NodeId makerOf(const PlanGraph& plan, const Node& convolution) {
    const NodeId id = convolution.inputs[0].node;
    return changesOnlyRank(plan, id) ? plan.nodes[id].inputs[0].node : id;
}

/// The values of all inputs but the first, if the node is such an op on whole images or sequences and those are
/// constant.
std::vector<Indices> settingsOf(const PlanGraph& plan, NodeId id, std::string_view op) {
    if (id == noNode || plan.nodes[id].opName != op || !plan.nodes[id].controlInputs.empty()) {
        return {};
    }
    const Node& node = plan.nodes[id];
    for (const Shape& shape : {plan.fact(node.inputs[0]).shape, plan.fact({id, 0}).shape}) {
        if (asImage(shape).rank() != 4 || shape.count() <= 0) {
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

/// Lets the convolution read what its input was made from, and pad that itself. `spatial` ends with the width's.
void bypassInput(PlanGraph& plan, Node& convolution, std::span<const Index> spatial) {
    Indices paddings(8);
    if (convolution.text("padding") == "EXPLICIT") {
        std::ranges::copy(convolution.integers("explicit_paddings"), paddings.begin());
    }
    const auto changed = paddings.end() - 2 - std::ssize(spatial);
    std::transform(spatial.begin(), spatial.end(), changed, changed, std::plus());
    convolution.attributes =
        convolution.attributes.with("padding", std::string("EXPLICIT")).with("explicit_paddings", paddings);
    Output source = plan.nodes[makerOf(plan, convolution)].inputs[0];
    if (const Shape shape = plan.fact(source).shape; shape.rank() == 3) {
        const Output axis = plan.addConstant(Tensor::scalar<std::int32_t>(1));
        source = {addImage(plan, standIn({}, "ExpandDims", {source, axis}), shape), 0};
    }
    convolution.inputs[0] = source;
}

bool absorbPad(PlanGraph& plan, Node& convolution) {
    const std::vector<Indices> settings = settingsOf(plan, makerOf(plan, convolution), "Pad");
    if (settings.empty()) {
        return false;
    }
    const std::span<const Index> pad = settings[0];
    if (pad[0] + pad[1] + pad[pad.size() - 2] + pad.back() != 0) {
        return false;
    }
    bypassInput(plan, convolution, pad.subspan(2, pad.size() - 4));
    return true;
}

/// TensorFlow often spells a dilated convolution as a plain one between SpaceToBatchND and BatchToSpaceND.
bool absorbDilation(PlanGraph& plan, const Uses& uses, NodeId id) {
    Node convolution = plan.nodes[id];
    const NodeId next = uses.onlyReaderOf(id);
    const NodeId reader = changesOnlyRank(plan, next) ? uses.onlyReaderOf(next) : next;
    const NodeId maker = makerOf(plan, convolution);
    const std::vector<Indices> before = settingsOf(plan, maker, "SpaceToBatchND");
    const std::vector<Indices> after = settingsOf(plan, reader, "BatchToSpaceND");
    const auto isAllOnes = [&](const char* list) { return std::ranges::count(convolution.integers(list), 1) == 4; };
    if (before.empty() || after.empty() || before[0] != after[0] || !isAllOnes("strides") || !isAllOnes("dilations")) {
        return false;
    }
    const Indices& block = before[0];
    const Shape result = plan.fact({reader, 0}).shape;
    Indices paddings(before[1].size());
    std::ranges::transform(before[1], after[1], paddings.begin(), std::minus());
    if (plan.fact({maker, 0}).shape.rank() != result.rank() || std::ssize(block) != result.rank() - 2 ||
        std::ranges::min(paddings) < 0) {
        return false;
    }
    bypassInput(plan, convolution, paddings);
    convolution.attributes =
        convolution.attributes.with("dilations", Indices{1, block.size() == 2 ? block[0] : 1, block.back(), 1});
    absorbPad(plan, convolution);
    if (result.rank() == 3) {
        const NodeId image = addImage(plan, std::move(convolution), result);
        convolution = standIn(plan.nodes[reader], "Squeeze", {{image, 0}});
        convolution.attributes = {{"squeeze_dims", Indices{1}}};
    }
    plan.nodes[reader] = std::move(convolution);
    return true;
}

bool isUnpaddedConvolution(const PlanGraph& plan, NodeId id) {
    const Node& node = plan.nodes[id];
    return (node.opName == "Conv2D" || node.opName == "DepthwiseConv2dNative") && plan.isSoundFloatStep(id) &&
           node.text("padding") == "VALID" && node.text("data_format") == "NHWC";
}

}  // namespace

bool absorbPadding(PlanGraph& plan, const Uses& uses) {
    bool hasChanged = false;
    for (const NodeId id : uses.steps()) {
        if (!isUnpaddedConvolution(plan, id)) {
            continue;
        }
        if (absorbDilation(plan, uses, id)) {
            hasChanged = true;
        } else if (Node convolution = plan.nodes[id]; absorbPad(plan, convolution)) {
            plan.nodes[id] = std::move(convolution);
            hasChanged = true;
        }
    }
    return hasChanged;
}

}  // namespace tensorscope
