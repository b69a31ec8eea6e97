#include "core/runtime/twin_loops.h"

#include "core/base/parallel.h"
#include "core/graph/routing.h"

namespace tensorscope {
namespace {

using Items = std::vector<Schedule::Item>;

/// A loop with more weights than this keeps many workers busy by itself.
constexpr Index mostWeights = 1 << 20;

bool looksAlike(const Fact& a, const Fact& b) {
    return a.shape == b.shape && (a.content && b.content ? sameFact(*a.content, *b.content) : a.content == b.content);
}

bool areTwins(const PlanGraph& plan, NodeId a, NodeId b) {
    // A loop takes over its inputs, so two cannot have the same one.
    const auto isShared = [&](Output input) {
        return !plan.isConstant(input.node) && std::ranges::count(plan.nodes[b].inputs, input) > 0;
    };
    return std::ranges::equal(plan.facts[a], plan.facts[b], looksAlike) &&
           std::ranges::none_of(plan.nodes[a].inputs, isShared);
}

Index weightsOf(const PlanGraph& plan, NodeId loop) {
    Index count = 0;
    for (const Output input : plan.nodes[loop].inputs) {
        count += plan.isConstant(input.node) ? plan.fact(input).value.count() : 0;
    }
    return count;
}

/// For each step, twice the loops that it waits for one after the other, and one more if it is a loop itself.
std::vector<int> stagesOf(const PlanGraph& plan, const Items& items) {
    std::vector<int> stages(plan.size());
    for (const Schedule::Item& item : items) {
        const Node& node = plan.nodes[item.node];
        int stage = 0;
        const auto follow = [&](NodeId before) { stage = std::max(stage, (stages[before] + 1) / 2 * 2); };
        std::ranges::for_each(node.inputs, follow, &Output::node);
        std::ranges::for_each(node.controlInputs, follow);
        stages[item.node] = stage + (isLoopCall(node) ? 1 : 0);
    }
    return stages;
}

}  // namespace

bool isLoopCall(const Node& node) {
    return node.opName == "While" || node.opName == "StatelessWhile";
}

void pairTwinLoops(const PlanGraph& plan, Schedule& schedule) {
    Items& items = schedule.frames.front();
    const auto isPlain = [&](const Schedule::Item& item) {
        const Routing routing = item.node == noNode ? Routing::Enter : routingOf(plan.nodes[item.node]);
        return routing == Routing::None || routing == Routing::Identity;
    };
    if (!std::ranges::all_of(items, isPlain)) {
        return;
    }
    const std::vector<int> stages = stagesOf(plan, items);
    std::ranges::stable_sort(items, {}, [&](const Schedule::Item& item) { return stages[item.node]; });
    for (auto first = items.begin(), end = first; first != items.end(); first = end) {
        const auto joins = [&](NodeId id) {
            return isLoopCall(plan.nodes[id]) && stages[id] == stages[first->node] && end - first < threadCount() &&
                   std::all_of(first, end, [&](const Schedule::Item& item) { return areTwins(plan, item.node, id); });
        };
        for (++end; end != items.end() && joins(end->node);) {
            ++end;
        }
        if (end - first == threadCount() || weightsOf(plan, first->node) <= mostWeights) {
            first->companions = static_cast<int>(end - first) - 1;
        }
    }
}

}  // namespace tensorscope
