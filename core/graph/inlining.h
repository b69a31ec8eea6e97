#pragma once

#include "core/graph/function.h"
#include "core/graph/op_registry.h"

namespace tensorscope {

/// Replaces each plain call by its function's body, whose nodes are named CALLER/INNER. The call itself becomes
/// an IdentityN of the results and an argument an Identity. Existing nodes keep their ids, so an Output of
/// `graph` means the same in the result. Branches, loop bodies and calls that are recursive or malformed stay.
GraphPointer inlineCalls(const GraphPointer& graph, const FunctionLibrary& library, const OpRegistry& ops);

}  // namespace tensorscope
