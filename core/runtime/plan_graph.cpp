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
    std::vector<bool> isNeeded(size());
    std::vector<NodeId> pending;
    const auto need = [&](NodeId id) {
        if (id != noNode && !isNeeded[id]) {
            isNeeded[id] = true;
            pending.push_back(id);
        }
    };
    std::ranges::for_each(targets, need);
    std::ranges::for_each(results, need, &Output::node);
    while (!pending.empty()) {
        const Node& node = nodes[pending.back()];
        pending.pop_back();
        std::ranges::for_each(node.inputs, need, &Output::node);
        std::ranges::for_each(node.controlInputs, need);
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
