#pragma once

#include "core/model/model.h"
#include "core/model/variable.h"

#include <vector>

namespace tensorscope {

/// How a checkpoint fills a mutable table.
struct TableRestore {
    NodeId table = noNode;
    /// The op that takes the table, the keys and the values.
    NodeId import = noNode;
    TensorSourcePointer keys;
    TensorSourcePointer values;
};

/// Binds variables to stored tensors as the saver's restore op would, which it traces in the inlined `graph`
/// without running it. A variable for which that finds nothing is looked up by its name. Returns the tables
/// that the same op fills.
std::vector<TableRestore> bindToStore(const Graph& graph, const MetaGraph& metaGraph, const TensorStore& store,
                                      std::span<Variable> variables);

/// The key under which a checkpoint must hold each variable; empty for one that the saver passes over.
std::vector<std::string> restoreKeys(const Graph& graph, const MetaGraph& metaGraph,
                                     std::span<const Variable> variables);

}  // namespace tensorscope
