#include "core/model/likely_outputs.h"

#include "core/base/text.h"
#include "core/graph/routing.h"
#include "core/model/tracing.h"
#include "core/runtime/engine.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <set>

namespace tensorscope {
namespace {

bool isGradient(const Node& node) {
    if (node.name.find("gradient") == std::string::npos) {
        return false;
    }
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
           node.opName.starts_with("Restore") || node.name == "saver_filename" ||
           isOneOf(node, {"IsVariableInitialized", "VarIsInitializedOp", "ShardedFilename", "ShardedFilespec"});
}

bool isShapeQuery(const Node& node) {
    return isOneOf(node, {"Shape", "ShapeN", "Size", "Rank"});
}

/// Often left unused, and hardly ever what a model is for.
bool isLeftover(const Graph& graph, const Node& node) {
    const bool isPivot = isIdentity(node) && !node.inputs.empty() && node.inputs[0].node != noNode &&
                         graph[node.inputs[0].node].opName == "Switch";
    return isPivot || hasEffect(node, Effect::InputPipeline) || isPlaceholder(node) || isVariable(node) ||
           isShapeQuery(node) || isOneOf(node, {"Switch", "RefSwitch", "Exit", "RefExit"});
}

bool isLayer(const Node& node) {
    return node.opName.find("MatMul") != std::string::npos || node.opName.find("Conv") != std::string::npos;
}

bool isData(const Node& node) {
    const bool isQueueSize = node.opName.starts_with("QueueSize");
    return isOneOf(node, {"Placeholder", "PlaceholderV2"}) || (hasEffect(node, Effect::InputPipeline) && !isQueueSize);
}

auto presentInputs(const Node& node) {
    return node.inputs | std::views::filter([](Output input) { return input.node != noNode; });
}

struct Traits {
    bool isSeen = false;
    /// Part of training, saving or summaries.
    bool isAside = false;
    bool isUsed = false;
    bool followsVariable = false;
    /// A bit for each input whose values reach it. Inputs share bits where there are very many.
    std::uint64_t inputs = 0;
    bool feedsLayer = false;
    /// Computed from a prediction and its labels.
    bool isLoss = false;
};

class Survey {
public:
    explicit Survey(const Graph& graph)
        : graph_(graph), order_(dependencyOrder(graph.nodes(), allNodes(graph))), traits_(graph.size()) {
        for (const NodeId id : order_) {
            inherit(id);
        }
        followLoops();
        for (const NodeId id : std::vector(order_.rbegin(), order_.rend())) {
            for (const Output input : presentInputs(graph_[id])) {
                traits_[input.node].feedsLayer |=
                    !traits_[id].isAside && (traits_[id].feedsLayer || isLayer(graph[id]));
            }
        }
        for (const NodeId id : order_) {
            findLoss(id);
        }
    }

    const Traits& operator[](NodeId id) const { return traits_[id]; }
    const std::vector<NodeId>& order() const { return order_; }
    /// What the last layers compute, where that first meets an input on which it does not depend: its labels.
    const std::set<Output>& predictions() const { return predictions_; }

private:
    std::uint64_t inputsBehind(Output tensor) const {
        const std::uint64_t inputs = traits_[tensor.node].inputs;
        return isData(graph_[tensor.node]) ? std::rotl(inputs, tensor.index) : inputs;
    }

    /// Takes over what reaches the node's inputs, and gives whether any of that was new.
    bool takeValues(NodeId id) {
        Traits& traits = traits_[id];
        const std::pair before(traits.followsVariable, traits.inputs);
        if (!isShapeQuery(graph_[id]) && !hasEffect(graph_[id], Effect::InputPipeline)) {
            for (const Output input : presentInputs(graph_[id])) {
                traits.followsVariable |= traits_[input.node].followsVariable;
                traits.inputs |= inputsBehind(input);
            }
        }
        return before != std::pair(traits.followsVariable, traits.inputs);
    }

    /// A loop's body comes after its exits in the order, so what only the body reads has not yet reached them.
    void followLoops() {
        std::vector<NodeId> waiting = order_;
        std::erase_if(waiting, [&](NodeId id) { return routingOf(graph_[id]) != Routing::NextIteration; });
        const auto consumers = waiting.empty() ? std::vector<std::vector<NodeId>>() : consumersOf(graph_);
        while (!waiting.empty()) {
            const NodeId changed = waiting.back();
            waiting.pop_back();
            std::ranges::copy_if(consumers[changed], std::back_inserter(waiting),
                                 [&](NodeId id) { return takeValues(id); });
        }
    }

