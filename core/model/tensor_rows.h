#pragma once

#include "core/model/network.h"

#include <string>
#include <vector>

namespace tensorscope {

/// One line of a model's table of variables. The pointers lead into the Model and the Network.
struct TensorRow {
    /// The checkpoint's key, else the variable's or the Const's name.
    std::string name;
    DType dtype = DType::Invalid;
    Shape shape = Shape::unknown();
    /// Null for a variable that has no stored value.
    TensorSourcePointer source = {};
    /// Null unless it comes from a checkpoint or tensor file.
    const StoredTensor* stored = nullptr;
    /// The variable that it is, or is restored into; of a partitioned one, the first part. May be null.
    const Variable* variable = nullptr;
    /// The variable's or the Const's node, else noNode.
    NodeId node = noNode;
};

/// What `vars` and `dump` list: the stored tensors, then the variables that have none; and where nothing is
/// stored, the graph's constants. `network` is null for a model without a graph.
std::vector<TensorRow> tensorRows(const Model& model, const Network* network);

/// By a row's name, its variable's name or its path in the object tree. Throws, suggesting near names.
const TensorRow& findRow(std::span<const TensorRow> rows, std::string_view name);

}  // namespace tensorscope
