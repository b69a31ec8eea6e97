#include "ui/state/runner.h"

#include "core/model/session.h"
#include "ui/style/wording.h"

#include <QElapsedTimer>

#include <algorithm>
#include <chrono>
#include <mutex>

namespace tensorscope::ui {
namespace {

/// The inputs that `node` needs and `entry` lacks, such as the labels of a train op.
std::vector<Endpoint> extraInputsOf(const Network& network, const EntryPoint& entry, NodeId node) {
    std::vector<Endpoint> inputs = network.inputsOf(std::vector{Output{node, 0}});
    std::erase_if(inputs, [&](const Endpoint& input) {
        return std::ranges::find(entry.inputs, input.tensor, &Endpoint::tensor) != entry.inputs.end();
    });
    return inputs;
}

std::vector<Input> gather(const std::vector<Endpoint>& endpoints, const InputChoices& choices,
                          const GivenShapes& shapes, const Snapshot& model, Progress& progress) {
    std::vector<Input> inputs;
    for (const Endpoint& endpoint : endpoints) {
        if (Tensor value = valueFor(withGivenShape(endpoint, shapes), choices.of(endpoint), model, progress)) {
            inputs.push_back({endpoint, std::move(value)});
        }
    }
    return inputs;
}

/// As the file has it, without the shapes that the user gave.
const EntryPoint& declaredEntry(const Scene& scene) {
    return scene.contents->network->entryPoints()[scene.viewpoint.entry];
}

/// Whether an overridden tensor now has another dtype or shape. For one inside a function, the run finds that out.
bool isOutdated(const Endpoint& overridden, const Scene& scene) {
    if (overridden.tensor.node == noNode) {
        return false;
    }
    const Facts& outputs = (*scene.analysis->facts)[overridden.tensor.node].outputs;
    const Fact fact = overridden.tensor.index < std::ssize(outputs) ? outputs[overridden.tensor.index] : Fact{};
    return fact.dtype != overridden.dtype || !compatible(fact.shape, overridden.shape);
}

QString initializeVariables(Session& session, RunState& /*state*/, Progress& progress) {
    const std::vector<std::string> problems = session.initialize(progress);
    if (!problems.empty()) {
        fail("{} of the initializers could not run: {}", problems.size(), problems.front());
    }
    return "Initialized the variables";
}

QString restoreVariables(Session& session, RunState& /*state*/, Progress& /*progress*/) {
    session.restore();
    return "Restored the variables from the checkpoint";
}

}  // namespace

TensorSourcePointer RunState::valueOf(const Variable& variable) const {
    const auto found = changed.find(&variable);
    return found != changed.end() ? found->second : variable.restored;
}

TensorSourcePointer RunState::valueOf(const Weight& weight) const {
    const auto found = weight.isWholeVariable ? changed.find(weight.variable) : changed.end();
    return found != changed.end() ? found->second : weight.source;
}

/// Hands the Session to one worker at a time.
class Runner::SharedSession {
public:
    explicit SharedSession(NetworkPointer network) : network_(std::move(network)) {}

