#pragma once

#include "core/model/model.h"

namespace tensorscope {

/// A function of the library under another name. Its body keeps the original's NodeIds, and may add nodes.
struct FunctionVariant {
    std::string original;
    Function function;
    /// Invalid where a result keeps its dtype.
    std::vector<DType> resultTypes;
};

/// A model of Format::Graph with these nodes, and the functions that they call, which are `variants` or those of
/// `source`, one of the model's MetaGraphs.
Snapshot deriveGraph(const Model& model, const MetaGraph& source, const Graph& graph,
                     std::span<const FunctionVariant> variants, TensorStorePointer stored);

}  // namespace tensorscope
