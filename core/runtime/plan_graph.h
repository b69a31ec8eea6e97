#pragma once

#include "core/graph/shape_inference.h"

#include <vector>

namespace tensorscope {

/// What a Plan computes from a graph.
struct PlanRequest {
    /// Tensors that each run gives. One whose fact has a value is the same in every run.
    std::vector<GivenFact> inputs;
    std::vector<Output> fetches;
    std::vector<NodeId> targets;
};

/// The nodes that a Plan runs, while they are being rewritten.
/// The first nodes stand for the request's inputs, and a `Const` has its value in its fact.
struct PlanGraph {
    std::vector<Node> nodes;
    std::vector<Facts> facts;
    /// One for each fetch. It has noNode if its branch is never taken.
    std::vector<Output> results;
    std::vector<NodeId> targets;
    int inputCount = 0;

    int size() const { return static_cast<int>(nodes.size()); }
    const Fact& fact(Output output) const { return facts[output.node][output.index]; }
    bool isConstant(NodeId id) const { return nodes[id].op == nullptr && nodes[id].opName == "Const"; }
    /// Neither an input nor a constant.
    bool isStep(NodeId id) const { return id >= inputCount && !isConstant(id); }

    NodeId add(Node node, Facts outputs);
    Output addConstant(const Tensor& value);
    /// For each node, whether a result or a target depends on it.
    std::vector<bool> needed() const;
    /// The needed steps, each after its inputs, NextIteration aside, and otherwise in the order of their ids.
    std::vector<NodeId> steps() const;
    /// Whether a step takes only float32 and gives it, and inference, which found its rank, had no objection.
    bool isSoundFloatStep(NodeId id) const;
};

}  // namespace tensorscope
