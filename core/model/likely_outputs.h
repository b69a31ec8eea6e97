#pragma once

#include "core/graph/graph.h"

#include <vector>

namespace tensorscope {

/// The tensors that a graph without a signature was probably built to compute: the ends of its forward pass,
/// leaving aside training, initialization, saving and summaries.
std::vector<Output> likelyOutputs(const Graph& graph);

}  // namespace tensorscope
