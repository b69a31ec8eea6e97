#pragma once

#include "core/model/network.h"
#include "core/model/resource_setup.h"
#include "core/runtime/engine.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tensorscope {

class Overrider;

/// A tensor inside a loop or a function is overridden each time, and the run then goes node by node.
struct Input {
    Endpoint endpoint;
    /// Any dtype that convertInput() accepts.
    Tensor value;
};

struct Job {
    std::vector<Input> inputs = {};
    std::vector<Output> fetches = {};
    /// Run before the fetches, one after the other, each with the inputs.
    std::vector<NodeId> targets = {};
    /// A fetch from a branch that is not taken gives no tensor, instead of an error.
    bool allowDeadFetches = false;
    /// As in a RunRequest. The observer also sees repeat(), but not look().
    bool optimize = true;
    StepObserver* observer = nullptr;
};

/// The tensors of those inputs that are in the graph itself.
std::vector<Output> fedTensorsOf(const Job& job);

/// A Network with values. Variables start as the checkpoint has them, and are read from it when first needed;
/// tables are filled when a run first needs them. One thread uses a Session at a time.
class Session {
public:
    /// To keep a run for look() costs a copy of each variable that the run changes.
    enum class Replay { Off, On };

    /// Sessions that start from copies of one `blank` State draw the same random numbers.
    explicit Session(NetworkPointer network, Replay replay = Replay::Off, const State& blank = {});

    const Network& network() const { return *network_; }

    /// Gives every variable that has an initializer its first value. One whose initializer cannot run is an
    /// error only when it is read; the result has a message for each of those.
    std::vector<std::string> initialize(Progress& progress, const std::vector<Input>& inputs = {});
    /// Gives the variables that the checkpoint holds their stored values again.
    void restore();

    /// One tensor for each fetch.
    Tensors run(const Job& job, Progress& progress);
    /// Runs the last job again, without checking and preparing it anew, and without keeping it for look().
    Tensors repeat(Progress& progress);

    /// Runs a job on a copy of the variables, tables and random counters, so that nothing changes.
    Tensors rehearse(const Job& job, Progress& progress);

    bool canLook() const { return before_.has_value(); }
    /// The value that any tensor had in the last run, found by replaying it; nothing changes. Gives no tensor for a
    /// branch that was not taken. Needs Replay::On.
    Tensor look(Output tensor, Progress& progress);

    /// A variable's current value, which may still be on disk and may be read from any thread; null if it has none.
    TensorSourcePointer valueOf(const Variable& variable) const;

private:
    /// All that a run changes.
    struct Moment {
        State state;
        ResourceSetup setup;
    };

    /// A job as the engine takes it.
    struct Steps {
        /// One for each target, then one for the fetches.
        std::vector<RunRequest> requests;
        /// Their observer, where an input cannot be fed.
        std::shared_ptr<Overrider> overrider;
    };

    Steps stepsOf(const Job& job) const;
    Tensors runStep(RunRequest& step, Moment& moment, Progress& progress);
    void preload(const RunRequest& step, State& state, Progress& progress) const;

    NetworkPointer network_;
    Replay replay_;
    Engine engine_;
    Moment now_;
    Steps last_;
    /// Before the last of its requests.
    std::optional<Moment> before_;
};

}  // namespace tensorscope
