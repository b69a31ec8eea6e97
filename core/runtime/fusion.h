#pragma once

#include "core/runtime/plan_graph.h"

namespace tensorscope {

/// Replaces groups of nodes by single ops that pass over memory fewer times. Whatever is fetched is kept.
void fuse(PlanGraph& plan);

}  // namespace tensorscope
