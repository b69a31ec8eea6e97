#pragma once

#include "core/model/network.h"

#include <map>

namespace tensorscope {

class Progress;

/// What variables and tables hold once a model is restored and its init ops have run, by their nodes.
struct LoadedState {
    struct Table {
        Tensor keys;
        Tensor values;
    };

    /// Without those that have no value.
    std::map<NodeId, TensorSourcePointer> variables;
    std::map<NodeId, Table> tables;
};

/// For the variables and tables among `nodes`. With `initializes`, variables get their initializers' values.
LoadedState loadState(const Network& network, std::span<const NodeId> nodes, bool initializes, Progress& progress);

/// Whether an op of a table takes a resource, and not a reference as the oldest do.
bool isResourceTable(const Node& table);

}  // namespace tensorscope
