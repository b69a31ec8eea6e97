#include "core/runtime/rewrites/uses.h"

namespace tensorscope {

Uses::Uses(const PlanGraph& plan, std::span<const NodeId> steps)
    : steps_(steps), readers_(plan.size()), isPinned_(plan.size()), needsFurtherOutputs_(plan.size()) {
    const auto use = [&](Output output, NodeId reader) {
        if (output.node == noNode) {
            return;
        }
        if (output.index > 0) {
            needsFurtherOutputs_[output.node] = true;
        }
        if (output.index > 0 || reader == noNode) {
            isPinned_[output.node] = true;
        } else if (plan.isStep(output.node)) {
            readers_[output.node].push_back(reader);
        }
    };
    for (const NodeId id : steps_) {
        for (const Output input : plan.nodes[id].inputs) {
            use(input, id);
        }
        for (const NodeId control : plan.nodes[id].controlInputs) {
            isPinned_[control] = true;
        }
    }
    for (const Output result : plan.results) {
        use(result, noNode);
    }
    for (const NodeId target : plan.targets) {
        isPinned_[target] = true;
    }
}

std::span<const NodeId> Uses::readersOf(NodeId id) const {
    return isPinned_[id] ? std::span<const NodeId>() : readers_[id];
}

NodeId Uses::onlyReaderOf(NodeId id) const {
    return readersOf(id).size() == 1 ? readersOf(id).front() : noNode;
}

}  // namespace tensorscope
