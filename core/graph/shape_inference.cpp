#include "core/graph/shape_inference.h"

#include "core/base/denormals.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/graph/function_inference.h"
#include "core/graph/node_inference.h"
#include "core/graph/routing.h"

#include <map>
#include <unordered_set>

namespace tensorscope {
namespace {

/// An unknown op is believed to have the outputs that its consumers name, up to this many.
constexpr int mostOutputsOfUnknownOp = 4096;
constexpr std::size_t deepestCall = 100;
/// With more different calls of one function, its results count as unknown, which bounds nested calls' cost.
constexpr std::size_t mostAnswersPerFunction = 256;

class GraphInference {
public:
    GraphInference(const Graph& graph, FunctionInference& calls, std::span<const GivenFact> given)
        : graph_(graph), calls_(calls), facts_(graph.size()), inferredAt_(graph.size()), changedAt_(graph.size()) {
        for (const GivenFact& each : given) {
            given_.emplace(each.tensor.node, &each);
        }
        for (const Node& node : graph.nodes()) {
            for (const Output input : node.inputs) {
                if (input.node != noNode && graph[input.node].op == nullptr && input.index < mostOutputsOfUnknownOp) {
                    Facts& outputs = facts_[input.node].outputs;
                    outputs.resize(std::max<std::size_t>(outputs.size(), input.index + 1));
                }
            }
        }
    }

    /// A loop is first inferred for its first iteration, and then again until its facts hold for all.
    std::vector<NodeFacts> run() && {
        const std::vector<NodeId> order = dependencyOrder(graph_.nodes(), allNodes(graph_));
        for (bool isSettled = false; !isSettled;) {
            checkCancelled();
            isSettled = true;
            for (const NodeId id : order) {
                if (isStale(id)) {
                    update(id);
                    isSettled = false;
                }
            }
        }
        return std::move(facts_);
    }

private:
    bool isStale(NodeId id) const {
        return inferredAt_[id] == 0 || std::ranges::any_of(graph_[id].inputs, [&](Output input) {
                   return input.node != noNode && changedAt_[input.node] > inferredAt_[id];
               });
    }

    void update(NodeId id) {
        NodeFacts next = infer(id);
        for (auto [each, end] = given_.equal_range(id); each != end; ++each) {
            const GivenFact& given = *each->second;
            next.outputs.resize(std::max<std::size_t>(next.outputs.size(), given.tensor.index + 1));
            next.outputs[given.tensor.index] = given.fact;
        }
        // Every cycle has a node that was inferred before its input. It only ever forgets, so the search ends.
        Facts& last = facts_[id].outputs;
        if (closesCycle_.contains(id) && inferredAt_[id] != 0 && last.size() == next.outputs.size()) {
            std::ranges::transform(last, next.outputs, next.outputs.begin(),
                                   [](const Fact& a, const Fact& b) { return either(a, b); });
        }
        if (inferredAt_[id] == 0 || !std::ranges::equal(last, next.outputs, sameFact)) {
            changedAt_[id] = clock_ + 1;
        }
        inferredAt_[id] = ++clock_;
        facts_[id] = std::move(next);
    }

    Facts inputsOf(NodeId id) {
        const Node& node = graph_[id];
        Facts inputs;
        inputs.reserve(node.inputs.size());
        for (const Output input : node.inputs) {
            if (input.node == noNode) {
                inputs.emplace_back();
            } else if (inferredAt_[input.node] == 0) {
                closesCycle_.insert(id);
                inputs.push_back(routingOf(node) == Routing::Merge ? firstIteration(node) : Fact{});
            } else {
                const Facts& outputs = facts_[input.node].outputs;
                require(input.index < std::ssize(outputs), "its input '{}' does not exist", graph_.tensorName(input));
                inputs.push_back(outputs[input.index]);
            }
        }
        return inputs;
    }

    Fact firstIteration(const Node& merge) const {
        for (const Output input : merge.inputs) {
            if (input.node != noNode && inferredAt_[input.node] != 0 &&
                input.index < std::ssize(facts_[input.node].outputs)) {
                return facts_[input.node].outputs[input.index];
            }
        }
        return {};
    }

    NodeFacts infer(NodeId id) {
        const Node& node = graph_[id];
        NodeFacts result;
        try {
            Facts inputs = inputsOf(id);
            if (node.op != nullptr) {
                result.outputs = inferNode(node, inputs, &calls_);
                result.flops = costOf(node, inputs, result.outputs);
            } else if (calls_.library().contains(node.opName)) {
                result.outputs = calls_.inferCall({node.opName, node.attributes}, inputs);
            } else {
                result.outputs.resize(std::max<std::size_t>(facts_[id].outputs.size(), 1));
            }
        } catch (const Error& error) {
            result.outputs = node.op != nullptr ? declaredOutputs(node) : Facts(facts_[id].outputs.size());
            result.problem = error.what();
        }
        result.flops += calls_.takeFlops();
        if (!node.missingInputs.empty()) {
            result.problem = fmt::format("its input '{}' is missing from the graph", node.missingInputs.front());
        }
        return result;
    }

    const Graph& graph_;
    FunctionInference& calls_;
    std::multimap<NodeId, const GivenFact*> given_;
    std::unordered_set<NodeId> closesCycle_;
    std::vector<NodeFacts> facts_;
    std::vector<Index> inferredAt_;
    std::vector<Index> changedAt_;
    Index clock_ = 0;
};

}  // namespace

FunctionInference::Answer FunctionInference::answer(const Function& function, const Facts& arguments) {
    std::vector<Answer>& known = answers_[&function];
    for (const Answer& each : known) {
        if (std::ranges::equal(each.arguments, arguments, sameFact)) {
            return each;
        }
    }
    Answer result{arguments, Facts(function.results.size())};
    if (callers_.size() >= deepestCall || std::ranges::find(callers_, &function) != callers_.end() ||
        known.size() >= mostAnswersPerFunction) {
        return result;
    }
    std::vector<GivenFact> given;
    for (NodeId id = 0; id < function.argumentCount; ++id) {
        given.push_back({{id, 0}, arguments[id]});
    }
    callers_.push_back(&function);
    const std::vector<NodeFacts> facts = GraphInference(*function.body, *this, given).run();
    callers_.pop_back();
    for (std::size_t i = 0; i < function.results.size(); ++i) {
        const Output output = function.results[i];
        if (output.node != noNode && output.index < std::ssize(facts[output.node].outputs)) {
            result.results[i] = facts[output.node].outputs[output.index];
        }
    }
    for (const NodeFacts& node : facts) {
        result.flops += std::max(node.flops, 0.0);
    }
    known.push_back(result);
    return result;
}

Facts FunctionInference::inferCall(const FunctionName& name, const Facts& arguments) {
    const Function& callee = function(name);
    require(std::ssize(arguments) == callee.argumentCount, "the function '{}' takes {} arguments, but is given {}",
            name.name, callee.argumentCount, arguments.size());
    const double flopsSoFar = takeFlops();
    Answer found = answer(callee, arguments);
    flops_ = std::max(flopsSoFar, found.flops);
    return std::move(found.results);
}

std::vector<NodeFacts> inferShapes(const Graph& graph, const FunctionLibrary& library,
                                   std::span<const GivenFact> given) {
    const DenormalScope asInARun(true);
    FunctionInference calls(library);
    return GraphInference(graph, calls, given).run();
}

}  // namespace tensorscope
