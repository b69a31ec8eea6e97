#include "core/analysis/implied_shapes.h"

#include "core/model/tracing.h"

namespace tensorscope {
namespace {

/// What `node` asks of its first input; unknown for most.
Shape shapeAskedBy(const Node& node, const std::vector<NodeFacts>& facts) {
    const bool isProduct = node.opName == "MatMul";
    if ((!isProduct && !isOneOf(node, {"Conv2D", "Conv3D", "DepthwiseConv2dNative"})) || node.inputs.size() < 2) {
        return Shape::unknown();
    }
    const auto [source, index] = node.inputs[1];
    const bool isKnown = source != noNode && index < std::ssize(facts[source].outputs);
    const Shape weights = isKnown ? facts[source].outputs[index].shape : Shape::unknown();
    if (weights.rank() < 2) {
        return Shape::unknown();
    }
    const auto isSet = [&](std::string_view name) {
        const bool* flag = attributeIf<bool>(node, name);
        return flag != nullptr && *flag;
    };
    const auto* format = attributeIf<std::string>(node, "data_format");
    const int channelAxis = isSet("transpose_a")                             ? 0
                            : format != nullptr && format->starts_with("NC") ? 1
                                                                             : weights.rank() - 1;
    Shape shape(Indices(weights.rank(), unknownSize));
    shape.set(channelAxis, weights[isSet("transpose_b") ? -1 : -2]);
    return shape;
}

}  // namespace

std::map<Output, Shape> impliedShapes(const Network& network, std::span<const Endpoint> inputs) {
    const Graph& graph = network.graph();
    // The input whose shape each tensor has.
    std::map<Output, Output> origins;
    for (const Endpoint& input : inputs) {
        if (!likelyShape(input).hasRank() && input.tensor.node != noNode) {
            origins.emplace(input.tensor, input.tensor);
        }
    }
    std::map<Output, Shape> shapes;
    if (origins.empty()) {
        return shapes;
    }
    for (const NodeId id : dependencyOrder(graph.nodes(), allNodes(graph))) {
        const Node& node = graph[id];
        const auto origin = node.inputs.empty() ? origins.end() : origins.find(node.inputs[0]);
        if (origin == origins.end()) {
            continue;
        }
        if (isIdentity(node) || isOneOf(node, {"Add", "AddV2", "Sub", "Mul", "RealDiv", "Cast"})) {
            origins.emplace(Output{id, 0}, origin->second);
        } else if (const Shape shape = shapeAskedBy(node, network.facts()); shape.hasRank()) {
            shapes.emplace(origin->second, shape);
        }
    }
    return shapes;
}

}  // namespace tensorscope
