#include "core/runtime/schedule.h"

#include "core/base/error.h"
#include "core/graph/routing.h"
#include "core/runtime/frames.h"

namespace tensorscope {
namespace {

constexpr int deepestLoop = 100;

/// A stand-in for each node and then each frame, with only the edges that order them within a frame.
std::vector<Node> orderingGraph(const PlanGraph& plan, const Frames& frames, std::span<const NodeId> steps) {
    std::vector<Node> units(plan.size() + frames.count());
    for (const NodeId id : steps) {
        const Node& node = plan.nodes[id];
        const int frame = frames.whereRuns(id);
        const auto follow = [&](NodeId producer) {
            if (producer == noNode || plan.isConstant(producer) ||
                routingOf(plan.nodes[producer]) == Routing::NextIteration) {
                return;
            }
            if (frames.whereOutputsLive(producer) != frame) {
                fail("{}: some of its inputs are inside a loop, and others are not", node.subject());
            }
            const Routing routing = routingOf(plan.nodes[producer]);
            if (routing != Routing::Enter && plan.isStep(producer)) {
                units[id].controlInputs.push_back(routing == Routing::Exit ? plan.size() + frames.whereRuns(producer)
                                                                           : producer);
            }
        };
        std::ranges::for_each(node.inputs, follow, &Output::node);
        std::ranges::for_each(node.controlInputs, follow);

        const Routing routing = routingOf(node);
        if (frame == 0 && (routing == Routing::Exit || routing == Routing::NextIteration)) {
            fail("{}: it is in no loop", node.subject());
        }
        if (routing == Routing::Enter) {
            require(frames.depthOf(frame) < deepestLoop, "loops are nested more than {} deep", deepestLoop);
            units[plan.size() + frames.whereOutputsLive(id)].controlInputs.push_back(id);
        }
    }
    return units;
}

std::vector<NodeId> withLoopsAsUnits(const PlanGraph& plan, const Frames& frames, std::vector<NodeId> steps) {
    const std::vector<Node> units = orderingGraph(plan, frames, steps);
    // Next values are handed over last, when every Merge has taken the current one.
    std::ranges::stable_partition(steps,
                                  [&](NodeId id) { return routingOf(plan.nodes[id]) != Routing::NextIteration; });
    std::vector<NodeId> roots;
    for (const NodeId id : steps) {
        roots.push_back(id);
        if (routingOf(plan.nodes[id]) == Routing::Exit) {
            roots.push_back(plan.size() + frames.whereRuns(id));
        }
    }
    for (int frame = 1; frame < frames.count(); ++frame) {
        roots.push_back(plan.size() + frame);
    }
    std::vector<NodeId> order = dependencyOrder(units, roots);
    std::vector<bool> isPlaced(units.size());
    for (const NodeId unit : order) {
        require(std::ranges::all_of(units[unit].controlInputs, [&](NodeId before) { return bool(isPlaced[before]); }),
                "a loop depends on its own result");
        isPlaced[unit] = true;
    }
    return order;
}

}  // namespace

Schedule schedule(const PlanGraph& plan, const std::vector<NodeId>& steps) {
    const bool hasLoops = std::ranges::any_of(steps, [&](NodeId id) {
        const Routing routing = routingOf(plan.nodes[id]);
        return routing == Routing::Enter || routing == Routing::Exit || routing == Routing::NextIteration;
    });
    const Frames frames(plan.nodes, steps);
    for (const Output result : plan.results) {
        if (result.node != noNode && frames.whereOutputsLive(result.node) != 0) {
            fail("{}: it is inside a loop, where it has a value for each iteration", plan.nodes[result.node].subject());
        }
    }
    Schedule result{std::vector<std::vector<Schedule::Item>>(frames.count()), std::vector<int>(plan.size())};
    for (const NodeId unit : hasLoops ? withLoopsAsUnits(plan, frames, steps) : steps) {
        if (const int frame = unit - plan.size(); frame > 0) {
            result.frames[frames.parentOf(frame)].push_back({noNode, frame});
        } else {
            result.frames[frames.whereRuns(unit)].push_back({unit});
            result.frameOfOutputs[unit] = frames.whereOutputsLive(unit);
        }
    }
    return result;
}

}  // namespace tensorscope
