#include "core/model/session.h"

#include "core/base/progress.h"
#include "core/base/result.h"
#include "core/model/initialization.h"
#include "core/model/input_values.h"
#include "core/model/tracing.h"
#include "core/model/unreadable_source.h"

#include <set>

namespace tensorscope {
namespace {

std::vector<Feed> feedsOf(const std::vector<Input>& inputs) {
    std::vector<Feed> feeds;
    std::set<Output> fed;
    for (const auto& [endpoint, value] : inputs) {
        require(endpoint.tensor.node != noNode, "input '{}' names a tensor that is not in the graph", endpoint.name);
        require(fed.insert(endpoint.tensor).second, "input '{}' was given twice", endpoint.name);
        feeds.push_back({endpoint.tensor, convertInput(value, endpoint)});
    }
    return feeds;
}

/// One for each target, then one for the fetches.
std::vector<RunRequest> requestsOf(const Job& job) {
    const RunRequest common{.feeds = feedsOf(job.inputs),
                            .allowDeadFetches = job.allowDeadFetches,
                            .optimize = job.optimize,
                            .observer = job.observer};
    std::vector<RunRequest> requests;
    for (const NodeId target : job.targets) {
        requests.emplace_back(common).targets = {target};
    }
    if (!job.fetches.empty() || requests.empty()) {
        requests.emplace_back(common).fetches = job.fetches;
    }
    return requests;
}

}  // namespace

Session::Session(NetworkPointer network, Replay replay)
    : network_(std::move(network)),
      replay_(replay),
      engine_(network_->graphPointer(), network_->metaGraph().library),
      now_{State(), ResourceSetup(*network_)} {
    now_.state.setAssetFolder(network_->model()->folder);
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
    const std::vector<Feed> feeds = feedsOf(inputs);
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
                next.state.restore(variable->name, std::make_shared<UnreadableSource>(variable->dtype, variable->shape,
                                                                                      problems.back()));
            }
        }
    }
    now_ = std::move(next);
    return problems;
}

Tensors Session::run(const Job& job, Progress& progress) {
    std::vector<RunRequest> steps = requestsOf(job);
    before_.reset();
    steps_ = std::move(steps);

    for (RunRequest& step : std::span(steps_).first(steps_.size() - 1)) {
        runStep(step, now_, progress);
    }
    RunRequest& last = steps_.back();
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
    for (const RunRequest& step : steps_) {
        results = engine_.run(step, now_.state, progress);
    }
    return results;
}

Tensors Session::rehearse(const Job& job, Progress& progress) {
    std::vector<RunRequest> steps = requestsOf(job);
    for (const RunRequest& step : steps) {
        preload(step, now_.state, progress);
    }
    Moment copy = now_;
    Tensors results;
    for (RunRequest& step : steps) {
        results = runStep(step, copy, progress);
    }
    return results;
}

Tensor Session::look(Output tensor, Progress& progress) {
    require(canLook(), "nothing has been run yet");
    RunRequest step = steps_.back();
    step.allowDeadFetches = true;
    step.observer = nullptr;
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

Tensors Session::runStep(RunRequest& step, Moment& moment, Progress& progress) {
    moment.setup.prepare(step, engine_, moment.state, progress);
    return engine_.run(step, moment.state, progress);
}

/// What a State has loaded, its copies share; what they load, each reads from the disk again.
void Session::preload(const RunRequest& step, State& state, Progress& progress) const {
    for (const NodeId id : nodesNeededBy(network_->graph(), step)) {
        if (const Node& node = network_->graph()[id]; isVariable(node)) {
            progress.check();
            attempt([&] { state.read(resourceKey(node)); });  // a failure matters only if the run reads it too
        }
    }
}

}  // namespace tensorscope
