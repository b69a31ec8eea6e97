#include "core/runtime/plan_graph.h"

namespace tensorscope {

NodeId PlanGraph::add(Node node, Facts outputs) {
    nodes.push_back(std::move(node));
    facts.push_back(std::move(outputs));
    return size() - 1;
}

Output PlanGraph::addConstant(const Tensor& value) {
    return {add({.name = {}, .opName = "Const"}, {Fact::of(value)}), 0};
}

std::vector<bool> PlanGraph::needed() const {
    std::vector<NodeId> roots = targets;
    for (const Output result : results) {
        roots.push_back(result.node);
    }
    std::vector<bool> isNeeded(size());
    for (const NodeId id : dependencyOrder(nodes, roots)) {
        isNeeded[id] = true;
    }
    return isNeeded;
}

}  // namespace tensorscope
