#include "ui/models/graph_folding.h"

#include "core/analysis/diagram/op_family.h"
#include "core/model/likely_outputs.h"
#include "core/model/tracing.h"

#include <algorithm>
#include <ranges>

namespace tensorscope::ui {
namespace {

bool isRead(const Node& node) {
    return node.opName == "ReadVariableOp" || node.opName == "Identity";
}

bool isWeight(const Node& node) {
    const auto* argumentType = node.opName == "_Arg" ? attributeIf<DType>(node, "T") : nullptr;
    return node.opName == "Const" || isVariable(node) || (argumentType != nullptr && *argumentType == DType::Resource);
}

/// Takes the boxes from one kind of op after the other.
class Sieve {
public:
    Sieve(const ShownGraph& shown, const std::vector<bool>& isEnd, std::span<const NodeId> order)
        : hasBox(shown.isListed), shown_(shown), graph_(*shown.graph), isEnd_(isEnd), order_(order) {}

    void dropMachinery() {
        if (shown_.choice.kind == GraphChoice::Kind::Raw) {
            hasBox = machineryOf(graph_);
            hasBox.flip();
        }
        dropChecks();
        dropSizes();
        for (const NodeId id : std::views::reverse(order_)) {
            const Node& node = graph_[id];
            const bool isIdle = isWeight(node) || isOneOf(node, {"ReadVariableOp", "NoOp"});
            if (isIdle && mayGo(id) && usersOf(id).empty()) {
                hasBox[id] = false;
            }
        }
    }

    /// A weight that one op uses, with the reads on the way.
    void dropLoneWeights() {
        for (const NodeId weight : order_) {
            if (!isWeight(graph_[weight]) || !mayGo(weight)) {
                continue;
            }
            std::vector<NodeId> chain{weight};
            std::vector<NodeId> users = usersOf(weight);
            while (users.size() == 1 && isRead(graph_[users[0]]) && shown_.inputs[users[0]].size() == 1 &&
                   mayGo(users[0])) {
                users = usersOf(chain.emplace_back(users[0]));
            }
            for (const NodeId id : users.size() == 1 ? chain : std::vector<NodeId>()) {
                hasBox[id] = false;
            }
        }
    }

    std::vector<bool> hasBox;

private:
    bool mayGo(NodeId id) const { return hasBox[id] && !isEnd_[id] && (*shown_.facts)[id].problem.empty(); }

    std::vector<NodeId> usersOf(NodeId id) const {
        std::vector<NodeId> users = shown_.consumers[id];
        std::erase_if(users, [this](NodeId user) { return !hasBox[user]; });
        return users;
    }

    /// Assertions, and what only they use.
    void dropChecks() {
        std::vector<bool> isCheck(graph_.size());
        for (const NodeId id : std::views::reverse(order_)) {
            const std::vector<NodeId>& users = shown_.consumers[id];
            const bool servesChecks =
                !users.empty() && std::ranges::all_of(users, [&](NodeId user) { return isCheck[user]; });
            if ((graph_[id].opName == "Assert" || servesChecks) && mayGo(id)) {
                isCheck[id] = true;
                hasBox[id] = false;
            }
        }
    }

    /// Ops that work out a few numbers from nothing but shapes and constants. They would outnumber the others.
    void dropSizes() {
        constexpr Index mostNumbers = 16;
        // In a small graph, arithmetic on constants may be all that it is about.
        const bool isSmall = order_.size() <= 24;
        std::vector<bool> isSize(graph_.size());
        for (const NodeId id : order_) {
            const Node& node = graph_[id];
            const auto isDerived = [&](Output input) { return input.node != noNode && isSize[input.node]; };
            const auto isGiven = [&](Output input) {
                return isDerived(input) || (input.node != noNode && graph_[input.node].opName == "Const");
            };
            const std::vector<Output>& inputs = shown_.inputs[id];
            const auto isFew = [&](const Fact& fact) {
                return fact.shape.isComplete() && fact.shape.count() <= mostNumbers &&
                       ((isInteger(fact.dtype) && !isSmall) || std::ranges::any_of(inputs, isDerived));
            };
            const bool derivesSizes =
                !inputs.empty() && std::ranges::all_of(inputs, isGiven) && hasEffect(node, Effect::None) &&
                std::ranges::all_of((*shown_.facts)[id].outputs, isFew) && familyOf(node.opName) != OpFamily::Control;
            if ((derivesSizes || isOneOf(node, {"Shape", "ShapeN", "Size", "Rank"})) && mayGo(id) &&
                !shown_.consumers[id].empty()) {
                isSize[id] = true;
                hasBox[id] = false;
            }
        }
    }

