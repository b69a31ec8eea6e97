#pragma once

#include "core/graph/function.h"
#include "core/graph/state.h"

#include <memory>
#include <string>
#include <vector>

namespace tensorscope {

class Progress;
class StepObserver;

struct Feed {
    Output tensor;
    /// Has the tensor's dtype already.
    Tensor value;
};

struct RunRequest {
    std::vector<Feed> feeds = {};
    std::vector<Output> fetches = {};
    /// Nodes to run for their effects.
    std::vector<NodeId> targets = {};
    /// A fetch from a branch that is not taken gives no tensor, instead of an error.
    bool allowDeadFetches = false;
    /// Off, nothing is folded or fused. The results agree up to rounding.
    bool optimize = true;
    /// Sees each step. Without `optimize`, every node that runs is one.
    StepObserver* observer = nullptr;
};

/// Runs one graph, whose calls are inlined. It compiles a Plan for each kind of request and keeps the recent
/// ones. One thread uses an Engine at a time.
class Engine {
public:
    Engine(GraphPointer graph, std::shared_ptr<const FunctionLibrary> library);
    ~Engine();

    /// One tensor for each fetch; a Ref variable gives its value. An Error names the node and the cause, or
    /// lists all the missing inputs, or all the ops on the path that we cannot run.
    Tensors run(const RunRequest& request, State& state, Progress& progress);

private:
    struct Plans;
    std::unique_ptr<Plans> plans_;
};

/// Why we cannot run this node's op, such as "is an unknown op"; empty if we can.
std::string whyNotRunnable(const Node& node, const FunctionLibrary& library);

/// For each node, whether its outputs live inside a loop of Enter and Exit nodes, where they cannot be fetched.
std::vector<bool> insideLoops(const Graph& graph);

}  // namespace tensorscope
