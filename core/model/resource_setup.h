#pragma once

#include "core/model/network.h"
#include "core/runtime/engine.h"

#include <string>
#include <unordered_set>
#include <vector>

namespace tensorscope {

/// The work that TensorFlow does when it loads a model and that we put off until a run needs it: filling mutable
/// tables from the checkpoint, and running the parts of the init ops. A part that we cannot run therefore blocks
/// only the runs that depend on it. It is copied along with the State that it keeps track of.
class ResourceSetup {
public:
    explicit ResourceSetup(const Network& network);

    /// Does what is still undone for `request`, and feeds it the paths of the assets that it reads.
    void prepare(RunRequest& request, Engine& engine, State& state, Progress& progress);

private:
    using Keys = std::unordered_set<std::string>;

    /// A node of an init op, with the variables and tables that it may change.
    struct Writer {
        NodeId node;
        Keys keys;
    };

    /// The undone writers that set `keys` or what those writers read in turn, which is added to `keys`.
    std::vector<NodeId> writersOf(Keys& keys) const;
    void markDone(std::span<const NodeId> nodes);
    void feedAssets(RunRequest& request) const;

    const Network* network_;
    std::vector<Writer> undoneWriters_;
    std::vector<const TableRestore*> undoneTables_;
};

/// The nodes that a request needs.
std::vector<NodeId> nodesNeededBy(const Graph& graph, const RunRequest& request);

}  // namespace tensorscope
