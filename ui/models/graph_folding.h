#pragma once

#include "ui/state/scene.h"

#include <unordered_map>

namespace tensorscope::ui {

/// Which of a graph's ops get a box. Any other input of theirs is a line on that box.
struct Folding {
    /// `isEnd` marks the inputs and outputs, which always have one.
    Folding(const ShownGraph& shown, const std::vector<bool>& isEnd, bool withMachinery);

    bool isDrawn(NodeId id) const { return hosts[id] == id; }
    /// What a line for this input stands for: the weight that it reads, if it is a read without a box.
    Output originOf(const Graph& graph, Output input) const;

    /// Each after its inputs.
    std::vector<NodeId> drawn;
    /// For each node: itself, or for a weight the first op that has a line for it, or noNode.
    std::vector<NodeId> hosts;
    /// The drawn ops that a drawn op waits for, also by way of nodes that have no box.
    std::unordered_map<NodeId, std::vector<NodeId>> controls;
};

}  // namespace tensorscope::ui
