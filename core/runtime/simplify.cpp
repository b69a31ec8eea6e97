#include "core/runtime/simplify.h"

#include "core/base/parallel.h"
#include "core/graph/function_inference.h"
#include "core/graph/kernel_runner.h"
#include "core/graph/node_inference.h"
#include "core/graph/routing.h"
#include "core/ops/builtin_ops.h"
#include "core/runtime/plan_writer.h"
#include "core/runtime/runnable.h"

#include <map>

namespace tensorscope {
namespace {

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

void addTo(Guards& guards, const Guards& more) {
    guards.insert(guards.end(), more.begin(), more.end());
}

/// The input that a node gives back as it is, if there is one. A swish, for one, multiplies by a beta of 1.
const Value* unchangedInput(const Node& node, const Values& inputs) {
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

class Simplifier {
public:
    Simplifier(const Graph& graph, const PlanRequest& request, Environment& environment)
        : graph_(graph),
          request_(request),
          environment_(environment),
          calls_(environment.library),
          outcomes_(graph.size(), Outcome{.outputs = {}, .isDone = false}),
          pendingUses_(graph.size()),
          isAwaited_(graph.size()) {}

    PlanGraph run() && {
        plan_.inputCount = static_cast<int>(request_.inputs.size());
        for (const GivenFact& input : request_.inputs) {
            const NodeId id = writer_.add({.name = graph_.tensorName(input.tensor), .opName = "_Arg"}, {input.fact});
            given_[input.tensor] = input.fact.value ? constant(input.fact.value) : Value{{id, 0}, input.fact};
        }
        const std::vector<NodeId> order = nodesNeededBy(request_, graph_);
        countUses(order);
        for (const NodeId id : order) {
            checkCancelled();
            outcomes_[id] = rewrite(id);
            forgetUsedInputs(graph_[id]);
        }
        for (const auto& [merge, input, nextIteration] : backEdges_) {
            plan_.nodes[merge].inputs[input] = valueOf(nextIteration).source;
        }
        for (const Output fetch : request_.fetches) {
            require(fetch.node != noNode, "a function's result is missing from its body");
            Value value = valueOf(fetch);
            plan_.results.push_back(value.isDead ? Output{} : standalone(dereferenced(value, {}, graph_[fetch.node])));
        }
        for (const NodeId target : request_.targets) {
            addTo(plan_.targets, outcomes_[target].guards);
            for (const Output source : outcomes_[target].awaited) {
                plan_.targets.push_back(source.node);
            }
        }
        return std::move(plan_);
    }

private:
    struct BackEdge {
        NodeId merge;
        std::size_t input;
        Output nextIteration;
    };

    void countUses(std::span<const NodeId> order) {
        const auto count = [&](std::span<const Output> tensors) {
            for (const Output tensor : tensors) {
                if (tensor.node != noNode) {
                    ++pendingUses_[tensor.node];
                }
            }
        };
        count(request_.fetches);
        for (const NodeId id : order) {
            count(graph_[id].inputs);
            for (const NodeId control : graph_[id].controlInputs) {
                isAwaited_[control] = true;
            }
        }
    }

    /// Frees constants that only served to compute others.
    void forgetUsedInputs(const Node& node) {
        for (const Output input : node.inputs) {
            if (input.node != noNode && !isBackEdge(node, input) && --pendingUses_[input.node] == 0) {
                outcomes_[input.node].outputs = Values();
            }
        }
    }

    bool isBackEdge(const Node& node, Output input) const {
        return routingOf(node) == Routing::Merge && input.node != noNode &&
               routingOf(graph_[input.node]) == Routing::NextIteration;
    }

    const Outcome& outcomeOf(NodeId id) const {
        if (!outcomes_[id].isDone) {
            fail("{}: it depends on itself, through a cycle that is no loop", graph_[id].subject());
        }
        return outcomes_[id];
    }

    Value valueOf(Output tensor) const {
        if (const auto found = given_.find(tensor); found != given_.end()) {
            return found->second;
        }
        const Outcome& outcome = outcomeOf(tensor.node);
        if (outcome.isDead) {
            return {.source = {}, .fact = {}, .isDead = true};
        }
        if (tensor.index < std::ssize(outcome.outputs)) {
            return outcome.outputs[tensor.index];
        }
        const Node& node = graph_[tensor.node];
        require(node.op == nullptr, "{}: it has no output {}", node.subject(), tensor.index);
        return outcome.outputs.front();  // the run is refused before this matters
    }

    Outcome rewrite(NodeId id) {
        const Node& node = graph_[id];
        if (node.inputs.empty() && given_.contains({id, 0}) && declaredOutputs(node).size() == 1) {
            return {};
        }
        if (node.op == nullptr || !node.missingInputs.empty()) {
            return obstacle(node);
        }
        const Routing routing = routingOf(node);
        Guards guards;
        bool isDead = false;
        for (const NodeId control : node.controlInputs) {
            const Outcome& outcome = outcomeOf(control);
            isDead |= outcome.isDead;
            addTo(guards, outcome.guards);
            for (const Output source : outcome.awaited) {
                writer_.await(source, guards);
            }
        }
        if (routing == Routing::Merge) {
            return merge(node, std::move(guards));
        }
        Values inputs;
        inputs.reserve(node.inputs.size());
        for (const Output input : node.inputs) {
            inputs.push_back(valueOf(input));
            isDead |= inputs.back().isDead;
            addTo(guards, std::exchange(inputs.back().guards, {}));
        }
        if (isDead && routing != Routing::ControlTrigger) {
            return {.outputs = {}, .isDead = true};
        }
        guards = writer_.compacted(std::move(guards));
        // A variable's plain snapshot shares its memory in TensorFlow, so it shows later assignments.
        const bool isOrdered = !node.controlInputs.empty() || isAwaited_[id];
        if (node.opName == "Identity" && inputs.size() == 1 && inputs[0].isRef && !isOrdered) {
            return passedOn(std::move(inputs), std::move(guards));
        }
        const std::vector<Port> ports = portsOf(node, inputs.size());
        for (std::size_t i = 0; i < ports.size(); ++i) {
            // An old handle is a Ref to a string, which names no variable.
            if (!ports[i].argument->isRef && ports[i].argument->dtype != DType::Resource) {
                inputs[i] = dereferenced(std::move(inputs[i]), guards, node);
            }
        }
        if (environment_.optimize) {
            if (std::optional<Outcome> outcome = withoutStep(node, inputs, guards)) {
                return std::move(*outcome);
            }
        }
        return step(node, inputs, std::move(guards));
    }

    static std::vector<Port> portsOf(const Node& node, std::size_t inputs) {
        try {
            std::vector<Port> ports = node.inputPorts();
            require(ports.size() == inputs, "it has {} inputs, but {} takes {}", inputs, node.opName, ports.size());
            node.outputPorts();
            return ports;
        } catch (const Error& error) {
            fail("{}: {}", node.subject(), error.what());
        }
    }

    /// A node that cannot run stays, so that all such nodes are reported together, if they are needed.
    Outcome obstacle(Node node) {
        const std::size_t outputs = node.op != nullptr ? declaredOutputs(node).size() : 1;
        Guards producers;
        for (const Output input : std::exchange(node.inputs, {})) {
            if (input.node != noNode && outcomes_[input.node].isDone) {
                const Value value = valueOf(input);
                if (value.isDead) {
                    return {.outputs = {}, .isDead = true};
                }
                if (!value.isConstant()) {
                    producers.push_back(value.source.node);
                }
            }
        }
        node.controlInputs = std::move(producers);
        const NodeId id = writer_.add(std::move(node), Facts(outputs));
        return {Values(outputs, Value{{id, 0}, {}}), {id}};
    }

    std::optional<Outcome> withoutStep(const Node& node, const Values& inputs, const Guards& guards) {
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

    static Outcome passedOn(Values values, Guards guards) {
        Outcome outcome{std::move(values), std::move(guards)};
        for (Value& value : outcome.outputs) {
            value.guards = outcome.guards;
            if (!value.isConstant()) {
                outcome.awaited.push_back(value.source);
            }
        }
        return outcome;
    }

    static std::optional<Outcome> takenBranch(const Values& inputs, const Guards& guards) {
        const Fact& predicate = inputs[1].fact;
        if (!inputs[1].isConstant() || predicate.dtype != DType::Bool || predicate.shape.rank() != 0) {
            return std::nullopt;
        }
        Outcome outcome = passedOn({inputs[0], inputs[0]}, guards);
        outcome.outputs[predicate.value.only<bool>() ? 0 : 1].isDead = true;
        return outcome;
    }

    std::optional<Outcome> folded(const Node& node, const Values& inputs, const Guards& guards) {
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

    Value constant(const Tensor& tensor) const {
        Value value{{}, Fact::of(tensor)};
        if (tensor.dtype() == DType::Resource && environment_.variablesAreFixed) {
            if (const TensorSourcePointer variable = environment_.state->peek(keyOf(tensor))) {
                value.fact.content = std::make_shared<Fact>(Fact{variable->dtype(), variable->shape()});
            }
        }
        return value;
    }

    Value dereferenced(Value value, const Guards& guards, const Node& reader) {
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

    Outcome merge(const Node& node, Guards guards) {
        const std::vector<Port> ports = portsOf(node, node.inputs.size());
        Values inputs;
        std::vector<std::size_t> live;
        bool isLoop = false;
        for (std::size_t i = 0; i < ports.size(); ++i) {
            const bool closesLoop = isBackEdge(node, node.inputs[i]);
            isLoop |= closesLoop;
            inputs.push_back(closesLoop ? Value{.source = {}, .fact = {}, .isDead = true} : valueOf(node.inputs[i]));
            if (!inputs[i].isDead) {
                live.push_back(i);
                inputs[i] = ports[i].argument->isRef ? inputs[i] : dereferenced(inputs[i], {}, node);
            }
        }
        if (live.empty()) {
            return {.outputs = {}, .isDead = true};
        }
        if (environment_.optimize && live.size() == 1 && !isLoop && guards.empty()) {
            Value only = inputs[live[0]];
            guards = only.guards;
            if (!only.isConstant()) {
                writer_.await(only.source, guards);
            }
            return passedOn({only, constant(Tensor::scalar(static_cast<std::int32_t>(live[0])))}, guards);
        }
        // Each input dies by itself, so its guards cannot be the Merge's.
        for (Value& input : inputs) {
            input = input.isDead ? Value{} : Value{standalone(input), input.fact, input.isRef};
        }
        Outcome outcome = step(node, inputs, std::move(guards));
        for (std::size_t i = 0; i < ports.size(); ++i) {
            if (isBackEdge(node, node.inputs[i])) {
                backEdges_.push_back({outcome.guards[0], i, node.inputs[i]});
            }
        }
        return outcome;
    }

    /// What the node's outputs will be. What variables hold may change, whatever the graph declares.
    Facts inferred(const Node& node, const Values& inputs) {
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

    Outcome step(const Node& original, const Values& inputs, Guards guards) {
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
        if (routing == Routing::Enter && environment_.optimize && inputs[0].isConstant() &&
            original.flag("is_constant")) {
            return passedOn(inputs, {id});
        }
        Outcome outcome{{}, {id}};
        const std::vector<Port> ports = original.outputPorts();
        for (int i = 0; i < std::ssize(ports); ++i) {
            outcome.outputs.push_back({{id, i}, std::move(facts[i]), ports[i].argument->isRef});
        }
        return outcome;
    }

    /// Such as the Shape of a tensor whose shape is known.
    Outcome knownWithoutRunning(const Facts& facts, const Values& inputs, Guards guards) {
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

    Output sourceOf(const Value& value) {
        return value.isConstant() ? writer_.addConstant(value.fact.value) : value.source;
    }

    Output standalone(const Value& value) { return writer_.guarded(sourceOf(value), value.guards); }

    const Graph& graph_;
    const PlanRequest& request_;
    Environment& environment_;
    FunctionInference calls_;
    std::map<Output, Value> given_;
    std::vector<Outcome> outcomes_;
    std::vector<int> pendingUses_;
    std::vector<bool> isAwaited_;

    PlanGraph plan_;
    PlanWriter writer_{plan_, environment_};
    std::vector<BackEdge> backEdges_;
};

}  // namespace

PlanGraph simplify(const Graph& graph, const PlanRequest& request, Environment& environment) {
    return Simplifier(graph, request, environment).run();
}

}  // namespace tensorscope
