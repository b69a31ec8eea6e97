#pragma once

#include "core/runtime/plan_graph.h"

namespace tensorscope {

/// Throws an Error that lists every op that we cannot run among the needed nodes and the functions that they
/// call, or else every input without a value.
void requireRunnable(const PlanGraph& plan, std::span<const NodeId> steps, const FunctionLibrary& library);

/// Whether one of these nodes, or a function that they call, may assign to a variable.
bool writesVariables(const Graph& graph, std::span<const NodeId> nodes, const FunctionLibrary& library);

/// The nodes that a request needs, each after its inputs.
std::vector<NodeId> nodesNeededBy(const PlanRequest& request, const Graph& graph);

/// Whether the steps, and all that they call, compute their outputs from their inputs and nothing else.
bool arePure(const PlanGraph& plan, std::span<const NodeId> steps, const FunctionLibrary& library);

}  // namespace tensorscope
