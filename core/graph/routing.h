#pragma once

#include "core/graph/node.h"

namespace tensorscope {

/// The ops that compute nothing and only steer values, each with its Ref form.
enum class Routing { None, Identity, Switch, Merge, Enter, Exit, NextIteration, LoopCond, ControlTrigger };

/// Identity stands for every op whose output i is its input i.
Routing routingOf(const Node& node);

}  // namespace tensorscope