    void inherit(NodeId id) {
        const Node& node = graph_[id];
        Traits& traits = traits_[id];
        const bool observes = isObserver(node);
        traits.isAside = observes || isUpkeep(node);
        traits.followsVariable = isVariable(node);
        bool isCutOff = std::ranges::count(node.inputs, noNode, &Output::node) > 0;
        for (const Output input : presentInputs(graph_[id])) {
            isCutOff |= !traits_[input.node].isSeen && routingOf(graph_[input.node]) != Routing::NextIteration;
            traits_[input.node].isUsed |= !observes;
            traits.isAside |= traits_[input.node].isAside;
        }
        takeValues(id);
        for (const NodeId control : node.controlInputs) {
            traits_[control].isUsed |= node.opName != "NoOp";
        }
        // A dangling input or a cycle stands where data once came in, and what follows is still the model.
        if (isData(node) || (isCutOff && traits.inputs == 0)) {
            traits.inputs = nextBit_;
            nextBit_ = std::rotl(nextBit_, static_cast<int>(knownOutputs(node).size()));
        }
        traits.isSeen = true;
    }

    void findLoss(NodeId id) {
        Traits& traits = traits_[id];
        std::uint64_t labels = 0;
        for (const Output input : presentInputs(graph_[id])) {
            traits.isLoss |= traits_[input.node].isLoss;
            labels |= traits_[input.node].followsVariable ? 0 : inputsBehind(input);
        }
        if (traits.isLoss || traits.isAside || traits.feedsLayer || isLayer(graph_[id])) {
            return;
        }
        for (const Output input : presentInputs(graph_[id])) {
            const Traits& operand = traits_[input.node];
            if (operand.followsVariable && operand.inputs != 0 && (labels & ~operand.inputs) != 0) {
                traits.isLoss = true;
                predictions_.insert(input);
            }
        }
    }

    const Graph& graph_;
    std::vector<NodeId> order_;
    std::vector<Traits> traits_;
    std::set<Output> predictions_;
    std::uint64_t nextBit_ = 1;
};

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
    const Survey survey(graph);
    const std::vector<bool> inLoop = insideLoops(graph);
    const bool trains = std::ranges::any_of(graph.nodes(), isGradient);
    std::vector<Output> results;
    std::vector<Output> losses;
    std::vector<Output> otherEnds;
    std::vector<Output> leftovers;
    for (NodeId id = 0; id < graph.size(); ++id) {
        const Traits& traits = survey[id];
        if (traits.isUsed || inLoop[id]) {
            continue;
        }
        if (traits.isAside || isLeftover(graph, graph[id])) {
            addOutputs(graph, id, leftovers);
        } else if (traits.inputs == 0 || (trains && !traits.followsVariable)) {
            addOutputs(graph, id, otherEnds);
        } else {
            addOutputs(graph, id, trains && traits.isLoss ? losses : results);
        }
    }
    if (results.empty() && !losses.empty()) {
        std::ranges::copy_if(survey.predictions(), std::back_inserter(results),
                             [&](Output prediction) { return !inLoop[prediction.node]; });
    }
    results.insert(results.end(), losses.begin(), losses.end());
    return !results.empty() ? results : !otherEnds.empty() ? otherEnds : leftovers;
}

std::vector<bool> machineryOf(const Graph& graph) {
    const Survey survey(graph);
    const std::vector<NodeId>& order = survey.order();
    std::vector<bool> isMachinery(graph.size());
    std::vector<bool> servesMachinery(graph.size());
    std::vector<bool> servesModel(graph.size());
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
        const Node& node = graph[*id];
        // What only machinery uses belongs to it, unless it computes on the model's inputs, as a loss does.
        const bool isSupplier = !servesModel[*id] && survey[*id].inputs == 0 &&
                                (servesMachinery[*id] || (isIdentity(node) && !node.controlInputs.empty()));
        isMachinery[*id] = survey[*id].isAside || isSupplier || node.opName == "NoOp";
        for (const Output input : node.inputs) {
            if (input.node != noNode) {
                (isMachinery[*id] ? servesMachinery : servesModel)[input.node] = true;
            }
        }
    }
    return isMachinery;
}

}  // namespace tensorscope
