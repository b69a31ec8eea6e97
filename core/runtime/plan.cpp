#include "core/runtime/plan.h"

#include "core/runtime/coverage.h"
#include "core/runtime/rewrites/rewrites.h"
#include "core/runtime/runnable.h"
#include "core/runtime/simplify.h"
#include "core/runtime/twin_loops.h"

namespace tensorscope {

Plan::Plan(const Graph& graph, const PlanRequest& request, std::span<const NodeId> needed, Environment& environment)
    : environment_(environment), graph_(simplify(graph, request, needed, environment)) {
    std::vector<NodeId> steps = graph_.steps();
    requireRunnable(graph_, steps, environment.library);
    const PlanGraph original = environment.isObserved ? graph_ : PlanGraph();
    if (environment.optimize) {
        rewrite(graph_, steps);
    }
    Schedule order = schedule(graph_, steps);
    if (environment.isObserved) {
        covered_ = coverage(original, graph_);
    } else if (environment.optimize &&
               std::ranges::count_if(steps, [&](NodeId id) { return isLoopCall(graph_.nodes[id]); }) > 1 &&
               arePure(graph_, steps, environment.library)) {
        pairTwinLoops(graph_, order);
    }
    compile(order);
    graph_.facts = std::vector<Facts>();
}

Tensor* Plan::slotOf(Output output) {
    return output.node == noNode ? &slots_.back() : &slots_[firstSlot_[output.node] + output.index];
}

std::span<Tensor> Plan::slotsOf(NodeId id) {
    return {slots_.data() + firstSlot_[id], slots_.data() + firstSlot_[id + 1]};
}

void Plan::compile(const Schedule& schedule) {
    const std::vector<bool> isNeeded = graph_.needed();
    firstSlot_ = {0};
    for (NodeId id = 0; id < graph_.size(); ++id) {
        const bool hasSlots = isNeeded[id] || id < graph_.inputCount;
        firstSlot_.push_back(firstSlot_.back() + (hasSlots ? static_cast<int>(graph_.facts[id].size()) : 0));
    }
    slots_.resize(firstSlot_.back() + 1);
    isAlive_.assign(graph_.size(), true);
    blocks_.resize(schedule.frames.size());

    std::vector<bool> isReadLater(slots_.size());
    const auto keep = [&](Output output) { isReadLater[slotOf(output) - slots_.data()] = true; };
    std::ranges::for_each(graph_.results, keep);
    for (NodeId id = 0; id < graph_.size(); ++id) {
        if (!isNeeded[id]) {
            continue;
        }
        const Routing routing = routingOf(graph_.nodes[id]);
        hasBranches_ |= routing != Routing::None && routing != Routing::Identity;
        if (graph_.isConstant(id)) {
            *slotOf({id, 0}) = graph_.fact({id, 0}).value;
            keep({id, 0});
        } else if (routing == Routing::Enter) {
            Block& loop = blocks_[schedule.frameOfOutputs[id]];
            const bool isConstant = graph_.nodes[id].flag("is_constant");
            (isConstant ? loop.constantValues : loop.firstValues).push_back(id);
            if (isConstant) {
                keep({id, 0});
            }
        }
    }
    for (int frame = 0; frame < std::ssize(blocks_); ++frame) {
        compileBlock(frame, schedule, isReadLater);
    }
}

// Going backwards, the first step to read a slot is its last use.
void Plan::compileBlock(int frame, const Schedule& schedule, std::vector<bool>& isReadLater) {
    Block& block = blocks_[frame];
    block.steps.resize(schedule.frames[frame].size());
    for (auto position = std::ssize(block.steps) - 1; position >= 0; --position) {
        Step& step = block.steps[position];
        step.node = schedule.frames[frame][position].node;
        step.loopFrame = schedule.frames[frame][position].frame;
        step.companions = schedule.frames[frame][position].companions;
        if (step.node == noNode) {
            continue;
        }
        const Node& node = graph_.nodes[step.node];
        step.routing = routingOf(node);
        step.outputs = slotsOf(step.node);
        if (step.routing == Routing::NextIteration) {
            block.nextValues.push_back(step.node);
        } else if (step.routing == Routing::Exit) {
            block.exits.push_back(step.node);
        } else if (step.routing != Routing::Enter) {
            for (Tensor& output : step.outputs) {
                if (!isReadLater[&output - slots_.data()]) {
                    step.lastUses.push_back(&output);
                }
            }
        }
        std::vector uses(node.inputs.size(), KernelRunner::InputUse::Shared);
        std::unordered_map<const Tensor*, std::size_t> lastReaders;
        for (const Output input : node.inputs) {
            const std::size_t i = step.inputs.size();
            Tensor* slot = step.inputs.emplace_back(slotOf(input));
            if (input.node != noNode && graph_.isConstant(input.node)) {
                uses[i] = KernelRunner::InputUse::Constant;
            } else if (!isReadLater[slot - slots_.data()]) {
                isReadLater[slot - slots_.data()] = true;
                step.lastUses.push_back(slot);
                lastReaders[slot] = i;
                uses[i] = KernelRunner::InputUse::Last;
            } else if (const auto twin = lastReaders.find(slot); twin != lastReaders.end()) {
                uses[twin->second] = KernelRunner::InputUse::Shared;
            }
        }
        if (step.routing == Routing::None) {
            step.runner = std::make_unique<StepRunner>(node, std::move(uses), environment_,
                                                       isLoopCall(node) ? graph_.facts[step.node] : Facts());
        }
    }
}

}  // namespace tensorscope
