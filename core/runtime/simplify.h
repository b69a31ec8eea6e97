#pragma once

#include "core/runtime/environment.h"
#include "core/runtime/plan_graph.h"

namespace tensorscope {

/// Takes from a graph what a request needs. It reads Ref variables where their values are used and, when
/// optimizing, drops identities and untaken branches, and computes all that is the same in every run.
PlanGraph simplify(const Graph& graph, const PlanRequest& request, std::span<const NodeId> needed,
                   Environment& environment);

}  // namespace tensorscope
