#include "core/model/graph_view.h"

#include "core/graph/routing.h"
#include "core/model/tracing.h"
#include "core/runtime/engine.h"

#include <map>
#include <set>

namespace tensorscope {
namespace {

std::vector<bool> marked(const Graph& graph, std::span<const Endpoint> endpoints) {
    std::vector<bool> marks(graph.size());
    for (const Output tensor : tensorsOf(endpoints)) {
        marks[tensor.node] = true;
    }
    return marks;
}

/// The same nodes as a person reads them: a loop's whole body comes before whatever uses its results.
std::vector<NodeId> withLoopsWhole(const Graph& graph, std::vector<NodeId> order) {
    const auto inputOf = [&](NodeId id, std::size_t input) {
        return id != noNode && input < graph[id].inputs.size() ? graph[id].inputs[input].node : noNode;
    };
    const auto is = [&](NodeId id, Routing routing) { return id != noNode && routingOf(graph[id]) == routing; };
    // Each variable of a loop has a Switch, between its Merge and the loop's one condition.
    std::map<NodeId, std::vector<NodeId>> endsByCondition;
    for (const NodeId id : order) {
        if (const NodeId end = inputOf(inputOf(id, 0), 1); is(id, Routing::Switch) && is(end, Routing::NextIteration)) {
            endsByCondition[inputOf(id, 1)].push_back(end);
        }
    }
    if (endsByCondition.empty()) {
        return order;
    }
    std::vector<Node> waiting(graph.size());
    std::vector<bool> isListed(graph.size());
    for (const NodeId id : order) {
        isListed[id] = true;
        std::vector<NodeId>& before = waiting[id].controlInputs;
        before = is(id, Routing::Exit) ? endsByCondition[inputOf(inputOf(id, 0), 1)] : graph[id].controlInputs;
        for (const Output input : graph[id].inputs) {
            before.push_back(is(input.node, Routing::NextIteration) ? noNode : input.node);
        }
    }
    // From the Exits first, so that the nodes before a loop are met on the way to its body.
    std::ranges::stable_partition(order, [&](NodeId id) { return is(id, Routing::Exit); });
    order = dependencyOrder(waiting, order);
    std::erase_if(order, [&](NodeId id) { return !isListed[id]; });
    return order;
}

bool isHandle(const Node& node, int output) {
    const std::vector<Port> ports = knownOutputs(node);
    return output < std::ssize(ports) && (ports[output].argument->isRef || ports[output].dtype == DType::Resource ||
                                          ports[output].dtype == DType::Variant);
}

}  // namespace

std::vector<NodeId> pathOf(const Network& network, const EntryPoint& entry) {
    const std::vector<Output> inputs = tensorsOf(entry.inputs);
    std::vector<NodeId> path = nodesOf(inputs);
    const std::vector<NodeId> needed =
        withLoopsWhole(network.graph(), nodesNeededFor(network.graph(), tensorsOf(entry.outputs), inputs));
    path.insert(path.end(), needed.begin(), needed.end());

    std::vector<bool> seen(network.graph().size());
    std::erase_if(path, [&](NodeId id) {
        const bool isRepeat = seen[id];
        seen[id] = true;
        return isRepeat;
    });
    return path;
}

std::vector<ShownNode> defaultView(const Network& network, const EntryPoint& entry) {
    const Graph& graph = network.graph();
    const std::vector<bool> isInput = marked(graph, entry.inputs);
    const std::vector<bool> isOutput = marked(graph, entry.outputs);
    const auto isPackaging = [&](const Node& node) {
        const auto id = &node - graph.nodes().data();
        return !isInput[id] && !isOutput[id] && node.missingInputs.empty() &&
               (isIdentity(node) || isOneOf(node, {"ReadVariableOp", "NoOp"}));
    };

    std::vector<ShownNode> view;
    for (const NodeId id : pathOf(network, entry)) {
        const Node& node = graph[id];
        if (isPackaging(node)) {
            continue;
        }
        ShownNode& shown = view.emplace_back(ShownNode{id, {}});
        if (!isInput[id]) {
            shown.isWeight = isVariable(node) || node.opName == "Const";
            for (const Output input : node.inputs) {
                shown.inputs.push_back(traceBack(graph, input, isPackaging));
            }
        }
    }
    return view;
}

std::vector<Output> tensorsOnTheWay(const Network& network, std::span<const Output> outputs,
                                    std::span<const Output> fed) {
    const Graph& graph = network.graph();
    const std::vector<bool> inLoop = insideLoops(graph);
    std::set<Output> seen;
    std::vector<Output> tensors;
    const auto add = [&](Output tensor) {
        if (tensor.node != noNode && !inLoop[tensor.node] && !isHandle(graph[tensor.node], tensor.index) &&
            seen.insert(tensor).second) {
            tensors.push_back(tensor);
        }
    };
    for (const NodeId id : nodesNeededFor(graph, outputs, fed)) {
        std::ranges::for_each(graph[id].inputs, add);
    }
    std::ranges::for_each(outputs, add);
    return tensors;
}

}  // namespace tensorscope
