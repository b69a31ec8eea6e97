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

std::vector<NodeId> PlanGraph::steps() const {
    const std::vector<bool> isNeeded = needed();
    std::vector<NodeId> ids;
    for (NodeId id = 0; id < size(); ++id) {
        if (isNeeded[id] && isStep(id)) {
            ids.push_back(id);
        }
    }
    ids = dependencyOrder(nodes, ids);
    std::erase_if(ids, [&](NodeId id) { return !isStep(id); });
    return ids;
}

bool PlanGraph::isSoundFloatStep(NodeId id) const {
    const auto isFloat = [&](Output output) { return output.node != noNode && fact(output).dtype == DType::Float32; };
    return !facts[id].empty() && isFloat({id, 0}) && facts[id][0].shape.hasRank() &&
           std::ranges::all_of(nodes[id].inputs, isFloat);
}

}  // namespace tensorscope
