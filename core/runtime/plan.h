#pragma once

#include "core/graph/routing.h"
#include "core/runtime/observer.h"
#include "core/runtime/schedule.h"
#include "core/runtime/step_runner.h"

namespace tensorscope {

class Progress;

/// A request compiled into steps that run one after the other; the kernels spread each over the workers.
/// Every tensor has a slot, which is emptied after its last use. An empty slot also stands for a dead tensor:
/// one in a branch that was not taken.
class Plan {
public:
    /// `needed` is what nodesNeededBy() gives. `environment` must outlive the Plan; `graph` need not.
    Plan(const Graph& graph, const PlanRequest& request, std::span<const NodeId> needed, Environment& environment);

    /// One tensor for each of the request's inputs in, one for each fetch out; none for a dead fetch.
    Tensors run(Tensors inputs, Progress* progress = nullptr);

private:
    struct Step {
        /// noNode for a loop.
        NodeId node = noNode;
        int loopFrame = 0;
        int companions = 0;
        Routing routing = Routing::None;
        std::unique_ptr<StepRunner> runner;
        std::vector<Tensor*> inputs;
        std::span<Tensor> outputs;
        std::vector<Tensor*> lastUses;
    };

    struct Block {
        std::vector<Step> steps;
        /// Enters whose values last for the first iteration only, and for all.
        std::vector<NodeId> firstValues;
        std::vector<NodeId> constantValues;
        std::vector<NodeId> nextValues;
        std::vector<NodeId> exits;
    };

    void compile(const Schedule& schedule);
    void compileBlock(int frame, const Schedule& schedule, std::vector<bool>& isReadLater);
    Tensor* slotOf(Output output);
    std::span<Tensor> slotsOf(NodeId id);

    void runSteps(Block& block, Progress* progress);
    void runLoop(Block& block);
    void runTogether(std::span<Step> steps);
    void runStep(Step& step);
    void observe(Step& step);
    bool isReady(const Step& step) const;
    static void execute(Step& step);
    static void route(Step& step);
    void clear(std::span<const NodeId> nodes);

    Environment& environment_;
    PlanGraph graph_;
    /// Each node's outputs lie side by side; the last slot is always empty.
    Tensors slots_;
    std::vector<int> firstSlot_;
    std::vector<char> isAlive_;
    bool hasBranches_ = false;
    /// Indexed by frame.
    std::vector<Block> blocks_;
    /// For an observer; indexed by node.
    std::vector<std::vector<CoveredNode>> covered_;
};

}  // namespace tensorscope
