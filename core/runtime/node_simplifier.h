#pragma once

#include "core/graph/function_inference.h"
#include "core/runtime/plan_writer.h"

#include <optional>

namespace tensorscope {

/// Decides what one node becomes in a Plan, given what its inputs became: constants, one of those inputs, or a step.
class NodeSimplifier {
public:
    /// What one of the graph's tensors has become: a plan node's output, or a constant. A node that was dropped
    /// leaves its control inputs as guards, for whoever uses the tensor.
    struct Value {
        Output source;
        Fact fact;
        bool isRef = false;
        bool isDead = false;
        Guards guards = {};

        bool isConstant() const { return source.node == noNode && fact.value; }
    };
    using Values = std::vector<Value>;

    /// What one of the graph's nodes has become.
    struct Outcome {
        Values outputs;
        /// What a control edge from the node means; for a dropped node, also waiting for `awaited`.
        Guards guards = {};
        std::vector<Output> awaited = {};
        bool isDead = false;
        bool isDone = true;
    };

    NodeSimplifier(PlanWriter& writer, const Environment& environment)
        : writer_(writer), environment_(environment), calls_(environment.library) {}

    /// Nothing if the node has to run.
    std::optional<Outcome> withoutStep(const Node& node, const Values& inputs, const Guards& guards);
    /// Adds the node to the plan, unless inference gives its values.
    Outcome step(const Node& original, const Values& inputs, Guards guards);
    /// For a dropped node, whose outputs are these.
    static Outcome passedOn(Values values, Guards guards);

    Value constant(const Tensor& tensor) const;
    /// For a Ref, what `reader` finds in the variable after `guards`; any other value as it is.
    Value dereferenced(Value value, const Guards& guards, const Node& reader);
    /// The value as a tensor of the plan that needs no guards.
    Output standalone(const Value& value);

private:
    static std::optional<Outcome> takenBranch(const Values& inputs, const Guards& guards);
    std::optional<Outcome> folded(const Node& node, const Values& inputs, const Guards& guards);
    Facts inferred(const Node& node, const Values& inputs);
    /// Such as the Shape of a tensor whose shape is known.
    Outcome knownWithoutRunning(const Facts& facts, const Values& inputs, Guards guards);
    Output sourceOf(const Value& value);

    PlanWriter& writer_;
    const Environment& environment_;
    FunctionInference calls_;
};

}  // namespace tensorscope
