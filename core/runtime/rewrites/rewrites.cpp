#include "core/runtime/rewrites/rewrites.h"

namespace tensorscope {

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
