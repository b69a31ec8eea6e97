#pragma once

#include "core/model/network.h"

#include <string>
#include <vector>

namespace tensorscope {

/// What one op, or a group of them, costs in one run.
struct Cost {
    Index ops = 0;
    /// Elements of variables and of floating-point or quantized constants other than scalars, each counted at the
    /// first op that uses it.
    Index parameters = 0;
    double flops = 0;
    /// Bytes of the tensors that the ops compute.
    double activationBytes = 0;
    /// Ops whose shapes are unknown, and whose FLOPs and bytes are therefore left out.
    Index unknownOps = 0;

    Cost& operator+=(const Cost& other);
};

struct NamedCost {
    std::string name;
    Cost cost;
};

struct UnrunnableOp {
    std::string opName;
    /// From whyNotRunnable().
    std::string reason;
    Index count = 0;
    /// The name of the first such node.
    std::string example;
};

/// The costs of an entry point's defaultView().
struct Summary {
    /// The inputs with the shapes that were assumed: an unknown batch size counts as 1.
    std::vector<Endpoint> inputs;
    Cost total;
    /// Indexed by NodeId; all zero for a node that is not in the view.
    std::vector<Cost> byNode;
    /// The most frequent first.
    std::vector<NamedCost> byOpType;
    /// Every name scope ("a", "a/b") with all that lies below it, sorted by name.
    std::vector<NamedCost> byScope;
    /// On the path or in the functions that it calls.
    std::vector<UnrunnableOp> unrunnable;
};

/// To give an input a shape, pass a copy of the entry point with that shape.
Summary summarize(const Network& network, const EntryPoint& entry);

struct StoredTotals {
    Index tensors = 0;
    /// Elements, without optimizer state and bookkeeping.
    Index parameters = 0;
    Index optimizerValues = 0;
    /// Of all numbers; strings are not counted.
    Index bytes = 0;
};

StoredTotals totalsOf(const TensorStore& store);

}  // namespace tensorscope
