#include "core/runtime/coverage.h"

#include "core/base/result.h"
#include "core/graph/node_inference.h"

namespace tensorscope {
namespace {

CoveredNode described(const PlanGraph& plan, NodeId id) {
    const Node& node = plan.nodes[id];
    Facts inputs;
    for (const Output input : node.inputs) {
        inputs.push_back(input.node != noNode ? plan.fact(input) : Fact{});
    }
    Facts outputs = plan.facts[id];
    return {node.name, node.opName, attempt([&] { return costOf(node, inputs, outputs); }).value_or(-1)};
}

}  // namespace

std::vector<std::vector<CoveredNode>> coverage(const PlanGraph& original, const PlanGraph& rewritten) {
    const std::vector<NodeId> steps = original.steps();
    const std::vector<bool> isNeeded = rewritten.needed();
    std::vector<NodeId> heirs(original.size(), noNode);
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
        if (isNeeded[*step]) {
            heirs[*step] = *step;
        }
        for (const Output input : original.nodes[*step].inputs) {
            if (input.node != noNode && !isNeeded[input.node]) {
                heirs[input.node] = heirs[*step];
            }
        }
    }
    std::vector<std::vector<CoveredNode>> covered(rewritten.size());
    for (const NodeId id : steps) {
        const Node& node = original.nodes[id];
        if (heirs[id] != noNode && !node.name.empty() && node.op->name != "_ReadRef") {
            covered[heirs[id]].push_back(described(original, id));
        }
    }
    return covered;
}

}  // namespace tensorscope
