#include "core/analysis/op_problems.h"

#include "core/base/paths.h"
#include "core/base/result.h"
#include "core/base/text.h"
#include "core/graph/routing.h"
#include "core/model/graph_view.h"
#include "core/model/tracing.h"
#include "core/runtime/engine.h"

#include <deque>
#include <unordered_set>

namespace tensorscope {
namespace {

/// Bounds the names in deeply nested functions.
constexpr std::size_t longestPrefix = 1000;

/// For each of these nodes that closes a cycle, the input through which it does. A loop's way back is no cycle.
std::unordered_map<NodeId, NodeId> cyclesAmong(const Graph& graph, std::span<const NodeId> nodes) {
    std::vector<Output> waysBack;
    std::vector<bool> counts(graph.size());
    for (const NodeId id : nodes) {
        counts[id] = routingOf(graph[id]) != Routing::NextIteration;
        if (!counts[id]) {
            waysBack.push_back({id, 0});
        }
    }
    std::unordered_map<NodeId, NodeId> cycles;
    std::vector<bool> isDone(graph.size());
    for (const NodeId id : dependencyOrder(graph.nodes(), nodes, waysBack)) {
        std::vector<NodeId> inputs = nodesOf(graph[id].inputs);
        inputs.insert(inputs.end(), graph[id].controlInputs.begin(), graph[id].controlInputs.end());
        for (const NodeId input : inputs) {
            if (input != noNode && counts[input] && !isDone[input]) {
                cycles.emplace(id, input);
            }
        }
        isDone[id] = true;
    }
    return cycles;
}

/// Where a graph computes nothing else, the end of its saver passes for a likely output.
bool belongsToSaver(const Endpoint& output) {
    const std::vector<std::string_view> parts = split(output.name, '/');
    return std::any_of(parts.begin(), parts.end() - 1,
                       [](std::string_view scope) { return scope == "save" || scope.starts_with("save_"); });
}

class OpChecker {
public:
    OpChecker(const Network& network, std::vector<Problem>& problems) : network_(network), problems_(problems) {
        for (const Asset& asset : network.metaGraph().assets) {
            assets_.emplace(parseTensorName(asset.tensorName).node, &asset);
        }
    }

    void checkAll(std::span<const NodeId> reached) {
        check(network_.graph(), reached, network_.facts(), {}, {});
        for (; !waiting_.empty(); waiting_.pop_front()) {
            const auto& [function, prefix, arguments] = waiting_.front();
            std::vector<NodeId> roots = nodesOf(function->results);
            roots.insert(roots.end(), function->controlResults.begin(), function->controlResults.end());
            std::erase(roots, noNode);
            std::vector<NodeId> nodes = dependencyOrder(function->body->nodes(), roots);
            std::erase_if(nodes, [count = function->argumentCount](NodeId id) { return id < count; });
            check(*function->body, nodes, inferShapes(*function->body, network_.library(), arguments), function->name,
                  prefix);
        }
    }

private:
    struct Call {
        const Function* function;
        /// Its first caller's name and a slash, as a run puts before the names of its nodes.
        std::string prefix;
        std::vector<GivenFact> arguments;
    };

    void check(const Graph& graph, std::span<const NodeId> nodes, const std::vector<NodeFacts>& facts,
               const std::string& function, const std::string& prefix) {
        const std::unordered_map<NodeId, NodeId> cycles = cyclesAmong(graph, nodes);
        for (const NodeId id : nodes) {
            const Node& node = graph[id];
            const auto report = [&](const std::string& message) {
                if (!message.empty()) {
                    const std::string place = function.empty() ? "" : fmt::format("in function '{}', ", function);
                    problems_.push_back({prefix + node.name, place + message, id, function});
                }
            };
            const std::string malformed = followCalls(node, prefix, facts);
            report(facts[id].problem.empty() ? malformed : facts[id].problem);
            if (const auto cycle = cycles.find(id); cycle != cycles.end()) {
                report(fmt::format("it is in a cycle: its input '{}' depends on it", graph[cycle->second].name));
            }
            report(whyNotRun(node));
            report(fileAccessOf(graph, node));
        }
    }

    /// Gives why a function cannot be read; else nothing.
    std::string followCalls(const Node& caller, const std::string& prefix, const std::vector<NodeFacts>& facts) {
        for (const std::string& name : calledFunctions(caller, network_.library())) {
            if (!seen_.insert(name).second) {
                continue;
            }
            const auto function = attempt([&] { return &network_.library().get(name); });
            if (!function) {
                return function.error().message;
            }
            const std::string_view outer = prefix.size() <= longestPrefix ? prefix : std::string_view();
            waiting_.push_back(
                {*function, fmt::format("{}{}/", outer, caller.name), argumentsOf(caller, **function, facts)});
        }
        return {};
    }

