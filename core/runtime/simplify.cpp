#include "core/runtime/simplify.h"

#include "core/base/parallel.h"
#include "core/graph/node_inference.h"
#include "core/graph/routing.h"
#include "core/runtime/node_simplifier.h"

#include <map>

namespace tensorscope {
namespace {

using Value = NodeSimplifier::Value;
using Values = NodeSimplifier::Values;
using Outcome = NodeSimplifier::Outcome;

/// Walks the needed nodes in order, and carries guards and dead branches along the edges.
class Simplifier {
public:
    Simplifier(const Graph& graph, const PlanRequest& request, Environment& environment)
        : graph_(graph),
          request_(request),
          environment_(environment),
          outcomes_(graph.size(), Outcome{.outputs = {}, .isDone = false}),
          pendingUses_(graph.size()),
          isAwaited_(graph.size()) {}

    PlanGraph run(std::span<const NodeId> order) && {
        plan_.inputCount = static_cast<int>(request_.inputs.size());
        for (const GivenFact& input : request_.inputs) {
            const NodeId id = writer_.add({.name = graph_.tensorName(input.tensor), .opName = "_Arg"}, {input.fact});
            given_[input.tensor] = input.fact.value ? nodes_.constant(input.fact.value) : Value{{id, 0}, input.fact};
        }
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
            plan_.results.push_back(
                value.isDead ? Output{} : nodes_.standalone(nodes_.dereferenced(value, {}, graph_[fetch.node])));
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
            return NodeSimplifier::passedOn(std::move(inputs), std::move(guards));
        }
        const std::vector<Port> ports = portsOf(node, inputs.size());
        for (std::size_t i = 0; i < ports.size(); ++i) {
            // An old handle is a Ref to a string, which names no variable.
            if (!ports[i].argument->isRef && ports[i].argument->dtype != DType::Resource) {
                inputs[i] = nodes_.dereferenced(std::move(inputs[i]), guards, node);
            }
        }
        if (environment_.optimize) {
            if (std::optional<Outcome> outcome = nodes_.withoutStep(node, inputs, guards)) {
                return std::move(*outcome);
            }
        }
        return nodes_.step(node, inputs, std::move(guards));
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
                inputs[i] = ports[i].argument->isRef ? inputs[i] : nodes_.dereferenced(inputs[i], {}, node);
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
            return NodeSimplifier::passedOn({only, nodes_.constant(Tensor::scalar(static_cast<std::int32_t>(live[0])))},
                                            guards);
        }
        // Each input dies by itself, so its guards cannot be the Merge's.
        for (Value& input : inputs) {
            input = input.isDead ? Value{} : Value{nodes_.standalone(input), input.fact, input.isRef};
        }
        Outcome outcome = nodes_.step(node, inputs, std::move(guards));
        for (std::size_t i = 0; i < ports.size(); ++i) {
            if (isBackEdge(node, node.inputs[i])) {
                backEdges_.push_back({outcome.guards[0], i, node.inputs[i]});
            }
        }
        return outcome;
    }

    const Graph& graph_;
    const PlanRequest& request_;
    Environment& environment_;
    std::map<Output, Value> given_;
    std::vector<Outcome> outcomes_;
    std::vector<int> pendingUses_;
    std::vector<bool> isAwaited_;

    PlanGraph plan_;
    PlanWriter writer_{plan_, environment_};
    NodeSimplifier nodes_{writer_, environment_};
    std::vector<BackEdge> backEdges_;
};

}  // namespace

PlanGraph simplify(const Graph& graph, const PlanRequest& request, std::span<const NodeId> needed,
                   Environment& environment) {
    return Simplifier(graph, request, environment).run(needed);
}

}  // namespace tensorscope
