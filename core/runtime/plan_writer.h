#pragma once

#include "core/runtime/environment.h"
#include "core/runtime/plan_graph.h"

#include <map>

namespace tensorscope {

/// Plan nodes that must have run, and be in a taken branch, before something may.
using Guards = std::vector<NodeId>;

inline void addTo(Guards& guards, const Guards& more) {
    guards.insert(guards.end(), more.begin(), more.end());
}

/// Adds nodes to a PlanGraph, and knows which of them are worth waiting for.
class PlanWriter {
public:
    /// `plan` starts empty, and gets nodes only from here.
    PlanWriter(PlanGraph& plan, const Environment& environment) : plan_(plan), environment_(environment) {}

    NodeId add(Node node, Facts facts);
    Output addConstant(const Tensor& value);
    /// The tensor as one that needs no guards.
    Output guarded(Output source, Guards guards);

    /// Adds a guard for a tensor whose value is not needed, where waiting for it makes a difference.
    void await(Output source, Guards& guards);
    /// Guards that mean the same, and are few if they can be.
    Guards compacted(Guards guards);

private:
    /// Why it can matter to wait for a node although its value is not needed.
    struct Ancestry {
        bool hasBranch = false;
        bool hasEffect = false;
    };

    Output identityOf(Output source, Guards guards);

    PlanGraph& plan_;
    const Environment& environment_;
    std::vector<Ancestry> ancestries_;
    std::map<Output, NodeId> pivots_;
};

}  // namespace tensorscope
