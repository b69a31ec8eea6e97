#include "core/formats/media/fitting.h"
#include "core/model/tracing.h"

#include <cmath>

namespace tensorscope {
namespace {

/// The first of the few numbers that a constant input holds.
std::optional<double> numberAt(const Graph& graph, const Node& node, int input) {
    const Output origin = originOfInput(graph, node, input);
    const TensorSourcePointer constant = origin.node == noNode ? nullptr : constantOf(graph[origin.node]);
    if (!constant || !(isFloating(constant->dtype()) || isInteger(constant->dtype())) ||
        constant->shape().count() < 1 || constant->shape().count() > 4) {
        return std::nullopt;
    }
    return constant->read().toDouble(0);
}

bool keepsPixels(const Node& node) {
    return isIdentity(node) || node.opName.starts_with("Resize") ||
           isOneOf(node, {"Cast", "ExpandDims", "Reshape", "ReverseV2", "Squeeze", "StridedSlice", "Transpose"});
}

/// The nodes that `start` leads to through the first inputs of the nodes that `passesOn` accepts, and itself.
std::vector<bool> reachedFrom(const Graph& graph, Output start, Callback<bool(const Node&)> passesOn) {
    std::vector<bool> isReached(graph.size());
    isReached[start.node] = true;
    for (const NodeId id : dependencyOrder(graph.nodes(), allNodes(graph))) {
        const std::vector<Output>& inputs = graph[id].inputs;
        if (!inputs.empty() && inputs[0].node != noNode && isReached[inputs[0].node] && passesOn(graph[id])) {
            isReached[id] = true;
        }
    }
    return isReached;
}

bool takes(const Node& node, int input, const std::vector<bool>& isReached) {
    return input < std::ssize(node.inputs) && node.inputs[input].node != noNode && isReached[node.inputs[input].node];
}

}  // namespace

bool scalesPixelsItself(const Graph& graph, Output input) {
    const std::vector<bool> holdsPixels = reachedFrom(graph, input, &keepsPixels);
    for (const Node& node : graph.nodes()) {
        const bool multiplies = node.opName == "Mul";
        const int side = multiplies && takes(node, 1, holdsPixels) ? 1 : 0;
        if (takes(node, side, holdsPixels) &&
            isOneOf(node, {"Mul", "RealDiv", "Div", "Sub", "Add", "AddV2", "BiasAdd"})) {
            // It divides by about 128 or 255, or takes away a mean near 120.
            const double number = std::abs(numberAt(graph, node, 1 - side).value_or(1));
            if (const double size = multiplies ? 1 / number : number; size >= 90 && size <= 260) {
                return true;
            }
        }
    }
    return false;
}

SoundUse soundUseOf(const Graph& graph, Output input) {
    const std::vector<bool> holdsFile = reachedFrom(
        graph, input, [](const Node& node) { return isIdentity(node) || isOneOf(node, {"Reshape", "Squeeze"}); });
    const std::vector<bool> holdsSound = reachedFrom(graph, input, [](const Node&) { return true; });
    SoundUse use;
    for (const Node& node : graph.nodes()) {
        if (node.opName == "DecodeWav" && takes(node, 0, holdsFile)) {
            const auto* length = attributeIf<Index>(node, "desired_samples");
            use.isDecoded = true;
            use.length = length != nullptr && *length > 0 ? *length : unknownSize;
        } else if (node.opName == "Mfcc" && takes(node, 0, holdsSound)) {
            if (const double rate = numberAt(graph, node, 1).value_or(0); rate >= 1 && rate <= 1e6) {
                use.sampleRate = static_cast<int>(rate);
            }
        }
    }
    return use;
}

}  // namespace tensorscope
