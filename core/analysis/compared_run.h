#pragma once

#include "core/model/session.h"
#include "core/runtime/observer.h"

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace tensorscope {

/// One of two runs that are compared. It is rehearsed as often as needed, from any thread, always with the same values.
class ComparedRun : public std::enable_shared_from_this<ComparedRun> {
public:
    /// Gets a step and the index of one of its outputs.
    using Watcher = Callback<void(const ObservedStep&, int)>;

    /// Runs that start from copies of one `blank` State draw the same random numbers. A model without weights gets
    /// them from its initializers.
    ComparedRun(const NetworkPointer& network, std::span<const StoredTensor> inputs, std::string_view signature,
                const State& blank, Progress& progress);

    const Network& network() const { return session_.network(); }

    /// Fetches the outputs. Where those are a guess and need other inputs, as a loss does its labels, it fetches the
    /// last tensors on the way that do not.
    void fetchOutputs();
    void fetchNamesOf(const TensorStore& reference);
    std::optional<Output> fetched(std::string_view name) const;

    /// Goes node by node, and shows `watch` all numbers and strings. A fetch in a branch not taken has no tensor.
    std::vector<NamedTensor> run(Watcher watch, Progress& progress);
    /// Stands for a value that a run gave, and runs up to it again when it is first read.
    TensorSourcePointer recomputed(const std::string& name, Index earlierRuns, const TensorSource& like);

private:
    class Recomputed;

    void fetch(const std::string& name, Output tensor);

    std::mutex mutex_;
    Session session_;
    const EntryPoint& entry_;
    Job job_;
    std::vector<std::string> fetchNames_;
    std::map<std::string, Output, std::less<>> fetches_;
};

}  // namespace tensorscope
