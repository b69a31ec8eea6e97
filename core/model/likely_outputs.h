#pragma once

#include "core/graph/graph.h"

#include <vector>

namespace tensorscope {

/// The tensors that a graph without a signature was probably built to compute: the ends of its forward pass,
/// leaving aside training, initialization, saving and summaries. Where a training graph ends only in losses, the
/// predictions that they judge come first.
std::vector<Output> likelyOutputs(const Graph& graph);

/// Marks the nodes that only save, restore, initialize, train or summarize.
std::vector<bool> machineryOf(const Graph& graph);

}  // namespace tensorscope
