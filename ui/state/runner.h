#pragma once

#include "ui/state/document.h"
#include "ui/state/input_choice.h"

#include <QObject>

#include <functional>
#include <memory>
#include <vector>

namespace tensorscope {
class Session;
struct Job;
}  // namespace tensorscope

namespace tensorscope::ui {

struct RunOutput {
    Endpoint endpoint;
    /// No tensor for a branch that was not taken.
    Tensor value;
};

/// What the last command left behind. It is immutable.
struct RunState {
    /// What was done, or why it could not be.
    Result<QString> outcome;
    std::vector<RunOutput> outputs;
    /// Any tensor of the last run can be looked at.
    bool canLook = false;
    /// The variables whose values are no longer those of the checkpoint.
    std::unordered_map<const Variable*, TensorSourcePointer> changed;

    /// Null for one that has no value yet.
    TensorSourcePointer valueOf(const Variable& variable) const;
    TensorSourcePointer valueOf(const Weight& weight) const;
};

/// Runs a Document's network on a worker, with the inputs that the user chose.
class Runner : public QObject {
    Q_OBJECT

public:
    enum class Command { Run, RunToSelected, RunSelectedAsTarget, Initialize, Restore, Cancel };
    using Lookup = std::function<TensorSourcePointer(Progress&)>;
    using Lookups = std::function<TensorSourcePointer(Output, Progress&)>;
    using Rehearsal = std::function<void(Progress&, Callback<void(Session&, const Job&)>)>;

    explicit Runner(Document& document);

    bool can(Command command) const;
    void perform(Command command);
    Task& task() { return task_; }
    const std::shared_ptr<const RunState>& state() const { return state_; }

    /// The entry point's inputs, the overridden tensors, and then those that only the selected op needs.
    std::vector<Endpoint> inputs() const;
    InputChoices& choices() { return choices_; }

    bool canOverride() const;
    bool isOverridden(Output tensor) const;
    /// Makes the selected tensor an input, zeros at first, or its op's result again. Then it runs.
    void toggleOverride();
    /// The same for a tensor in the function of a loop or a branch, which has only its name in a run.
    bool isOverridden(std::string_view innerName) const;
    void toggleInnerOverride(Endpoint tensor);
    /// Work for a worker, which lends the Session and the job that Run would do now. It must change nothing.
    Rehearsal rehearsal() const;

    /// Work for a worker, which gives the value that a tensor had in the last run; null for a branch not taken.
    Lookup lookup(Output tensor) const;
    /// The same for tensors that only the worker will know.
    Lookups lookups() const;

signals:
    void started();
    void stateChanged();
    void inputsChanged();

private:
    class SharedSession;
    using Action = std::function<QString(Session&, RunState&, Progress&)>;

    void reset();
    void findExtraInputs();
    bool isOpSelected() const;
    /// `op` is the selected one, if the run is for it. Without fetches, it is run as a target.
    std::function<Job(Progress&)> jobMaker(std::vector<Endpoint> fetches, std::optional<NodeId> op) const;
    Action runAction(std::vector<Endpoint> fetches, std::optional<NodeId> op) const;
    void start(Action action);

    Document& document_;
    std::shared_ptr<SharedSession> session_;
    std::shared_ptr<const RunState> state_;
    InputChoices choices_;
    /// The Contents::nodeOrder of the graph to whose tensors the choices refer.
    std::optional<std::size_t> chosenFor_;
    std::vector<Endpoint> extraInputs_;
    std::vector<Endpoint> overrides_;
    int innerOverrides_ = 0;
    bool canInitialize_ = false;
    Task task_;
    Task findingInputs_;
};

}  // namespace tensorscope::ui