    template <class Work>
    auto use(const Progress& progress, const Work& work) {
        std::unique_lock lock(mutex_, std::defer_lock);
        while (!lock.try_lock_for(std::chrono::milliseconds(10))) {
            progress.check();
        }
        if (!session_) {
            session_.emplace(network_, Session::Replay::On);
        }
        return work(*session_);
    }

private:
    NetworkPointer network_;
    std::timed_mutex mutex_;
    std::optional<Session> session_;
};

Runner::Runner(Document& document)
    : document_(document), task_(document.workers()), findingInputs_(document.workers()) {
    connect(&document, &Document::contentsChanged, this, &Runner::reset);
    connect(&document, &Document::selectionChanged, this, &Runner::findExtraInputs);
    reset();
}

void Runner::reset() {
    const NetworkPointer& network = document_.contents().network;
    task_.abandon();
    // Any view may be the last to hold a session, whose plans take long to free.
    const auto discard = [&workers = document_.workers()](SharedSession* session) {
        workers.discard(std::shared_ptr<SharedSession>(session));
    };
    session_ = {new SharedSession(network), discard};
    state_ = std::make_shared<RunState>();
    extraInputs_.clear();
    if (network) {
        canInitialize_ = std::ranges::any_of(network->variables(),
                                             [](const Variable& variable) { return variable.initializer != noNode; });
        // An edit that removes no node keeps the ids.
        if (std::exchange(chosenFor_, document_.contents().nodeOrder) != document_.contents().nodeOrder) {
            choices_ = {};
            overrides_.clear();
        }
        std::erase_if(overrides_, [&](const Endpoint& input) { return isOutdated(input, document_.scene()); });
        choices_.follow(document_.scene().contents);
    }
    emit stateChanged();
}

void Runner::findExtraInputs() {
    if (!isOpSelected()) {
        findingInputs_.abandon();
        extraInputs_.clear();
        emit inputsChanged();
        return;
    }
    findingInputs_.start([scene = document_.scene(), node = document_.selected().index](
                             Progress&) { return extraInputsOf(*scene.contents->network, declaredEntry(scene), node); },
                         [this](const Result<std::vector<Endpoint>>& found) {
                             extraInputs_ = found.value_or(std::vector<Endpoint>{});
                             emit inputsChanged();
                         });
}

bool Runner::isOpSelected() const {
    return document_.selected().kind == Item::Kind::Op && !document_.scene().shown->isFunction();
}

std::vector<Endpoint> Runner::inputs() const {
    std::vector<Endpoint> all = declaredEntry(document_.scene()).inputs;
    all.insert(all.end(), overrides_.begin(), overrides_.end());
    all.insert(all.end(), extraInputs_.begin(), extraInputs_.end());
    return all;
}

bool Runner::canOverride() const {
    if (!can(Command::RunToSelected)) {
        return false;
    }
    const Output tensor = document_.selected().tensor();
    return isOverridden(tensor) || (isPlain(document_.scene().shown->factOf(tensor).dtype) &&
                                    std::ranges::count(inputs(), tensor, &Endpoint::tensor) == 0);
}

bool Runner::isOverridden(Output tensor) const {
    return std::ranges::count(overrides_, tensor, &Endpoint::tensor) > 0;
}

void Runner::toggleOverride() {
    const Output tensor = document_.selected().tensor();
    if (std::erase_if(overrides_, [&](const Endpoint& input) { return input.tensor == tensor; }) == 0) {
        const ShownGraph& graph = *document_.scene().shown;
        const Fact fact = graph.factOf(tensor);
        overrides_.push_back({graph.graph->tensorName(tensor), tensor, fact.dtype, fact.shape});
        choices_.choose(overrides_.back(), {InputChoice::Source::Zeros});
    }
    emit inputsChanged();
    perform(Command::Run);
}

bool Runner::isOverridden(std::string_view innerName) const {
    return std::ranges::count(overrides_, innerName, &Endpoint::name) > 0;
}

void Runner::toggleInnerOverride(Endpoint tensor) {
    if (std::erase_if(overrides_, [&](const Endpoint& input) { return input.name == tensor.name; }) == 0) {
        // The choices tell inputs apart by this alone.
        tensor.tensor = {noNode, ++innerOverrides_};
        choices_.choose(overrides_.emplace_back(std::move(tensor)), {InputChoice::Source::Zeros});
    }
    emit inputsChanged();
    perform(Command::Run);
}

Runner::Rehearsal Runner::rehearsal() const {
    return [shared = session_, makeJob = jobMaker(document_.scene().analysis->entry.outputs, std::nullopt)](
               Progress& progress, Callback<void(Session&, const Job&)> work) {
        const Job job = makeJob(progress);
        shared->use(progress, [&](Session& session) { work(session, job); });
    };
}

bool Runner::can(Command command) const {
    const Scene& scene = document_.scene();
    if (!scene.shown || task_.isRunning()) {
        return task_.isRunning() && command == Command::Cancel;
    }
    switch (command) {
        case Command::Run:
            return !scene.analysis->entry.outputs.empty();
        case Command::RunToSelected:
            return isOpSelected() && !(*scene.shown->facts)[document_.selected().index].outputs.empty();
        case Command::RunSelectedAsTarget:
            return isOpSelected();
        case Command::Initialize:
            return canInitialize_;
        case Command::Restore:
            return scene.contents->model->stored && !state_->changed.empty();
        case Command::Cancel:
            break;
    }
    return false;
}

void Runner::perform(Command command) {
    if (!can(command)) {
        return;
    }
    const Scene& scene = document_.scene();
    const Output selected = document_.selected().tensor();
    switch (command) {
        case Command::Run:
            return start(runAction(scene.analysis->entry.outputs, std::nullopt));
        case Command::RunToSelected:
            return start(runAction({Endpoint{scene.shown->tensorName(selected), selected}}, selected.node));
        case Command::RunSelectedAsTarget:
            return start(runAction({}, selected.node));
        case Command::Initialize:
            return start(initializeVariables);
        case Command::Restore:
            return start(restoreVariables);
        case Command::Cancel:
            return task_.cancel();
    }
}

std::function<Job(Progress&)> Runner::jobMaker(std::vector<Endpoint> fetches, std::optional<NodeId> op) const {
    return [scene = document_.scene(), choices = choices_, shapes = document_.givenShapes(), overrides = overrides_,
            fetches = std::move(fetches), op](Progress& progress) {
        std::vector<Endpoint> endpoints = declaredEntry(scene).inputs;
        endpoints.insert(endpoints.end(), overrides.begin(), overrides.end());
        if (op) {
            std::ranges::move(extraInputsOf(*scene.contents->network, declaredEntry(scene), *op),
                              std::back_inserter(endpoints));
        }
        Job job{.inputs = gather(endpoints, choices, shapes, scene.contents->model, progress),
                .allowDeadFetches = true};
        for (const Endpoint& fetch : fetches) {
            require(fetch.tensor.node != noNode, "the graph lacks the tensor for output '{}'", fetch.name);
            job.fetches.push_back(fetch.tensor);
        }
        if (op && fetches.empty()) {
            job.targets = {*op};
        }
        return job;
    };
}

Runner::Action Runner::runAction(std::vector<Endpoint> fetches, std::optional<NodeId> op) const {
    auto makeJob = jobMaker(fetches, op);
    return [scene = document_.scene(), makeJob = std::move(makeJob), fetches = std::move(fetches), op](
               Session& session, RunState& state, Progress& progress) -> QString {
        const Job job = makeJob(progress);
        QElapsedTimer timer;
        timer.start();
        const Tensors values = session.run(job, progress);
        const QString duration = durationText(static_cast<double>(timer.nsecsElapsed()) * 1e-9);
        for (std::size_t index = 0; index < fetches.size(); ++index) {
            state.outputs.push_back({fetches[index], values[index]});
        }
        return "Ran " + (fetches.empty() ? shown(scene.shown->tensorName({*op, 0})) + ' ' : QString()) + "in " +
               duration;
    };
}

void Runner::start(Action action) {
    const auto act = [action = std::move(action)](Session& session, Progress& progress) {
        const auto state = std::make_shared<RunState>();
        state->outcome = attempt([&] { return action(session, *state, progress); });
        // A command that failed may still have assigned to variables.
        state->canLook = session.canLook() && (state->outcome || !state->outcome.error().cancelled);
        for (const Variable& variable : session.network().variables()) {
            if (TensorSourcePointer value = session.valueOf(variable); value != variable.restored) {
                state->changed.emplace(&variable, std::move(value));
            }
        }
        return state;
    };
    task_.start(
        [shared = session_, act](Progress& progress) {
            return shared->use(progress, [&](Session& session) { return act(session, progress); });
        },
        [this](const Result<std::shared_ptr<RunState>>& result) {
            state_ =
                result
                    ? *result
                    : std::make_shared<RunState>(RunState{tl::unexpected(result.error()), {}, false, state_->changed});
            emit stateChanged();
        });
    emit started();
}

Runner::Lookup Runner::lookup(Output tensor) const {
    return std::bind_front(lookups(), tensor);
}

Runner::Lookups Runner::lookups() const {
    return [shared = session_, state = state_](Output tensor, Progress& progress) -> TensorSourcePointer {
        const auto kept =
            std::ranges::find(state->outputs, tensor, [](const RunOutput& output) { return output.endpoint.tensor; });
        const Tensor value = kept != state->outputs.end() ? kept->value : shared->use(progress, [&](Session& session) {
            return session.look(tensor, progress);
        });
        return value ? sourceOf(value) : nullptr;
    };
}

}  // namespace tensorscope::ui
