#include "core/runtime/runnable.h"

#include "core/base/error.h"
#include "core/graph/routing.h"
#include "core/runtime/engine.h"

#include <fmt/ranges.h>

#include <map>
#include <unordered_set>

namespace tensorscope {
namespace {

/// Visits the nodes, and all that their functions need, however deeply nested.
void visitWithCallees(std::span<const Node> nodes, std::span<const NodeId> starts, const FunctionLibrary& library,
                      Callback<void(const Node&)> visit) {
    std::vector<const Node*> pending;
    for (const NodeId id : starts) {
        pending.push_back(&nodes[id]);
    }
    std::unordered_set<std::string> seen;
    for (std::size_t next = 0; next < pending.size(); ++next) {
        const Node& node = *pending[next];
        visit(node);
        if (!whyNotRunnable(node, library).empty()) {
            continue;
        }
        if (node.op == nullptr) {  // a call by name that was not inlined, perhaps since its template lacks a value
            withSubject(node.subject(), [&] { library.callee({node.opName, node.attributes}); });
        }
        for (const std::string& name : calledFunctions(node, library)) {
            if (seen.insert(name).second) {
                const Function& function = *withSubject(node.subject(), [&] { return &library.get(name); });
                for (const NodeId id : nodesNeededFor(*function.body, function.results, {}, function.controlResults)) {
                    pending.push_back(&(*function.body)[id]);
                }
            }
        }
    }
}

bool isPlaceholder(const Node& node) {
    return node.opName == "Placeholder" || node.opName == "PlaceholderV2";
}

}  // namespace

std::string whyNotRunnable(const Node& node, const FunctionLibrary& library) {
    if (node.op == nullptr) {
        return library.contains(node.opName) ? "" : "is an unknown op";
    }
    if (node.op->effect == Effect::Unsafe) {
        return "is refused, since a model may not write files, run Python or use the network";
    }
    if (node.op->effect == Effect::InputPipeline) {
        return "belongs to an input pipeline, whose outputs must be given as inputs instead";
    }
    return node.op->kernel != nullptr || routingOf(node) != Routing::None ? "" : "is not supported";
}

void requireRunnable(const PlanGraph& plan, std::span<const NodeId> steps, const FunctionLibrary& library) {
    std::map<std::string, std::string> obstacles;
    std::vector<std::string> unfed;
    visitWithCallees(plan.nodes, steps, library, [&](const Node& node) {
        if (!node.missingInputs.empty()) {
            fail("{}: its input '{}' is missing from the graph", node.subject(), node.missingInputs.front());
        }
        if (const std::string why = whyNotRunnable(node, library); !why.empty()) {
            obstacles.try_emplace(node.opName, fmt::format("{} (node '{}') {}", node.opName, node.name, why));
        } else if (isPlaceholder(node)) {
            unfed.push_back(fmt::format("'{}'", node.name));
        }
    });
    std::string list;
    for (const auto& [op, obstacle] : obstacles) {
        list += (list.empty() ? "" : "; ") + obstacle;
    }
    require(list.empty(), "the run needs {} that we cannot run: {}", obstacles.size() == 1 ? "an op" : "ops", list);
    require(unfed.empty(), "no value was given for the input placeholder{} {}", unfed.size() == 1 ? "" : "s",
            fmt::to_string(fmt::join(unfed, ", ")));
}

bool writesVariables(const Graph& graph, std::span<const NodeId> nodes, const FunctionLibrary& library) {
    bool writes = false;
    visitWithCallees(graph.nodes(), nodes, library, [&](const Node& node) {
        writes |= node.op != nullptr && node.op->effect == Effect::WritesVariables;
    });
    return writes;
}

bool arePure(const PlanGraph& plan, std::span<const NodeId> steps, const FunctionLibrary& library) {
    bool isPure = true;
    visitWithCallees(plan.nodes, steps, library, [&](const Node& node) {
        const bool isCall = node.op == nullptr || node.op->effect == Effect::Stateful;
        isPure &=
            isCall ? node.opName == "_Arg" || !calledFunctions(node, library).empty() : node.op->effect == Effect::None;
    });
    return isPure;
}

std::vector<NodeId> nodesNeededBy(const PlanRequest& request, const Graph& graph) {
    std::vector<Output> given;
    for (const GivenFact& input : request.inputs) {
        given.push_back(input.tensor);
    }
    // Fetches come first, so that they see variables before the targets change them.
    return nodesNeededFor(graph, request.fetches, given, request.targets);
}

}  // namespace tensorscope
