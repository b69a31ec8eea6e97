#pragma once

#include "core/runtime/plan_graph.h"

namespace tensorscope {

/// The order in which a plan's needed nodes run. A loop runs as a whole, between its Enters and whatever uses
/// its Exits.
struct Schedule {
    /// A node, or else the loop with that frame.
    struct Item {
        NodeId node = noNode;
        int frame = 0;
        /// So many of the items that follow run at the same time as this one.
        int companions = 0;
    };
    /// Indexed by frame; frame 0 is the outside of all loops.
    std::vector<std::vector<Item>> frames;
    /// For each Enter, the frame that it feeds.
    std::vector<int> frameOfOutputs;
};

/// Throws if values cross a loop's border other than through Enter and Exit.
Schedule schedule(const PlanGraph& plan, const std::vector<NodeId>& steps);

}  // namespace tensorscope
