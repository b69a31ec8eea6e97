#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/runtime/observation.h"
#include "core/runtime/plan.h"

namespace tensorscope {
namespace {

/// An error names the calls that led to it, but not all of a deep recursion's.
constexpr int mostNamedCallers = 8;

bool hasValue(const Tensor* slot) {
    return static_cast<bool>(*slot);
}

}  // namespace

Tensors Plan::run(Tensors inputs, Progress* progress) {
    std::ranges::move(inputs, slots_.begin());  // the inputs are the first nodes
    if (progress != nullptr) {
        progress->begin("Running", std::ssize(blocks_[0].steps));
    }
    try {
        runSteps(blocks_[0], progress);
    } catch (...) {
        for (NodeId id = 0; id < graph_.size(); ++id) {
            if (!graph_.isConstant(id)) {
                std::ranges::fill(slotsOf(id), Tensor());
            }
        }
        throw;
    }
    Tensors results = std::move(inputs);
    results.clear();
    for (const Output result : graph_.results) {
        results.push_back(*slotOf(result));
    }
    for (const Output result : graph_.results) {
        if (result.node != noNode && !graph_.isConstant(result.node)) {
            *slotOf(result) = {};
        }
    }
    std::fill_n(slots_.begin(), graph_.inputCount, Tensor());
    return results;
}

void Plan::runSteps(Block& block, Progress* progress) {
    for (auto step = block.steps.begin(); step != block.steps.end(); step += 1 + step->companions) {
        if (step->node == noNode) {
            runLoop(blocks_[step->loopFrame]);
        } else if (step->companions > 0) {
            runTogether({step, step + 1 + step->companions});
        } else {
            runStep(*step);
        }
        if (progress != nullptr) {
            progress->advance(1 + step->companions);
        }
    }
}

void Plan::runTogether(std::span<Step> steps) {
    parallelFor(std::ssize(steps), heavyItem, [&](Index begin, Index end) {
        std::for_each(steps.begin() + begin, steps.begin() + end, [&](Step& step) { runStep(step); });
    });
}

void Plan::runLoop(Block& block) {
    Observation* observation = environment_.observation;
    if (observation != nullptr) {
        observation->enterLoop();
    }
    clear(block.exits);
    do {
        checkCancelled();
        runSteps(block, nullptr);
        clear(block.firstValues);
        if (observation != nullptr) {
            observation->nextIteration();
        }
    } while (std::ranges::any_of(block.nextValues, [&](NodeId id) { return isAlive_[id]; }));
    clear(block.constantValues);
    if (observation != nullptr) {
        observation->leaveLoop();
    }
}

void Plan::clear(std::span<const NodeId> nodes) {
    for (const NodeId id : nodes) {
        isAlive_[id] = false;
        *slotOf({id, 0}) = {};
    }
}

bool Plan::isReady(const Step& step) const {
    if (step.routing == Routing::Merge) {
        return std::ranges::any_of(step.inputs, hasValue);
    }
    const auto isAlive = [&](NodeId id) { return isAlive_[id]; };
    return step.routing == Routing::ControlTrigger ||
           (std::ranges::all_of(step.inputs, hasValue) &&
            std::ranges::all_of(graph_.nodes[step.node].controlInputs, isAlive));
}

void Plan::runStep(Step& step) {
    const bool runs = !hasBranches_ || isReady(step);
    try {
        if (runs) {
            environment_.isObserved ? observe(step) : execute(step);
        }
    } catch (const Error& error) {
        if (callDepth() > mostNamedCallers) {
            throw;
        }
        fail("{}: {}", graph_.nodes[step.node].subject(), error.what());
    }
    // An Exit is dead in every iteration but the last, which must not undo an earlier one's value.
    if (runs || step.routing != Routing::Exit) {
        isAlive_[step.node] = runs;
    }
    for (Tensor* slot : step.lastUses) {
        *slot = {};
    }
}

void Plan::observe(Step& step) {
    environment_.observation->watch(
        {graph_.nodes[step.node], graph_.nodes, covered_[step.node], {}, *environment_.state, step.inputs},
        step.outputs, [&] { execute(step); });
}

void Plan::execute(Step& step) {
    step.runner ? step.runner->run(step.inputs, step.outputs) : route(step);
}

void Plan::route(Step& step) {
    if (step.routing == Routing::Switch) {
        const Tensor& predicate = *step.inputs[1];
        require(predicate.rank() == 0, "its predicate must be a scalar, but has the shape {}", predicate.shape());
        step.outputs[predicate.only<bool>() ? 1 : 0] = *step.inputs[0];
    } else if (step.routing == Routing::Merge) {
        const auto live = std::ranges::find_if(step.inputs, hasValue);
        step.outputs[0] = **live;
        step.outputs[1] = Tensor::scalar(static_cast<std::int32_t>(live - step.inputs.begin()));
    } else {
        for (std::size_t i = 0; i < step.outputs.size(); ++i) {
            step.outputs[i] = *step.inputs[i];
        }
    }
}

}  // namespace tensorscope
