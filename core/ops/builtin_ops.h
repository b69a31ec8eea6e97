#pragma once

#include "core/graph/op_registry.h"

namespace tensorscope {

/// Every op that we know. Names that begin with `_` are our own, made by inlining and planning.
const OpRegistry& builtinOps();

}  // namespace tensorscope
