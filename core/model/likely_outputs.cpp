#include "core/model/likely_outputs.h"

#include "core/base/text.h"
#include "core/model/tracing.h"
#include "core/runtime/engine.h"

#include <algorithm>

namespace tensorscope {
namespace {

bool isGradient(const Node& node) {
    const std::vector<std::string_view> parts = split(node.name, '/');
    return std::any_of(parts.begin(), parts.end() - 1, [](std::string_view scope) {
        return scope == "gradients" || scope.starts_with("gradients_") || scope == "gradient_tape";
    });
}

/// Looks at a tensor without using it up, so that the tensor may still be an end.
bool isObserver(const Node& node) {
    return node.opName.ends_with("Summary") || node.opName.ends_with("SummaryV2") || isGradient(node);
}

bool isUpkeep(const Node& node) {
    return hasEffect(node, Effect::WritesVariables) || node.opName.starts_with("Save") ||
           node.opName.starts_with("Restore") ||
           isOneOf(node, {"IsVariableInitialized", "VarIsInitializedOp", "ShardedFilename", "ShardedFilespec"});
}

/// Often left unused, and hardly ever what a model is for.
bool isLeftover(const Graph& graph, const Node& node) {
    const bool isPivot = isIdentity(node) && !node.inputs.empty() && node.inputs[0].node != noNode &&
                         graph[node.inputs[0].node].opName == "Switch";
    return isPivot || hasEffect(node, Effect::InputPipeline) || isPlaceholder(node) || isVariable(node) ||
           isOneOf(node, {"Switch", "RefSwitch", "Exit", "RefExit", "Shape", "ShapeN", "Size", "Rank"});
}

struct Traits {
    /// Part of training, saving or summaries.
    bool isAside = false;
    bool followsInput = false;
    bool isUsed = false;
};

std::vector<Traits> traitsOf(const Graph& graph) {
    std::vector<Traits> traits(graph.size());
    std::vector<bool> observes(graph.size());
    for (const NodeId id : dependencyOrder(graph.nodes(), allNodes(graph))) {
        const Node& node = graph[id];
        observes[id] = isObserver(node);
        traits[id].isAside = observes[id] || isUpkeep(node);
        traits[id].followsInput =
            isOneOf(node, {"Placeholder", "PlaceholderV2"}) || hasEffect(node, Effect::InputPipeline);
        for (const Output input : node.inputs) {
            if (input.node != noNode) {
                traits[id].isAside |= traits[input.node].isAside;
                traits[id].followsInput |= traits[input.node].followsInput;
                traits[input.node].isUsed |= !observes[id];
            }
        }
        for (const NodeId control : node.controlInputs) {
            traits[control].isUsed |= node.opName != "NoOp";
        }
    }
    return traits;
}

void addOutputs(const Graph& graph, NodeId id, std::vector<Output>& outputs) {
    const Node& node = graph[id];
    const std::vector<Port> ports = knownOutputs(node);
    const bool onlyFirstMatters = node.opName == "Merge" || node.opName.find("BatchNorm") != std::string::npos;
    for (int i = 0; i < std::ssize(ports) && (i == 0 || !onlyFirstMatters); ++i) {
        if (ports[i].dtype != DType::Resource && ports[i].dtype != DType::Variant) {
            outputs.push_back({id, i});
        }
    }
    if (node.op == nullptr) {
        outputs.push_back({id, 0});
    }
}

}  // namespace

std::vector<Output> likelyOutputs(const Graph& graph) {
    const std::vector<Traits> traits = traitsOf(graph);
    const std::vector<bool> inLoop = insideLoops(graph);
    std::vector<Output> ends;
    std::vector<Output> ofInputs;
    std::vector<Output> anyUnused;
    for (NodeId id = 0; id < graph.size(); ++id) {
        if (traits[id].isUsed || inLoop[id]) {
            continue;
        }
        const bool isEnd = !traits[id].isAside && !isLeftover(graph, graph[id]);
        addOutputs(graph, id, !isEnd ? anyUnused : traits[id].followsInput ? ofInputs : ends);
    }
    return !ofInputs.empty() ? ofInputs : !ends.empty() ? ends : anyUnused;
}

}  // namespace tensorscope