    /// A loop's first iteration has its inputs' shapes. A branch may be meant for others, so it is given none.
    static std::vector<GivenFact> argumentsOf(const Node& caller, const Function& function,
                                              const std::vector<NodeFacts>& facts) {
        std::vector<GivenFact> arguments;
        if (!isOneOf(caller, {"While", "StatelessWhile"}) || std::ssize(caller.inputs) != function.argumentCount) {
            return arguments;
        }
        for (NodeId id = 0; id < function.argumentCount; ++id) {
            const Output input = caller.inputs[id];
            if (input.node != noNode && input.index < std::ssize(facts[input.node].outputs)) {
                const Fact& fact = facts[input.node].outputs[input.index];
                arguments.push_back({{id, 0}, {.dtype = fact.dtype, .shape = fact.shape, .content = fact.content}});
            }
        }
        return arguments;
    }

    std::string whyNotRun(const Node& node) const {
        if (hasEffect(node, Effect::Unsafe)) {
            return fmt::format("in TensorFlow, {} would touch files, run code or use the network; it never runs here",
                               node.opName);
        }
        const std::string reason = whyNotRunnable(node, network_.library());
        return reason.empty() ? "" : fmt::format("it cannot be run: {} {}", node.opName, reason);
    }

    /// Of the ops that we do run, but keep from any file that is not the model's own.
    std::string fileAccessOf(const Graph& graph, const Node& node) const {
        const auto* stream = node.opName == "PrintV2" ? attributeIf<std::string>(node, "output_stream") : nullptr;
        if (stream != nullptr && stream->starts_with("file://")) {
            return fmt::format("in TensorFlow, PrintV2 would write to {}", *stream);
        }
        if (isOneOf(node, {"CreateSummaryFileWriter", "CreateSummaryDbWriter"})) {
            return fmt::format("in TensorFlow, {} would write log files", node.opName);
        }
        const bool readsVocabulary = node.opName.starts_with("InitializeTableFromTextFile");
        if (!readsVocabulary && node.opName != "ReadFile") {
            return {};
        }
        const NodeId origin = originOfInput(graph, node, readsVocabulary ? 1 : 0).node;
        if (origin == noNode) {
            return {};
        }
        if (const auto asset = assets_.find(graph[origin].name); asset != assets_.end()) {
            return isFile(asset->second->path) ? "" : fmt::format("its file {} is missing", asset->second->path);
        }
        // TF2 keeps an asset's path in a variable.
        const bool mayBeAsset = !assets_.empty() && isOneOf(graph[origin], {"ReadVariableOp", "_Arg"});
        return mayBeAsset ? ""
                          : fmt::format("in TensorFlow, {} would read any file that '{}' names", node.opName,
                                        graph[origin].name);
    }

    const Network& network_;
    std::vector<Problem>& problems_;
    std::unordered_map<std::string_view, const Asset*> assets_;
    std::unordered_set<std::string> seen_;
    std::deque<Call> waiting_;
};

}  // namespace

std::vector<NodeId> reachedNodes(const Network& network) {
    const Graph& graph = network.graph();
    std::vector<NodeId> initOps;
    for (const std::string& name : network.metaGraph().initOps) {
        initOps.push_back(graph.find(parseTensorName(name).node));
    }
    std::erase(initOps, noNode);
    std::vector<NodeId> nodes = dependencyOrder(graph.nodes(), initOps);
    for (EntryPoint entry : network.entryPoints()) {
        if (entry.key.empty()) {
            std::erase_if(entry.outputs, belongsToSaver);
        }
        const std::vector<NodeId> inputs = nodesOf(tensorsOf(entry.inputs));
        const std::unordered_set<NodeId> fed(inputs.begin(), inputs.end());
        std::ranges::copy_if(pathOf(network, entry), std::back_inserter(nodes),
                             [&](NodeId id) { return !fed.contains(id); });
    }
    if (network.metaGraph().signatures.empty()) {
        // A cycle may have swallowed the output, and an op without outputs does not look like one.
        std::vector<NodeId> roots = allNodes(graph);
        if (!network.entryPoints().front().outputs.empty()) {
            const std::unordered_map<NodeId, NodeId> cycles = cyclesAmong(graph, roots);
            std::erase_if(roots, [&](NodeId id) { return !cycles.contains(id); });
        }
        std::ranges::copy(dependencyOrder(graph.nodes(), roots), std::back_inserter(nodes));
    }
    std::ranges::sort(nodes);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    return nodes;
}

std::vector<Problem> findOpProblems(const Network& network, std::span<const NodeId> reached) {
    std::vector<Problem> problems;
    const auto expect = [&](const std::string& tensorName, const std::string& owner) {
        if (!network.graph().findTensor(tensorName)) {
            problems.push_back({tensorName, fmt::format("{} names it, but it is not in the graph", owner)});
        }
    };
    for (const Signature& signature : network.metaGraph().signatures) {
        for (const auto* tensors : {&signature.inputs, &signature.outputs}) {
            for (const SignatureTensor& tensor : *tensors) {
                expect(tensor.tensorName, fmt::format("'{}' of signature '{}'", tensor.name, signature.key));
            }
        }
    }
    for (const std::string& name : network.metaGraph().initOps) {
        expect(name, "the list of init ops");
    }
    OpChecker(network, problems).checkAll(reached);
    return problems;
}

}  // namespace tensorscope
