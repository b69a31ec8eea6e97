#pragma once

#include "core/runtime/schedule.h"

namespace tensorscope {

/// A While node, whose outputs stand for its body's arguments.
bool isLoopCall(const Node& node);

/// Makes companions of While nodes that look alike and do not depend on each other, such as the two directions of a
/// recurrent layer. Their steps are too small to share well, so a worker for each loop is faster.
/// The plan's steps must have no effects, since they may be put in another order.
void pairTwinLoops(const PlanGraph& plan, Schedule& schedule);

}  // namespace tensorscope
