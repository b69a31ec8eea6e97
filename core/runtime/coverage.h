#pragma once

#include "core/runtime/observer.h"
#include "core/runtime/plan_graph.h"

namespace tensorscope {

/// For each node of `rewritten`, the steps of `original` whose work it does. A rewrite leaves its result at the id
/// of the last node that it replaces, so the others are those before it that are no longer needed.
std::vector<std::vector<CoveredNode>> coverage(const PlanGraph& original, const PlanGraph& rewritten);

}  // namespace tensorscope
