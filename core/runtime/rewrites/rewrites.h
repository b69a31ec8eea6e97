#pragma once

#include "core/runtime/plan_graph.h"

/// Rewrites of a PlanGraph that keep every fetched tensor, up to rounding. They run in this order.
namespace tensorscope {

/// Spells float32 bias additions and inference batch norms as arithmetic, which the others then fuse.
void lowerToArithmetic(PlanGraph& plan);

/// Lets convolutions pad and dilate by themselves, where other ops did that for them.
void absorbPadding(PlanGraph& plan);

/// Gives each product or convolution with constant weights the scaling, bias, residual and clamp after it.
void fuseProducts(PlanGraph& plan);

/// Joins elementwise ops whose intermediate results nothing else needs.
void fuseElementwise(PlanGraph& plan);

}  // namespace tensorscope
