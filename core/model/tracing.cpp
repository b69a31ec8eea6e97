#include "core/model/tracing.h"

#include "core/base/result.h"
#include "core/graph/routing.h"

#include <algorithm>
#include <unordered_set>

namespace tensorscope {

bool isOneOf(const Node& node, std::initializer_list<std::string_view> opNames) {
    return std::ranges::find(opNames, std::string_view(node.opName)) != opNames.end();
}

bool hasEffect(const Node& node, Effect effect) {
    return node.op != nullptr && node.op->effect == effect;
}

bool isIdentity(const Node& node) {
    return routingOf(node) == Routing::Identity;
}

bool isPlaceholder(const Node& node) {
    return isOneOf(node, {"Placeholder", "PlaceholderV2", "PlaceholderWithDefault"});
}

bool isVariable(const Node& node) {
    return isOneOf(node, {"VarHandleOp", "VariableV2", "Variable"});
}

bool isAssignment(const Node& node) {
    return isOneOf(node, {"Assign", "AssignVariableOp"});
}

TensorSourcePointer constantOf(const Node& node) {
    const auto* value = node.opName == "Const" ? attributeIf<TensorSourcePointer>(node, "value") : nullptr;
    return value != nullptr ? *value : nullptr;
}

std::vector<Port> knownOutputs(const Node& node) {
    if (node.op == nullptr) {
        return {};
    }
    return attempt([&] { return node.outputPorts(); }).value_or(std::vector<Port>{});
}

Output traceBack(const Graph& graph, Output tensor, Callback<bool(const Node&)> passesOn) {
    // A broken graph may lead in a circle.
    for (int steps = 0; tensor.node != noNode && steps < graph.size(); ++steps) {
        const Node& node = graph[tensor.node];
        const int input = isIdentity(node) ? tensor.index : 0;
        if (!passesOn(node) || input >= std::ssize(node.inputs) || node.inputs[input].node == noNode) {
            break;
        }
        tensor = node.inputs[input];
    }
    return tensor;
}

Output originOfInput(const Graph& graph, const Node& node, int input) {
    if (input >= std::ssize(node.inputs)) {
        return {};
    }
    return traceBack(graph, node.inputs[input], [](const Node& step) {
        const Routing routing = routingOf(step);
        return routing == Routing::Identity || routing == Routing::Enter || routing == Routing::Switch;
    });
}

std::vector<NodeId> nodesOf(std::span<const Output> tensors) {
    std::vector<NodeId> nodes(tensors.size());
    std::ranges::transform(tensors, nodes.begin(), &Output::node);
    return nodes;
}

void forEachCalledNode(const Graph& graph, std::span<const NodeId> callers, const FunctionLibrary& library,
                       Callback<void(const Node&)> visit) {
    if (library.names().empty()) {
        return;
    }
    std::unordered_set<std::string> seen;
    std::vector<const Function*> waiting;
    const auto addCallees = [&](const Node& node) {
        for (const std::string& name : calledFunctions(node, library)) {
            if (!seen.insert(name).second) {
                continue;
            }
            if (const auto function = attempt([&] { return &library.get(name); })) {
                waiting.push_back(*function);
            }
        }
    };
    for (const NodeId caller : callers) {
        addCallees(graph[caller]);
    }
    while (!waiting.empty()) {
        const Function* function = waiting.back();
        waiting.pop_back();
        for (const Node& node : function->body->nodes().subspan(function->argumentCount)) {
            visit(node);
            addCallees(node);
        }
    }
}

}  // namespace tensorscope
