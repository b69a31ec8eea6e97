#include "core/graph/graph.h"

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/graph/routing.h"

#include <algorithm>
#include <numeric>

namespace tensorscope {

Graph::Graph(std::vector<Node> nodes) : nodes_(std::move(nodes)) {
    ids_.reserve(nodes_.size());
    for (NodeId id = 0; id < size(); ++id) {
        require(ids_.emplace(nodes_[id].name, id).second, "two nodes have the same name, '{}'", nodes_[id].name);
    }
}

NodeId Graph::find(std::string_view name) const {
    const auto found = ids_.find(name);
    return found == ids_.end() ? noNode : found->second;
}

std::optional<Output> Graph::findTensor(std::string_view name) const {
    const TensorName parsed = parseTensorName(name);
    const NodeId id = find(parsed.node);
    return id == noNode ? std::nullopt : std::optional(Output{id, parsed.index});
}

std::string Graph::tensorName(Output output) const {
    const std::string& name = nodes_[output.node].name;
    return output.index == 0 ? name : fmt::format("{}:{}", name, output.index);
}

std::vector<std::string> Graph::inputNames(NodeId id) const {
    const Node& node = nodes_[id];
    std::vector<std::string> names;
    std::vector<bool> isListed(node.missingInputs.size());
    for (const Output input : node.inputs) {
        if (input.node == noNode) {
            isListed.at(input.index) = true;
        }
        names.push_back(input.node == noNode ? node.missingInputs[input.index] : tensorName(input));
    }
    for (const NodeId control : node.controlInputs) {
        names.push_back("^" + nodes_[control].name);
    }
    for (std::size_t i = 0; i < isListed.size(); ++i) {
        if (!isListed[i]) {
            names.push_back(node.missingInputs[i]);
        }
    }
    return names;
}

TensorName parseTensorName(std::string_view name) {
    const std::size_t colon = name.rfind(':');
    if (colon != std::string_view::npos) {
        if (const int index = parseNumber<int>(name.substr(colon + 1)).value_or(-1); index >= 0) {
            return {name.substr(0, colon), index};
        }
    }
    return {name};
}

std::vector<NodeId> dependencyOrder(std::span<const Node> nodes, std::span<const NodeId> roots,
                                    std::span<const Output> cuts) {
    std::vector<Output> sortedCuts(cuts.begin(), cuts.end());
    std::ranges::sort(sortedCuts);
    struct Visit {
        NodeId id;
        std::size_t nextEdge;
    };
    std::vector<Visit> path;
    std::vector<NodeId> starts(roots.begin(), roots.end());
    std::vector<bool> isSeen(nodes.size());
    std::vector<NodeId> order;
    const auto enter = [&](NodeId id) {
        if (id != noNode && !isSeen[id]) {
            isSeen[id] = true;
            path.push_back({id, 0});
        }
    };
    for (std::size_t start = 0; start < starts.size(); ++start) {
        for (enter(starts[start]); !path.empty();) {
            const Node& node = nodes[path.back().id];
            const std::size_t edge = path.back().nextEdge++;
            const std::size_t controls = node.controlInputs.size();
            if (edge < controls) {
                enter(node.controlInputs[edge]);
            } else if (edge == controls + node.inputs.size()) {
                order.push_back(path.back().id);
                path.pop_back();
            } else if (const Output input = node.inputs[edge - controls];
                       input.node != noNode && !isSeen[input.node] && !std::ranges::binary_search(sortedCuts, input)) {
                // A loop's body is walked later, so that the edge which closes it is always NextIteration's.
                routingOf(nodes[input.node]) == Routing::NextIteration ? starts.push_back(input.node)
                                                                       : enter(input.node);
            }
        }
    }
    return order;
}

std::vector<NodeId> nodesNeededFor(const Graph& graph, std::span<const Output> fetches, std::span<const Output> fed,
                                   std::span<const NodeId> targets) {
    std::vector<Output> cuts(fed.begin(), fed.end());
    std::ranges::sort(cuts);
    std::vector<NodeId> roots;
    for (const Output fetch : fetches) {
        if (!std::ranges::binary_search(cuts, fetch)) {
            roots.push_back(fetch.node);
        }
    }
    roots.insert(roots.end(), targets.begin(), targets.end());
    return dependencyOrder(graph.nodes(), roots, cuts);
}

std::vector<NodeId> allNodes(const Graph& graph) {
    std::vector<NodeId> nodes(graph.size());
    std::iota(nodes.begin(), nodes.end(), 0);
    return nodes;
}

std::vector<std::vector<NodeId>> consumersOf(const Graph& graph) {
    std::vector<std::vector<NodeId>> consumers(graph.size());
    for (NodeId id = 0; id < graph.size(); ++id) {
        for (const Output input : graph[id].inputs) {
            if (input.node != noNode && (consumers[input.node].empty() || consumers[input.node].back() != id)) {
                consumers[input.node].push_back(id);
            }
        }
    }
    return consumers;
}

}  // namespace tensorscope
