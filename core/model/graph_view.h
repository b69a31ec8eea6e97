#pragma once

#include "core/model/network.h"

#include <vector>

namespace tensorscope {

/// The nodes that an entry point's outputs need, each after its inputs. It stops at the entry point's inputs.
std::vector<NodeId> pathOf(const Network& network, const EntryPoint& entry);

struct ShownNode {
    NodeId id;
    /// The node's data inputs, each traced back through identities and reads of variables.
    std::vector<Output> inputs;
    /// A variable or a constant, which a drawing attaches to the ops that use it.
    bool isWeight = false;
};

/// The network without its packaging: pathOf() without identities, reads of variables and NoOps. An identity
/// that is one of the entry point's inputs or outputs stays.
std::vector<ShownNode> defaultView(const Network& network, const EntryPoint& entry);

/// What `run --all` fetches: every tensor that `outputs` need, but for handles and the insides of loops.
std::vector<Output> tensorsOnTheWay(const Network& network, std::span<const Output> outputs,
                                    std::span<const Output> fed);

}  // namespace tensorscope
