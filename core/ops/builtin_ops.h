#pragma once

#include "core/graph/op_registry.h"

namespace tensorscope {

/// Every op that we know. Names that begin with `_` are our own, made by inlining and planning.
const OpRegistry& builtinOps();

/// The op that a model's node names. Null also for those that only a Plan makes, which trust their attributes.
const Op* findModelOp(std::string_view name);

}  // namespace tensorscope
