#include "core/runtime/node_simplifier.h"

#include "core/graph/kernel_runner.h"
#include "core/graph/node_inference.h"
#include "core/graph/routing.h"
#include "core/ops/builtin_ops.h"

namespace tensorscope {
namespace {

using Value = NodeSimplifier::Value;

/// The input that a node gives back as it is, if there is one. A swish, for one, multiplies by a beta of 1.
const Value* unchangedInput(const Node& node, const NodeSimplifier::Values& inputs) {
    if (node.opName == "PlaceholderWithDefault") {
        return &inputs[0];
    }
    const auto isFloat = [](const Value& value) { return value.fact.dtype == DType::Float32; };
    const auto isOne = [](const Value& value) {
        return value.isConstant() && value.fact.shape.rank() == 0 && value.fact.value.only<float>() == 1;
    };
    if (node.opName != "Mul" || !std::ranges::all_of(inputs, isFloat)) {
        return nullptr;
    }
    return isOne(inputs[0]) ? &inputs[1] : isOne(inputs[1]) ? &inputs[0] : nullptr;
}

}  // namespace

std::optional<NodeSimplifier::Outcome> NodeSimplifier::withoutStep(const Node& node, const Values& inputs,
                                                                   const Guards& guards) {
    switch (routingOf(node)) {
        case Routing::Identity:
            return passedOn(inputs, guards);
        case Routing::Switch:
            return takenBranch(inputs, guards);
        case Routing::None:
            if (const Value* unchanged = unchangedInput(node, inputs)) {
                return passedOn({*unchanged}, guards);
            }
            return folded(node, inputs, guards);
        default:
            return std::nullopt;
    }
}

NodeSimplifier::Outcome NodeSimplifier::passedOn(Values values, Guards guards) {
    Outcome outcome{std::move(values), std::move(guards)};
    for (Value& value : outcome.outputs) {
        value.guards = outcome.guards;
        if (!value.isConstant()) {
            outcome.awaited.push_back(value.source);
        }
    }
    return outcome;
}

std::optional<NodeSimplifier::Outcome> NodeSimplifier::takenBranch(const Values& inputs, const Guards& guards) {
    const Fact& predicate = inputs[1].fact;
    if (!inputs[1].isConstant() || predicate.dtype != DType::Bool || predicate.shape.rank() != 0) {
        return std::nullopt;
    }
    Outcome outcome = passedOn({inputs[0], inputs[0]}, guards);
    outcome.outputs[predicate.value.only<bool>() ? 0 : 1].isDead = true;
    return outcome;
}

std::optional<NodeSimplifier::Outcome> NodeSimplifier::folded(const Node& node, const Values& inputs,
                                                              const Guards& guards) {
    const Effect effect = node.op->effect;
    const bool isRepeatable =
        effect == Effect::None || (effect == Effect::ReadsVariables && environment_.variablesAreFixed);
    if (!isRepeatable || node.op->kernel == nullptr || !std::ranges::all_of(inputs, &Value::isConstant)) {
        return std::nullopt;
    }
    Tensors tensors;
    for (const Value& input : inputs) {
        tensors.push_back(input.fact.value);
    }
    try {
        tensors = runOnce(node, std::move(tensors), environment_.state);
    } catch (const Error&) {
        return std::nullopt;  // a run that reaches the node reports this
    }
    const std::vector<Port> ports = node.outputPorts();
    Values outputs;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        outputs.push_back(constant(tensors[i]));
        outputs.back().isRef = ports[i].argument->isRef;
        if (tensors[i].dtype() == DType::Variant) {
            outputs.back().fact.content = inferred(node, inputs)[i].content;  // what a list will hold
        }
    }
    return passedOn(std::move(outputs), guards);
}

NodeSimplifier::Value NodeSimplifier::constant(const Tensor& tensor) const {
    Value value{{}, Fact::of(tensor)};
    if (tensor.dtype() == DType::Resource && environment_.variablesAreFixed) {
        if (const TensorSourcePointer variable = environment_.state->peek(keyOf(tensor))) {
            value.fact.content = std::make_shared<Fact>(Fact{variable->dtype(), variable->shape()});
        }
    }
    return value;
}

NodeSimplifier::Value NodeSimplifier::dereferenced(Value value, const Guards& guards, const Node& reader) {
    if (!value.isRef) {
        return value;
    }
    const Node read{.name = reader.name, .opName = reader.opName, .op = builtinOps().find("_ReadRef")};
    Guards ownGuards = std::exchange(value.guards, {});
    const Values inputs{std::move(value)};
    std::optional<Outcome> outcome = environment_.optimize ? folded(read, inputs, {}) : std::nullopt;
    if (!outcome) {
        addTo(ownGuards, guards);
        outcome = step(read, inputs, std::exchange(ownGuards, {}));
    }
    outcome->outputs[0].guards = std::move(ownGuards);
    return std::move(outcome->outputs[0]);
}

// What variables hold may change, whatever the graph declares.
Facts NodeSimplifier::inferred(const Node& node, const Values& inputs) {
    Facts facts;
    facts.reserve(inputs.size());
    for (const Value& input : inputs) {
        facts.push_back(input.isRef ? Fact{} : input.fact);
    }
    try {
        const bool isVariable = node.op->effect == Effect::ReadsVariables && inputs.empty();
        return isVariable || !environment_.optimize ? declaredOutputs(node) : inferNode(node, facts, &calls_);
    } catch (const Error&) {
        return declaredOutputs(node);  // a run that reaches the node reports this
    }
}

NodeSimplifier::Outcome NodeSimplifier::step(const Node& original, const Values& inputs, Guards guards) {
    Facts facts = inferred(original, inputs);
    const auto isKnown = [](const Fact& fact) { return fact.value && !fact.isPartial; };
    const Routing routing = routingOf(original);
    if (routing == Routing::None && original.op->effect == Effect::None && !facts.empty() &&
        std::ranges::all_of(facts, isKnown) && !std::ranges::all_of(inputs, &Value::isConstant)) {
        return knownWithoutRunning(facts, inputs, std::move(guards));
    }
    Node node{original.name,      original.opName, original.op, {}, writer_.compacted(std::move(guards)),
              original.attributes};
    for (const Value& input : inputs) {
        node.inputs.push_back(sourceOf(input));
    }
    const NodeId id = writer_.add(std::move(node), facts);
    if (routing == Routing::Enter && environment_.optimize && inputs[0].isConstant() && original.flag("is_constant")) {
        return passedOn(inputs, {id});
    }
    Outcome outcome{{}, {id}};
    const std::vector<Port> ports = original.outputPorts();
    for (int i = 0; i < std::ssize(ports); ++i) {
        outcome.outputs.push_back({{id, i}, std::move(facts[i]), ports[i].argument->isRef});
    }
    return outcome;
}

NodeSimplifier::Outcome NodeSimplifier::knownWithoutRunning(const Facts& facts, const Values& inputs, Guards guards) {
    for (const Value& input : inputs) {
        if (!input.isConstant()) {
            writer_.await(input.source, guards);
        }
    }
    Values outputs;
    for (const Fact& fact : facts) {
        outputs.push_back({{}, fact});
    }
    return passedOn(std::move(outputs), writer_.compacted(std::move(guards)));
}

Output NodeSimplifier::sourceOf(const Value& value) {
    return value.isConstant() ? writer_.addConstant(value.fact.value) : value.source;
}

Output NodeSimplifier::standalone(const Value& value) {
    return writer_.guarded(sourceOf(value), value.guards);
}

}  // namespace tensorscope