    const ShownGraph& shown_;
    const Graph& graph_;
    const std::vector<bool>& isEnd_;
    std::span<const NodeId> order_;
};

std::unordered_map<NodeId, std::vector<NodeId>> controlsOf(const Graph& graph, const Folding& folding) {
    // All that a call waits for is handed to each op in it, and so would be squared.
    constexpr std::size_t mostHandedOn = 32;
    std::unordered_map<NodeId, std::vector<NodeId>> awaited;
    if (std::ranges::all_of(graph.nodes(), [](const Node& node) { return node.controlInputs.empty(); })) {
        return awaited;
    }
    for (const NodeId id : dependencyOrder(graph.nodes(), folding.drawn)) {
        std::vector<NodeId> sources;
        const auto inherit = [&](NodeId from) {
            if (const auto found = awaited.find(from); found != awaited.end() && !folding.isDrawn(from)) {
                sources.insert(sources.end(), found->second.begin(), found->second.end());
            }
        };
        for (const Output input : graph[id].inputs) {
            inherit(input.node);
        }
        for (const NodeId control : graph[id].controlInputs) {
            inherit(control);
            if (const NodeId origin = folding.originOf(graph, {control, 0}).node; folding.isDrawn(origin)) {
                sources.push_back(origin);
            }
        }
        std::ranges::sort(sources);
        sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
        if (!folding.isDrawn(id)) {
            // TensorFlow 2 has a call's results wait for every read of a variable in it, which says nothing.
            std::erase_if(sources, [&](NodeId source) { return hasEffect(graph[source], Effect::ReadsVariables); });
            sources.resize(std::min(sources.size(), mostHandedOn));
        }
        if (!sources.empty()) {
            awaited[id] = std::move(sources);
        }
    }
    return awaited;
}

}  // namespace

Folding::Folding(const ShownGraph& shown, const std::vector<bool>& isEnd, bool withMachinery)
    : hosts(shown.graph->size(), noNode) {
    const Graph& graph = *shown.graph;
    const bool isInOrder = shown.choice.kind == GraphChoice::Kind::Signature;
    const std::vector<NodeId> order = isInOrder ? shown.listed : dependencyOrder(graph.nodes(), shown.listed);
    Sieve sieve(shown, isEnd, order);
    if (!withMachinery) {
        sieve.dropMachinery();
    }
    sieve.dropLoneWeights();
    for (const NodeId id : order) {
        if (sieve.hasBox[id]) {
            drawn.push_back(hosts[id] = id);
        }
    }
    for (const NodeId id : drawn) {
        for (const Output input : shown.inputs[id]) {
            traceBack(graph, input, [&](const Node& node) {
                NodeId& host = hosts[&node - graph.nodes().data()];
                const bool isLine = host == noNode && (isRead(node) || isWeight(node));
                host = isLine ? id : host;
                return isLine;
            });
        }
    }
    controls = controlsOf(graph, *this);
}

Output Folding::originOf(const Graph& graph, Output input) const {
    return traceBack(graph, input, [&](const Node& node) {
        return !isDrawn(static_cast<NodeId>(&node - graph.nodes().data())) && (isIdentity(node) || isRead(node));
    });
}

}  // namespace tensorscope::ui
