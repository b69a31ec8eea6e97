#pragma once

#include "core/formats/media_input.h"
#include "core/model/session.h"

#include <string>
#include <vector>

namespace tensorscope {

/// A run as `run`'s options or a case.json describe it.
struct RunDescription {
    std::string signature = {};
    /// A tensor archive whose keys name inputs.
    std::string inputsFile = {};
    /// Each is NAME=VALUE, or for the only input just VALUE, and overrides the file.
    std::vector<std::string> inputs = {};
    /// Each is NAME=SIZES, to which a picture or an initializer for that input is made.
    std::vector<std::string> shapes = {};
    MediaOptions media = {};
    /// Each is NAME=VALUES, for the tf.Example record that the graph parses.
    std::vector<std::string> features = {};
    std::vector<std::string> fetches = {};
    std::vector<std::string> targets = {};
    bool fetchesAll = false;
    /// RunSetup::fetch() will name the tensors, so there are none by default.
    bool fetchesLater = false;
    bool initializes = false;
    /// The user chose a checkpoint, whose values then win over the initializers'.
    bool restores = false;
};

/// A Session that is ready for a described run, with all names resolved and all inputs read.
class RunSetup {
public:
    RunSetup(const NetworkPointer& network, const RunDescription& description, Progress& progress);

    Session& session() { return session_; }
    /// A change to it counts until the first run().
    Job& job() { return job_; }
    /// One for each of the job's fetches.
    const std::vector<std::string>& fetchNames() const { return names_; }
    const EntryPoint& entry() const { return entry_; }
    bool hasFetches() const { return !names_.empty(); }
    /// How pictures and sounds were made to fit, and the variables that could not be initialized.
    const std::vector<std::string>& notices() const { return notices_; }

    /// Runs the job, which is prepared the first time only.
    Tensors run(Progress& progress);
    /// Instead of run(): the targets, and then these. One in a branch that is not taken gives no tensor.
    Tensors fetch(const std::vector<Output>& tensors, Progress& progress);
    /// The results of run() under the names that the user gave, without those of branches that were not taken.
    std::vector<NamedTensor> named(const Tensors& results) const;

private:
    void addInputs(const RunDescription& description, Progress& progress);
    void addInputsFile(const std::string& path, Progress& progress);
    void addExample(const RunDescription& description);
    void addFetches(const RunDescription& description);
    /// The entry point or, for a run that was spared one, the likeliest.
    const EntryPoint& usualEntry() const;
    Endpoint inputNamed(const std::string& name) const;
    Endpoint onlyInput(const std::string& value) const;

    Session session_;
    EntryPoint entry_;
    Job job_;
    std::vector<std::string> names_;
    std::vector<std::string> notices_;
    bool hasRun_ = false;
};

}  // namespace tensorscope
