#pragma once

#include "core/graph/node.h"

#include <span>
#include <string>
#include <vector>

namespace tensorscope {

class State;

/// A call or a loop that is under way.
struct Enclosure {
    /// Null for a loop of Enter and Exit nodes.
    const Node* caller = nullptr;
    Index iteration = 0;
};

/// One of the graph's nodes whose work a step does.
struct CoveredNode {
    std::string name;
    std::string opName;
    /// Negative where the shapes were not known before the run.
    double flops = 0;
};

/// A step of a run, valid only during the call that is given it.
struct ObservedStep {
    /// Its ids lead into `planNodes`, not into the graph. An optimized step may have another op than its nodes.
    const Node& node;
    std::span<const Node> planNodes;
    /// Each after its inputs; several if the step is fused, and none if the engine added it.
    std::span<const CoveredNode> covers;
    /// The outermost first.
    std::span<const Enclosure> enclosures;
    State& state;

    /// Before the step only, since it may take them. A dead input, as a Merge has, is no tensor.
    std::span<Tensor* const> inputs = {};

    /// The rest is set after the step. A Switch's dead output is no tensor. An output may be replaced by another
    /// of its dtype and shape.
    std::span<Tensor> outputs = {};
    /// Without the steps of the functions that it called.
    double seconds = 0;
    bool hasCalled = false;

    /// "CALLER/INNER" inside a function's body, else `inner` itself.
    std::string fullName(std::string_view inner) const;
    std::string name() const { return fullName(node.name); }
    std::string inputName(int input) const;
    /// "name" for output 0, else "name:2".
    std::string outputName(int output) const;
    /// For each loop around the step, from the outermost, which iteration it is in; the first is 0.
    Indices iterations() const;
    /// The engine's read of a Ref variable, which bears the name of the node that it reads for.
    bool readsRef() const { return node.op->name == "_ReadRef"; }
    /// After the step: whether it gave that output of the node with that full name.
    bool makes(std::string_view nodeName, int output) const;
    bool isNamed(std::string_view nodeName) const;
};

/// Sees every step that runs, on the thread that runs it. The steps of a function's body come between the two calls
/// for its caller. To end the run early, throw something that is no Error.
class StepObserver {
public:
    virtual ~StepObserver() = default;
    /// A copy of an input that is kept makes the step compute into new memory.
    virtual void before(const ObservedStep& /*step*/) {}
    virtual void after(const ObservedStep& step) = 0;
};

}  // namespace tensorscope
