#pragma once

#include "core/runtime/rewrites/uses.h"

/// Rewrites of a PlanGraph that keep every fetched tensor, up to rounding. Each tells whether it changed the plan.
namespace tensorscope {

/// Applies the others in this order. `steps` are the plan's, before and after.
void rewrite(PlanGraph& plan, std::vector<NodeId>& steps);

/// A node that takes the name and control inputs of `replaced`.
Node standIn(const Node& replaced, const std::string& op, std::vector<Output> inputs);

/// Spells float32 bias additions, inference batch norms, swishes and leaky ReLUs as elementwise ops without attributes,
/// which the others then fuse.
bool lowerToArithmetic(PlanGraph& plan, const Uses& uses);

/// Lets convolutions pad and dilate by themselves, where other ops did that for them.
bool absorbPadding(PlanGraph& plan, const Uses& uses);

/// Gives each product or convolution with constant weights the scaling, bias, residual and clamp after it.
bool fuseProducts(PlanGraph& plan, const Uses& uses);

/// Joins elementwise ops whose intermediate results nothing else needs.
bool fuseElementwise(PlanGraph& plan, const Uses& uses);

}  // namespace tensorscope
