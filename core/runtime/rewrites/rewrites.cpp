#include "core/runtime/rewrites/rewrites.h"

#include "core/ops/builtin_ops.h"

namespace tensorscope {

Node standIn(const Node& replaced, const std::string& op, std::vector<Output> inputs) {
    return {replaced.name, op, builtinOps().find(op), std::move(inputs), replaced.controlInputs};
}

void rewrite(PlanGraph& plan, std::vector<NodeId>& steps) {
    std::optional<Uses> uses;
    for (const auto apply : {lowerToArithmetic, absorbPadding, fuseProducts, fuseElementwise}) {
        if (apply(plan, uses ? *uses : uses.emplace(plan, steps))) {
            uses.reset();
            steps = plan.steps();
        }
    }
}

}  // namespace tensorscope
