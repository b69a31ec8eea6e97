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

struct SaverNames {
    /// The tensor to feed, the tensor to fetch, and the op to run.
    std::string fileName;
    std::string save;
    std::string restore;
};

struct MetaGraphParts {
    Signature signature;
    std::optional<SaverNames> saver;
};

/// A model with these nodes, and the functions that they call, which are `variants` or those of `source`, one of the
/// model's MetaGraphs. It is a bare graph, or with `parts` a MetaGraph.
Snapshot deriveGraph(const Model& model, const MetaGraph& source, const Graph& graph,
                     std::span<const FunctionVariant> variants, TensorStorePointer stored,
                     const MetaGraphParts* parts = nullptr);

}  // namespace tensorscope
