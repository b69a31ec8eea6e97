#include "core/model/resource_setup.h"

#include "core/model/restoring.h"
#include "core/model/tracing.h"
#include "core/ops/builtin_ops.h"

#include <algorithm>

namespace tensorscope {
namespace {

using Keys = std::unordered_set<std::string>;

/// Names a variable or a table.
bool isResource(const Node& node) {
    if (node.op == nullptr || node.op->outputArguments.empty()) {
        return false;
    }
    const Argument& handle = node.op->outputArguments.front();
    return (handle.isRef || handle.dtype == DType::Resource) && node.findAttribute("shared_name") != nullptr;
}

Keys keysNamedBy(const Network& network, std::span<const NodeId> nodes) {
    Keys keys;
    const auto add = [&](const Node& node) {
        if (isResource(node)) {
            keys.insert(resourceKey(node));
        }
    };
    for (const NodeId id : nodes) {
        add(network.graph()[id]);
    }
    forEachCalledNode(network.graph(), nodes, network.library(), add);
    return keys;
}

Keys keysWrittenBy(const Network& network, NodeId id) {
    const Node& node = network.graph()[id];
    if (hasEffect(node, Effect::None) || hasEffect(node, Effect::ReadsVariables) || isResource(node)) {
        return {};
    }
    std::vector<NodeId> sources{id};
    for (int input = 0; input < std::ssize(node.inputs); ++input) {
        const NodeId origin = originOfInput(network.graph(), node, input).node;
        const bool onlyReads = input > 0 && isAssignment(node);
        if (origin != noNode && !onlyReads && isResource(network.graph()[origin])) {
            sources.push_back(origin);
        }
    }
    return keysNamedBy(network, sources);
}

bool fillsImmutableTable(const Graph& graph, const Node& node) {
    if (!node.opName.starts_with("InitializeTable") && !node.opName.starts_with("LookupTableImport")) {
        return false;
    }
    const NodeId table = originOfInput(graph, node, 0).node;
    return table != noNode && isOneOf(graph[table], {"HashTable", "HashTableV2"});
}

/// A bare graph names no init op, but its tables show their initializers.
std::vector<NodeId> initNodes(const Network& network) {
    const Graph& graph = network.graph();
    std::vector<NodeId> roots;
    for (const std::string& name : network.metaGraph().initOps) {
        roots.push_back(graph.find(parseTensorName(name).node));
    }
    std::erase(roots, noNode);
    if (!roots.empty()) {
        return dependencyOrder(graph.nodes(), roots);
    }
    std::vector<NodeId> nodes = allNodes(*network.metaGraph().graph);
    std::erase_if(nodes, [&](NodeId id) { return !fillsImmutableTable(graph, graph[id]); });
    return nodes;
}

/// In the model's graph the import waits for the rest of the restore op, so it runs in a graph of its own.
void restoreTable(const Network& network, const TableRestore& restore, State& state, Progress& progress) {
    const auto detached = [&](NodeId id, std::vector<Output> inputs) {
        Node node = network.graph()[id];
        node.inputs = std::move(inputs);
        node.controlInputs.clear();
        return node;
    };
    std::vector<Node> nodes;
    RunRequest request;
    std::vector<Output> operands;
    const auto feed = [&](const Tensor& value) {
        const Output tensor{static_cast<NodeId>(nodes.size()), 0};
        nodes.push_back({.name = fmt::format("stored:{}", tensor.node),
                         .opName = "Placeholder",
                         .op = builtinOps().find("Placeholder"),
                         .attributes = {{"dtype", value.dtype()}}});
        request.feeds.push_back({tensor, value});
        return tensor;
    };
    const Output keys = feed(restore.keys->read());
    const Output values = feed(restore.values->read());
    // A dense table takes its two reserved keys from constants.
    const Node& table = network.graph()[restore.table];
    for (int input = 0; input < std::ssize(table.inputs); ++input) {
        const NodeId origin = originOfInput(network.graph(), table, input).node;
        const TensorSourcePointer constant = origin != noNode ? constantOf(network.graph()[origin]) : nullptr;
        require(constant != nullptr, "{} cannot be restored, as its inputs are not constant", table.subject());
        operands.push_back(feed(constant->read()));
    }
    const auto handle = static_cast<NodeId>(nodes.size());
    nodes.push_back(detached(restore.table, operands));
    nodes.push_back(detached(restore.import, {{handle, 0}, keys, values}));
    request.targets = {handle + 1};
    Engine(std::make_shared<const Graph>(std::move(nodes)), network.metaGraph().library).run(request, state, progress);
}

}  // namespace

ResourceSetup::ResourceSetup(const Network& network) : network_(&network) {
    for (const NodeId id : initNodes(network)) {
        if (Keys keys = keysWrittenBy(network, id); !keys.empty()) {
            undoneWriters_.push_back({id, std::move(keys)});
        }
    }
    for (const TableRestore& table : network.tableRestores()) {
        undoneTables_.push_back(&table);
    }
}

void ResourceSetup::prepare(RunRequest& request, Engine& engine, State& state, Progress& progress) {
    feedAssets(request);
    if (undoneWriters_.empty() && undoneTables_.empty()) {
        return;
    }
    const Graph& graph = network_->graph();
    const std::vector<NodeId> needed = nodesNeededBy(graph, request);
    Keys keys = keysNamedBy(*network_, needed);
    RunRequest setup{.targets = writersOf(keys)};
    // What the request runs itself must not run twice.
    const std::unordered_set<NodeId> isNeeded(needed.begin(), needed.end());
    std::erase_if(setup.targets, [&](NodeId id) { return isNeeded.contains(id); });

    for (const TableRestore* table : std::vector(undoneTables_)) {
        if (keys.contains(resourceKey(graph[table->table]))) {
            restoreTable(*network_, *table, state, progress);
            std::erase(undoneTables_, table);
        }
    }
    if (!setup.targets.empty()) {
        feedAssets(setup);
        withSubject("the model's init op", [&] { engine.run(setup, state, progress); });
        markDone(nodesNeededBy(graph, setup));
    }
    markDone(needed);
}

std::vector<NodeId> ResourceSetup::writersOf(Keys& keys) const {
    std::vector<NodeId> writers;
    for (std::size_t known = 0; known != keys.size();) {
        known = keys.size();
        writers.clear();
        for (const Writer& writer : undoneWriters_) {
            if (std::ranges::any_of(writer.keys, [&](const std::string& key) { return keys.contains(key); })) {
                writers.push_back(writer.node);
            }
        }
        keys.merge(keysNamedBy(*network_, dependencyOrder(network_->graph().nodes(), writers)));
    }
    return writers;
}

void ResourceSetup::markDone(std::span<const NodeId> nodes) {
    const std::unordered_set<NodeId> done(nodes.begin(), nodes.end());
    std::erase_if(undoneWriters_, [&](const Writer& writer) { return done.contains(writer.node); });
}

void ResourceSetup::feedAssets(RunRequest& request) const {
    for (const Asset& asset : network_->metaGraph().assets) {
        const std::optional<Output> tensor = network_->graph().findTensor(asset.tensorName);
        if (tensor && std::ranges::find(request.feeds, *tensor, &Feed::tensor) == request.feeds.end()) {
            request.feeds.push_back({*tensor, Tensor::scalar(asset.path)});
        }
    }
}

std::vector<NodeId> nodesNeededBy(const Graph& graph, const RunRequest& request) {
    std::vector<Output> fed(request.feeds.size());
    std::ranges::transform(request.feeds, fed.begin(), &Feed::tensor);
    return nodesNeededFor(graph, request.fetches, fed, request.targets);
}

}  // namespace tensorscope
