#pragma once

#include "core/model/session.h"

#include <string_view>
#include <vector>

namespace tensorscope {

/// One of the entry point's inputs by its name, else any tensor as findTensor() resolves it, else one in the function
/// of a loop or a branch, as CALLER/INNER or a unique ending of that. Such a tensor has noNode, and no known shape.
Endpoint findInput(const Network& network, std::string_view name, const EntryPoint& entry);

/// Reads each tensor for the input of its name. A lone tensor that names nothing is for the only input.
std::vector<Input> inputsFrom(std::span<const StoredTensor> tensors, const Network& network, const EntryPoint& entry);

/// The node of that name or, for a tensor in a function that is not inlined, its caller; noNode if there is neither.
NodeId nodeAround(const Graph& graph, std::string_view tensor);

}  // namespace tensorscope
