#include "core/model/initialization.h"

#include "core/model/tracing.h"
#include "core/model/variable_search.h"

#include <algorithm>

namespace tensorscope {

std::vector<std::vector<const Variable*>> initializationOrder(const Network& network) {
    const Graph& graph = network.graph();
    const std::vector<Variable>& variables = network.variables();
    const VariableIndex index(graph, variables);

    // Let each variable's node wait for its initial value. Then one walk finds how long a chain of variables
    // lies behind each.
    std::vector<Node> waiting(graph.size());
    std::vector<NodeId> roots;
    for (NodeId id = 0; id < graph.size(); ++id) {
        const auto position = index.find(id);
        const NodeId initializer = position ? variables[*position].initializer : noNode;
        const Node& node = graph[initializer != noNode ? initializer : id];
        const bool skipsTarget = initializer != noNode && !node.inputs.empty();
        waiting[id].inputs.assign(node.inputs.begin() + (skipsTarget ? 1 : 0), node.inputs.end());
        std::erase_if(waiting[id].inputs, [](Output input) { return input.node == noNode; });
        waiting[id].controlInputs = node.controlInputs;
        if (initializer != noNode) {
            roots.push_back(id);
        }
    }
    std::vector<std::size_t> chain(graph.size());
    for (const NodeId id : dependencyOrder(waiting, roots)) {
        for (const std::vector<NodeId>& inputs : {nodesOf(waiting[id].inputs), waiting[id].controlInputs}) {
            for (const NodeId input : inputs) {
                chain[id] = std::max(chain[id], chain[input] + (isVariable(graph[input]) ? 1 : 0));
            }
        }
    }

    std::vector<std::vector<const Variable*>> groups;
    for (const Variable& variable : variables) {
        if (variable.initializer != noNode) {
            groups.resize(std::max(groups.size(), chain[variable.node] + 1));
            groups[chain[variable.node]].push_back(&variable);
        }
    }
    std::erase_if(groups, [](const auto& group) { return group.empty(); });
    return groups;
}

}  // namespace tensorscope
