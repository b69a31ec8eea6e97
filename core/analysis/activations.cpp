#include "core/analysis/activations.h"

#include "core/graph/routing.h"
#include "core/kernels/summary.h"
#include "core/model/tracing.h"
#include "core/runtime/observer.h"

#include <unordered_map>

namespace tensorscope {
namespace {

class ActivationRecorder final : public StepObserver {
public:
    void after(const ObservedStep& step) override {
        for (int i = 0; i < std::ssize(step.outputs); ++i) {
            if (const Tensor& output = step.outputs[i]; isPlain(output.dtype()) && computes(step, i)) {
                add(step.outputName(i), step.node.opName, output);
            }
        }
    }

    std::vector<Activation> finish() && {
        for (std::size_t i = 0; i < activations_.size(); ++i) {
            activations_[i].statistics = statisticsOf(summaries_[i]);
        }
        return std::move(activations_);
    }

private:
    void add(const std::string& name, const std::string& opName, const Tensor& value) {
        const auto [position, isNew] = positions_.try_emplace(name, activations_.size());
        if (isNew) {
            activations_.push_back({name, opName, value.dtype(), value.shape()});
            summaries_.emplace_back();
        }
        Activation& activation = activations_[position->second];
        activation.shape = either(activation.shape, value.shape());
        ++activation.runs;
        summaries_[position->second].add(kernels::summarize(value));
    }

    std::unordered_map<std::string, std::size_t> positions_;
    std::vector<Activation> activations_;
    std::vector<kernels::Summary> summaries_;
};

/// Ends the run by throwing the StepValues.
class Breakpoint final : public StepObserver {
public:
    Breakpoint(const std::string& activation, Index earlierRuns)
        : tensor_(parseTensorName(activation)), runsToSkip_(earlierRuns) {}

    void before(const ObservedStep& step) override {
        inputs_.clear();
        for (int i = 0; runsToSkip_ == 0 && step.isNamed(tensor_.node) && i < std::ssize(step.inputs); ++i) {
            if (const Tensor& input = *step.inputs[i]; storageOf(input.dtype()) != DType::Variant) {
                inputs_.push_back({step.inputName(i), input});
            }
        }
    }

    void after(const ObservedStep& step) override {
        if (step.makes(tensor_.node, tensor_.index) && runsToSkip_-- == 0) {
            throw StepValues{step.iterations(), std::move(inputs_), step.outputs[tensor_.index]};
        }
    }

private:
    TensorName tensor_;
    Index runsToSkip_;
    std::vector<NamedTensor> inputs_;
};

void rehearseEveryNode(Session& session, Job job, StepObserver& observer, Progress& progress) {
    job.optimize = false;
    job.observer = &observer;
    session.rehearse(job, progress);
}

}  // namespace

bool computes(const ObservedStep& step, int output) {
    // Outside training, a batch norm's other outputs only repeat its weights.
    const bool* trains = output > 0 && step.node.opName.starts_with("FusedBatchNorm")
                             ? attributeIf<bool>(step.node, "is_training")
                             : nullptr;
    return (trains == nullptr || *trains) && !step.hasCalled && !step.readsRef() &&
           routingOf(step.node) == Routing::None && !isOneOf(step.node, {"Const", "ReadVariableOp"});
}

std::vector<Activation> activationsOf(Session& session, Job job, Progress& progress) {
    ActivationRecorder recorder;
    rehearseEveryNode(session, std::move(job), recorder, progress);
    return std::move(recorder).finish();
}

StepValues valuesAt(Session& session, Job job, const std::string& activation, Index earlierRuns, Progress& progress) {
    Breakpoint breakpoint(activation, earlierRuns);
    try {
        rehearseEveryNode(session, std::move(job), breakpoint, progress);
    } catch (StepValues& values) {
        return std::move(values);
    }
    fail("the run does not compute '{}' {} times", activation, earlierRuns + 1);
}

}  // namespace tensorscope
