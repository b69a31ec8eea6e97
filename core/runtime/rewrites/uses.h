#pragma once

#include "core/runtime/plan_graph.h"

namespace tensorscope {

/// Who needs each node of a PlanGraph.
class Uses {
public:
    /// `steps` are the plan's, and must outlive this.
    Uses(const PlanGraph& plan, std::span<const NodeId> steps);

    /// The steps, each after its inputs.
    std::span<const NodeId> steps() const { return steps_; }
    /// A reader of the first output for each time that it is read. Empty if the node is needed in any other way.
    std::span<const NodeId> readersOf(NodeId id) const;
    /// noNode unless the node's only use is one read of its first output.
    NodeId onlyReaderOf(NodeId id) const;
    bool needsFurtherOutputs(NodeId id) const { return needsFurtherOutputs_[id]; }

private:
    std::span<const NodeId> steps_;
    std::vector<std::vector<NodeId>> readers_;
    std::vector<bool> isPinned_;
    std::vector<bool> needsFurtherOutputs_;
};

}  // namespace tensorscope
