#include "core/model/input_search.h"

#include "core/base/result.h"
#include "core/graph/inlining.h"
#include "core/model/tracing.h"
#include "core/ops/builtin_ops.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace tensorscope {
namespace {

/// Functions may call themselves, or each other many times over.
constexpr int deepestCall = 16;
constexpr int mostCalls = 1000;

/// Looks for a tensor in the functions that a run calls, under the names that it has there.
class InnerSearch {
public:
    InnerSearch(const FunctionLibrary& library, std::string_view name)
        : library_(library), wanted_(parseTensorName(name)), ending_(fmt::format("/{}", wanted_.node)) {}

    void searchCallees(const Node& caller, const std::string& name, int depth = 0) {
        for (const std::string& callee : calledFunctions(caller, library_)) {
            const auto function = attempt([&] { return &library_.get(callee); });
            if (!function || depth == deepestCall || ++calls_ > mostCalls) {
                continue;
            }
            const GraphPointer body = inlineCalls((*function)->body, library_, builtinOps());
            for (const Node& node : body->nodes().subspan((*function)->argumentCount)) {
                const std::string inner = name + "/" + node.name;
                consider(node, inner);
                searchCallees(node, inner, depth + 1);
            }
        }
    }

    /// Nothing if there is none.
    std::optional<Endpoint> only() const {
        if (found_.empty()) {
            return std::nullopt;
        }
        const auto& [name, dtype] = *found_.begin();
        require(found_.size() == 1, "'{}' is the ending of {} names, such as '{}'; give more of the one that you mean",
                wanted_.node, found_.size(), name);
        return Endpoint{wanted_.index == 0 ? name : fmt::format("{}:{}", name, wanted_.index), {}, dtype};
    }

private:
    void consider(const Node& node, const std::string& name) {
        if (name != wanted_.node && !name.ends_with(ending_)) {
            return;
        }
        if (const std::vector<Port> outputs = knownOutputs(node); wanted_.index < std::ssize(outputs)) {
            found_.emplace(name, outputs[wanted_.index].dtype);
        }
    }

    const FunctionLibrary& library_;
    TensorName wanted_;
    std::string ending_;
    int calls_ = 0;
    std::map<std::string, DType> found_;
};

std::optional<Endpoint> findInnerTensor(const Network& network, std::string_view name, const EntryPoint& entry) {
    const Graph& graph = network.graph();
    InnerSearch search(network.library(), name);
    for (const NodeId id :
         entry.outputs.empty() ? allNodes(graph) : dependencyOrder(graph.nodes(), nodesOf(tensorsOf(entry.outputs)))) {
        search.searchCallees(graph[id], graph[id].name);
    }
    return search.only();
}

}  // namespace

Endpoint findInput(const Network& network, std::string_view name, const EntryPoint& entry) {
    if (const auto named = std::ranges::find(entry.inputs, name, &Endpoint::name); named != entry.inputs.end()) {
        return *named;
    }
    std::vector<Endpoint> endpoints = entry.inputs;
    endpoints.insert(endpoints.end(), entry.outputs.begin(), entry.outputs.end());
    try {
        return network.asInput(network.findTensor(name, endpoints));
    } catch (const Error&) {
        if (const std::optional<Endpoint> inner = findInnerTensor(network, name, entry)) {
            return *inner;
        }
        throw;
    }
}

std::vector<Input> inputsFrom(std::span<const StoredTensor> tensors, const Network& network, const EntryPoint& entry) {
    // Spares each tensor a search of the endpoints. An output's name is null here: it only hides a node's.
    std::unordered_map<std::string_view, const Endpoint*> byName;
    for (const Endpoint& input : entry.inputs) {
        byName.emplace(input.name, &input);
    }
    for (const Endpoint& output : entry.outputs) {
        byName.emplace(output.name, nullptr);
    }
    const auto inputNamed = [&](const std::string& name) {
        if (const auto known = byName.find(name); known != byName.end()) {
            return known->second != nullptr ? *known->second : findInput(network, name, entry);
        }
        const bool isFullName = network.graph().find(parseTensorName(name).node) != noNode;
        return isFullName ? findInput(network, name, {}) : findInput(network, name, entry);
    };
    std::vector<Input> inputs;
    for (const StoredTensor& stored : tensors) {
        const Result<Endpoint> named = attempt([&] { return inputNamed(stored.name); });
        if (!named && (tensors.size() > 1 || entry.inputs.size() != 1)) {
            fail("{}", named.error().message);
        }
        inputs.push_back({named ? *named : entry.inputs.front(), stored.source->read()});
    }
    return inputs;
}

NodeId nodeAround(const Graph& graph, std::string_view tensor) {
    std::string_view name = parseTensorName(tensor).node;
    while (graph.find(name) == noNode && name.find('/') != std::string_view::npos) {
        name = name.substr(0, name.rfind('/'));
    }
    return graph.find(name);
}

}  // namespace tensorscope
