#pragma once

#include "core/graph/node.h"

#include <span>
#include <vector>

namespace tensorscope {

/// The loops that Enter and Exit nodes make. Frame 0 is the outside of all loops.
class Frames {
public:
    /// `order` lists the nodes of interest, each after its inputs, NextIteration aside.
    Frames(std::span<const Node> nodes, std::span<const NodeId> order);

    int count() const { return static_cast<int>(frames_.size()); }
    int parentOf(int frame) const { return frames_[frame].parent; }
    int depthOf(int frame) const { return frames_[frame].depth; }
    /// An Enter runs outside its loop and an Exit inside.
    int whereRuns(NodeId id) const { return runsIn_[id]; }
    int whereOutputsLive(NodeId id) const { return outputsIn_[id]; }

private:
    struct Frame {
        int parent;
        int depth;
    };

    std::vector<Frame> frames_{{0, 0}};
    std::vector<int> runsIn_;
    std::vector<int> outputsIn_;
};

}  // namespace tensorscope
