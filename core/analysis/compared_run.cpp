#include "core/analysis/compared_run.h"

#include "core/analysis/activations.h"
#include "core/base/lazy.h"
#include "core/base/progress.h"
#include "core/model/graph_view.h"
#include "core/model/input_search.h"
#include "core/model/tracing.h"

#include <algorithm>
#include <set>

namespace tensorscope {
namespace {

class WatchingObserver final : public StepObserver {
public:
    explicit WatchingObserver(ComparedRun::Watcher watch) : watch_(watch) {}

    void after(const ObservedStep& step) override {
        for (int i = 0; !step.readsRef() && i < std::ssize(step.outputs); ++i) {
            if (const DType dtype = step.outputs[i].dtype(); isPlain(dtype) || dtype == DType::String) {
                watch_(step, i);
            }
        }
    }

private:
    ComparedRun::Watcher watch_;
};

/// Marks the nodes that take one of `sources`, directly or not.
std::vector<bool> downstreamOf(const Graph& graph, const std::set<Output>& sources) {
    std::vector<NodeId> waiting;
    for (NodeId id = 0; id < graph.size(); ++id) {
        if (std::ranges::any_of(graph[id].inputs, [&](Output input) { return sources.contains(input); })) {
            waiting.push_back(id);
        }
    }
    const std::vector<std::vector<NodeId>> consumers = consumersOf(graph);
    std::vector<bool> marks(graph.size());
    while (!waiting.empty()) {
        const NodeId id = waiting.back();
        waiting.pop_back();
        if (!marks[id]) {
            marks[id] = true;
            waiting.insert(waiting.end(), consumers[id].begin(), consumers[id].end());
        }
    }
    return marks;
}

/// Those of the entry point's outputs that need no input but `fed`, and the last such tensors on the way to the others.
std::vector<Output> furthestTensors(const Network& network, const EntryPoint& entry, std::span<const Output> fed) {
    const Graph& graph = network.graph();
    const std::vector<Output> outputs = tensorsOf(entry.outputs);
    const std::set<Output> isFed(fed.begin(), fed.end());
    std::set<Output> lacking;
    for (const Endpoint& input : entry.inputs) {
        if (!input.hasDefault && !isFed.contains(input.tensor)) {
            lacking.insert(input.tensor);
        }
    }
    if (lacking.empty()) {
        return outputs;
    }
    const std::vector<bool> isBlocked = downstreamOf(graph, lacking);
    const std::vector<bool> followsInput = downstreamOf(graph, isFed);
    std::set<Output> ends(outputs.begin(), outputs.end());
    for (const NodeId id : pathOf(network, entry)) {
        if (isBlocked[id]) {
            ends.insert(graph[id].inputs.begin(), graph[id].inputs.end());
        }
    }
    std::vector<Output> tensors = tensorsOnTheWay(network, outputs, fed);
    std::erase_if(tensors, [&](Output tensor) {
        return isBlocked[tensor.node] || !followsInput[tensor.node] || !ends.contains(tensor);
    });
    // With none, the run will say which inputs it lacks.
    return tensors.empty() ? outputs : tensors;
}

}  // namespace

class ComparedRun::Recomputed final : public TensorSource {
public:
    Recomputed(std::shared_ptr<ComparedRun> run, std::string name, Index earlierRuns, const TensorSource& like)
        : TensorSource(like.dtype(), like.shape()),
          run_(std::move(run)),
          name_(std::move(name)),
          earlierRuns_(earlierRuns) {}

    Tensor read() const override {
        return value_.get([&] {
            const std::lock_guard lock(run_->mutex_);
            Progress progress;
            return valuesAt(run_->session_, run_->job_, name_, earlierRuns_, progress).output;
        });
    }

private:
    std::shared_ptr<ComparedRun> run_;
    std::string name_;
    Index earlierRuns_;
    Lazy<Tensor> value_;
};

ComparedRun::ComparedRun(const NetworkPointer& network, std::span<const StoredTensor> inputs,
                         std::string_view signature, const State& blank, Progress& progress)
    : session_(network, Session::Replay::Off, blank),
      entry_(network->entryPointToRun(signature)),
      job_{.inputs = inputsFrom(inputs, *network, entry_), .allowDeadFetches = true, .optimize = false} {
    if (!network->model()->stored && !network->variables().empty()) {
        session_.initialize(progress, job_.inputs);
    }
}

void ComparedRun::fetchOutputs() {
    if (entry_.key.empty()) {
        for (const Output tensor : furthestTensors(network(), entry_, fedTensorsOf(job_))) {
            fetch(network().graph().tensorName(tensor), tensor);
        }
        return;
    }
    for (const Endpoint& output : entry_.outputs) {
        fetch(output.name, network().findTensor(output.name, std::span(&output, 1)));
    }
}

void ComparedRun::fetchNamesOf(const TensorStore& reference) {
    for (const StoredTensor& stored : reference.tensors()) {
        fetch(stored.name, network().findTensor(stored.name, entry_.outputs));
    }
}

std::optional<Output> ComparedRun::fetched(std::string_view name) const {
    const auto found = fetches_.find(name);
    return found != fetches_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<NamedTensor> ComparedRun::run(Watcher watch, Progress& progress) {
    const std::lock_guard lock(mutex_);
    WatchingObserver observer(watch);
    Job job = job_;
    job.observer = &observer;
    std::vector<NamedTensor> results;
    for (const Tensor& result : session_.rehearse(job, progress)) {
        results.push_back({fetchNames_[results.size()], result});
    }
    return results;
}

TensorSourcePointer ComparedRun::recomputed(const std::string& name, Index earlierRuns, const TensorSource& like) {
    return std::make_shared<Recomputed>(shared_from_this(), name, earlierRuns, like);
}

void ComparedRun::fetch(const std::string& name, Output tensor) {
    fetchNames_.push_back(name);
    fetches_.emplace(name, tensor);
    job_.fetches.push_back(tensor);
}

}  // namespace tensorscope
