#include "core/kernels/element_program.h"
#include "core/ops/builtin_ops.h"
#include "core/runtime/rewrites/rewrites.h"

namespace tensorscope {
namespace {

bool isElementwise(const PlanGraph& plan, NodeId id) {
    return plan.nodes[id].op->floatLoop != nullptr && plan.isSoundFloatStep(id) &&
           plan.fact({id, 0}).shape.isComplete();
}

/// One node for all `members`, which are in order and end with the one whose result is needed.
Node joined(const PlanGraph& plan, std::span<const NodeId> members) {
    const Shape& shape = plan.fact({members.back(), 0}).shape;
    Node fused{plan.nodes[members.back()].name, "_FusedElementwise", builtinOps().find("_FusedElementwise")};
    for (const NodeId id : members) {
        const Node& node = plan.nodes[id];
        fused.controlInputs.insert(fused.controlInputs.end(), node.controlInputs.begin(), node.controlInputs.end());
        for (const Output input : node.inputs) {
            if (std::ranges::count(members, input.node) == 0 && std::ranges::count(fused.inputs, input) == 0) {
                fused.inputs.push_back(input);
            }
        }
    }
    std::ranges::stable_partition(
        fused.inputs, [&](Output input) { return plan.isStep(input.node) && plan.fact(input).shape == shape; });

    std::vector<Output> values = fused.inputs;
    std::vector<std::string> ops;
    Indices operands;
    for (const NodeId id : members) {
        const Node& node = plan.nodes[id];
        ops.push_back(node.opName);
        for (const Output operand : {node.inputs.front(), node.inputs.back()}) {
            operands.push_back(std::ranges::find(values, operand) - values.begin());
        }
        values.push_back({id, 0});
    }
    fused.attributes = {
        {"N", Index{std::ssize(fused.inputs)}}, {"operands", std::move(operands)}, {"ops", std::move(ops)}};
    return fused;
}

}  // namespace

// Going backwards, a node joins the group of its readers if they are all in one.
bool fuseElementwise(PlanGraph& plan, const Uses& uses) {
    constexpr int noGroup = -1;
    std::vector<int> groupOf(plan.size(), noGroup);
    std::vector<std::vector<NodeId>> groups;
    for (auto step = uses.steps().rbegin(); step != uses.steps().rend(); ++step) {
        if (!isElementwise(plan, *step)) {
            continue;
        }
        const std::span<const NodeId> readers = uses.readersOf(*step);
        int group = readers.empty() ? noGroup : groupOf[readers.front()];
        if (group == noGroup || groups[group].size() == kernels::mostProgramInstructions ||
            plan.fact({groups[group].front(), 0}).shape != plan.fact({*step, 0}).shape ||
            std::ranges::any_of(readers, [&](NodeId reader) { return groupOf[reader] != group; })) {
            group = static_cast<int>(groups.size());
            groups.emplace_back();
        }
        groupOf[*step] = group;
        groups[group].push_back(*step);
    }
    std::erase_if(groups, [](const std::vector<NodeId>& members) { return members.size() == 1; });
    for (std::vector<NodeId>& members : groups) {
        std::ranges::reverse(members);
        plan.nodes[members.back()] = joined(plan, members);
    }
    return !groups.empty();
}

}  // namespace tensorscope
