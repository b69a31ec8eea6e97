#include "core/model/session.h"

#include "core/base/lazy.h"
#include "core/base/progress.h"
#include "core/base/result.h"
#include "core/model/initialization.h"
#include "core/model/input_search.h"
#include "core/model/input_values.h"
#include "core/model/overrider.h"
#include "core/model/tracing.h"
#include "core/model/unreadable_source.h"

#include <set>

namespace tensorscope {
namespace {

struct GivenValues {
    std::vector<Feed> feeds;
    std::vector<NamedTensor> overrides;
};

GivenValues valuesOf(const Graph& graph, const std::vector<Input>& inputs) {
    const Lazy<std::vector<bool>> inLoop;
    const auto canBeFed = [&](NodeId id) {
        return id != noNode && (isPlaceholder(graph[id]) || !inLoop.get([&] { return insideLoops(graph); })[id]);
    };
    GivenValues given;
    std::set<std::string> taken;
    for (const auto& [endpoint, value] : inputs) {
        const NodeId id = endpoint.tensor.node;
        require(id != noNode || nodeAround(graph, endpoint.name) != graph.find(parseTensorName(endpoint.name).node),
                "input '{}' names a tensor that is not in the graph", endpoint.name);
        const std::string name = id != noNode ? graph.tensorName(endpoint.tensor) : endpoint.name;
        require(taken.insert(name).second, "input '{}' was given twice", endpoint.name);
        if (canBeFed(id)) {
            given.feeds.push_back({endpoint.tensor, convertInput(value, endpoint)});
        } else {
            given.overrides.push_back({name, convertInput(value, {endpoint.name, {}, endpoint.dtype})});
        }
    }
    return given;
}

}  // namespace

std::vector<Output> fedTensorsOf(const Job& job) {
    std::vector<Endpoint> endpoints;
    std::ranges::transform(job.inputs, std::back_inserter(endpoints), &Input::endpoint);
    return tensorsOf(endpoints);
}

Session::Session(NetworkPointer network, Replay replay, const State& blank)
    : network_(std::move(network)),
      replay_(replay),
      engine_(network_->graphPointer(), network_->metaGraph().library),
      now_{blank, ResourceSetup(*network_)} {
    std::vector<std::shared_ptr<const InputFile>> assets;
    for (const Asset& asset : network_->metaGraph().assets) {
        if (asset.file) {
            assets.push_back(asset.file);
        }
    }
    now_.state.setAssets(network_->model()->folder, std::move(assets));
    restore();
}

void Session::restore() {
    for (const Variable& variable : network_->variables()) {
        if (variable.restored) {
            now_.state.restore(variable.name, variable.restored);
        }
    }
}

std::vector<std::string> Session::initialize(Progress& progress, const std::vector<Input>& inputs) {
    const std::vector<Feed> feeds = valuesOf(network_->graph(), inputs).feeds;
    // Each attempt works on a copy, so that a failure or a cancellation leaves nothing half done.
    Moment next = now_;
    const auto runInitializers = [&](std::span<const Variable* const> variables) -> std::string {
        RunRequest step{.feeds = feeds};
        for (const Variable* variable : variables) {
            step.targets.push_back(variable->initializer);
        }
        try {
            Moment trial = next;
            runStep(step, trial, progress);
            next = std::move(trial);
            return {};
        } catch (const Error& error) {
            return error.what();
        }
    };

    std::vector<std::string> problems;
    for (const std::vector<const Variable*>& group : initializationOrder(*network_)) {
        if (runInitializers(group).empty()) {
            continue;
        }
        for (const Variable* variable : group) {
            if (const std::string problem = runInitializers(std::array{variable}); !problem.empty()) {
                problems.push_back(fmt::format("variable '{}' cannot be initialized: {}", variable->name, problem));
                next.state.restore(variable->name, unreadableValue(variable->dtype, variable->shape, problems.back()));
            }
        }
    }
    now_ = std::move(next);
    return problems;
}

Tensors Session::run(const Job& job, Progress& progress) {
    last_ = stepsOf(job);
    before_.reset();

    for (RunRequest& step : std::span(last_.requests).first(last_.requests.size() - 1)) {
        runStep(step, now_, progress);
    }
    RunRequest& last = last_.requests.back();
    now_.setup.prepare(last, engine_, now_.state, progress);
    std::optional<Moment> before;
    if (replay_ == Replay::On) {
        preload(last, now_.state, progress);
        before = now_;
    }
    Tensors results = engine_.run(last, now_.state, progress);
    before_ = std::move(before);
    return results;
}

Tensors Session::repeat(Progress& progress) {
    Tensors results;
    for (const RunRequest& step : last_.requests) {
        results = engine_.run(step, now_.state, progress);
    }
    return results;
}

Tensors Session::rehearse(const Job& job, Progress& progress) {
    Steps steps = stepsOf(job);
    for (const RunRequest& step : steps.requests) {
        preload(step, now_.state, progress);
    }
    Moment copy = now_;
    Tensors results;
    for (RunRequest& step : steps.requests) {
        results = runStep(step, copy, progress);
    }
    return results;
}

Tensor Session::look(Output tensor, Progress& progress) {
    require(canLook(), "nothing has been run yet");
    RunRequest step = last_.requests.back();
    step.allowDeadFetches = true;
    Overrider overrider(last_.overrider ? last_.overrider->values() : std::vector<NamedTensor>(), nullptr);
    step.observer = last_.overrider ? &overrider : nullptr;
    step.fetches.push_back(tensor);
    // Where nothing has an effect, the tensor alone gives the same value as the whole run, and sooner.
    if (std::ranges::none_of(nodesNeededBy(network_->graph(), step), [&](NodeId id) {
            const Node& node = network_->graph()[id];
            return !isPlaceholder(node) && !hasEffect(node, Effect::None) && !hasEffect(node, Effect::ReadsVariables);
        })) {
        step.fetches = {tensor};
        step.targets.clear();
    }
    preload(step, before_->state, progress);
    Moment replay = *before_;
    return runStep(step, replay, progress).back();
}

TensorSourcePointer Session::valueOf(const Variable& variable) const {
    return now_.state.peek(variable.name);
}

Session::Steps Session::stepsOf(const Job& job) const {
    auto [feeds, overrides] = valuesOf(network_->graph(), job.inputs);
    Steps steps{{}, overrides.empty() ? nullptr : std::make_shared<Overrider>(std::move(overrides), job.observer)};
    const RunRequest common{.feeds = std::move(feeds),
                            .allowDeadFetches = job.allowDeadFetches,
                            .optimize = job.optimize && !steps.overrider,
                            .observer = steps.overrider ? steps.overrider.get() : job.observer};
    for (const NodeId target : job.targets) {
        steps.requests.emplace_back(common).targets = {target};
    }
    if (!job.fetches.empty() || steps.requests.empty()) {
        steps.requests.emplace_back(common).fetches = job.fetches;
    }
    return steps;
}

Tensors Session::runStep(RunRequest& step, Moment& moment, Progress& progress) {
    moment.setup.prepare(step, engine_, moment.state, progress);
    return engine_.run(step, moment.state, progress);
}

/// What a State has loaded, its copies share; what they load, each reads from the disk again.
void Session::preload(const RunRequest& step, State& state, Progress& progress) const {
    if (network_->variables().empty()) {
        return;
    }
    for (const NodeId id : nodesNeededBy(network_->graph(), step)) {
        if (const Node& node = network_->graph()[id]; isVariable(node)) {
            progress.check();
            attempt([&] { state.read(resourceKey(node)); });  // a failure matters only if the run reads it too
        }
    }
}

}  // namespace tensorscope
