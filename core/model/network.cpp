#include "core/model/network.h"

#include "core/base/error.h"
#include "core/base/lazy.h"
#include "core/base/text.h"
#include "core/graph/inlining.h"
#include "core/model/likely_outputs.h"
#include "core/model/restoring.h"
#include "core/model/tracing.h"
#include "core/model/variable_search.h"
#include "core/ops/builtin_ops.h"

#include <algorithm>
#include <set>

namespace tensorscope {
namespace {

constexpr std::string_view defaultSignature = "serving_default";

const MetaGraph* taggedExactly(const Model& model, std::span<const std::string> tags) {
    const std::set<std::string> wanted(tags.begin(), tags.end());
    const auto found = std::ranges::find_if(model.metaGraphs, [&](const MetaGraph& metaGraph) {
        return std::set(metaGraph.tags.begin(), metaGraph.tags.end()) == wanted;
    });
    return found == model.metaGraphs.end() ? nullptr : &*found;
}

const MetaGraph* servingGraph(const Model& model) {
    return taggedExactly(model, std::array{std::string("serve")});
}

const MetaGraph& chooseMetaGraph(const Model& model, std::span<const std::string> tags) {
    requireGraph(model);
    if (tags.empty() && model.metaGraphs.size() == 1) {
        return model.metaGraphs.front();
    }
    if (const MetaGraph* found = tags.empty() ? servingGraph(model) : taggedExactly(model, tags)) {
        return *found;
    }
    std::vector<std::string> sets;
    for (const MetaGraph& metaGraph : model.metaGraphs) {
        sets.push_back(fmt::format("'{}'", fmt::join(metaGraph.tags, ",")));
    }
    fail("{} has no graph with the tags '{}'; its tag sets are {}", model.path,
         tags.empty() ? "serve" : fmt::to_string(fmt::join(tags, ",")), fmt::to_string(fmt::join(sets, ", ")));
}

/// The last parts of `name`, as many as `like` has.
std::string endingLike(std::string_view name, std::string_view like) {
    const std::vector<std::string_view> parts = split(name, '/');
    const std::size_t count = std::min(parts.size(), split(like, '/').size());
    return fmt::to_string(fmt::join(std::span(parts).last(count), "/"));
}

std::vector<std::string_view> namesEndingIn(const Graph& graph, std::span<const NodeId> nodes,
                                            std::string_view ending) {
    const std::string suffix = "/" + std::string(ending);
    std::vector<std::string_view> names;
    for (const NodeId id : nodes) {
        if (graph[id].name.ends_with(suffix)) {
            names.push_back(graph[id].name);
        }
    }
    return names;
}

NodeId nodeEndingIn(const Graph& graph, std::string_view ending, std::span<const Endpoint> endpoints) {
    // Each signature has its own inlined copy of a layer, so the endpoints' own nodes come first.
    std::vector<std::string_view> matches =
        namesEndingIn(graph, dependencyOrder(graph.nodes(), nodesOf(tensorsOf(endpoints))), ending);
    if (matches.empty()) {
        matches = namesEndingIn(graph, allNodes(graph), ending);
    }
    if (matches.size() == 1) {
        return graph.find(matches.front());
    }
    constexpr std::size_t mostListed = 4;
    require(matches.empty(), "'{}' is the ending of {} names, such as '{}'; give more of the one that you mean", ending,
            matches.size(),
            fmt::to_string(fmt::join(std::span(matches).first(std::min(matches.size(), mostListed)), "', '")));

    std::set<std::string> names;
    for (const Endpoint& endpoint : endpoints) {
        names.insert(endpoint.name);
    }
    for (const Node& node : graph.nodes()) {
        names.insert(endingLike(node.name, ending));
    }
    const std::string hint = didYouMean(ending, std::vector(names.begin(), names.end()));
    fail("the graph has nothing named '{}'{}{}", ending, hint.empty() ? "" : ".", hint);
}

const Endpoint* findEndpoint(std::string_view name, std::span<const Endpoint> endpoints) {
    const auto found = std::ranges::find(endpoints, name, &Endpoint::name);
    if (found == endpoints.end()) {
        return nullptr;
    }
    require(found->tensor.node != noNode, "the signature's '{}' names a tensor that is not in the graph", name);
    return &*found;
}

Endpoint endpointOf(const Graph& graph, const SignatureTensor& entry) {
    return {entry.name, graph.findTensor(entry.tensorName).value_or(Output{}), entry.dtype, entry.shape};
}

EntryPoint entryPointOf(const Network& network, const Signature& signature) {
    const Graph& graph = network.graph();
    EntryPoint entry{signature.key, {}, {}};
    for (const SignatureTensor& tensor : signature.inputs) {
        Endpoint& input = entry.inputs.emplace_back(endpointOf(graph, tensor));
        if (input.tensor.node != noNode && isPlaceholder(graph[input.tensor.node])) {
            // The graph is what runs. Old signatures spell an unknown shape as they do a scalar's.
            const Endpoint declared = network.asInput(input.tensor);
            input.notedShape = input.shape.rank() > 0 ? input.shape : declared.notedShape;
            input.dtype = declared.dtype;
            input.shape = declared.shape;
            input.hasDefault = declared.hasDefault;
        }
    }
    for (const SignatureTensor& tensor : signature.outputs) {
        entry.outputs.push_back(endpointOf(graph, tensor));
    }
    return entry;
}

Endpoint inferredEndpoint(const Network& network, Output tensor) {
    const Facts& outputs = network.facts()[tensor.node].outputs;
    const Fact fact = tensor.index < std::ssize(outputs) ? outputs[tensor.index] : Fact{};
    return {network.graph().tensorName(tensor), tensor, fact.dtype, fact.shape};
}

EntryPoint likelyEntryPoint(const Network& network) {
    const std::vector<Output> outputs = likelyOutputs(*network.metaGraph().graph);
    EntryPoint entry{"", network.inputsOf(outputs), {}};
    for (const Output output : outputs) {
        entry.outputs.push_back({network.graph().tensorName(output), output});
    }
    return entry;
}

struct Resources {
    std::vector<Variable> variables;
    std::vector<TableRestore> tables;
};

Resources resourcesOf(const Network& network) {
    Resources found{findVariables(network.graph(), network.metaGraph()), {}};
    if (const TensorStorePointer& store = network.model()->stored) {
        found.tables = bindToStore(network.graph(), network.metaGraph(), *store, found.variables);
    }
    return found;
}

}  // namespace

struct Network::Derived {
    Lazy<std::vector<EntryPoint>> entryPoints;
    Lazy<EntryPoint> likelyEntryPoint;
    Lazy<Resources> resources;
    Lazy<std::vector<NodeFacts>> facts;
};

Network::Network(const Snapshot& model, std::span<const std::string> tags)
    : Network(model, chooseMetaGraph(*model, tags)) {}

Network::Network(Snapshot model, const MetaGraph& metaGraph)
    : model_(std::move(model)),
      metaGraph_(metaGraph),
      graph_(inlineCalls(metaGraph.graph, *metaGraph.library, builtinOps())),
      derived_(std::make_unique<Derived>()) {}

Network::~Network() = default;

const std::vector<EntryPoint>& Network::entryPoints() const {
    return derived_->entryPoints.get([&] {
        std::vector<EntryPoint> entries;
        for (const Signature& signature : metaGraph_.signatures) {
            entries.insert(signature.key == defaultSignature ? entries.begin() : entries.end(),
                           entryPointOf(*this, signature));
        }
        if (entries.empty()) {
            for (Endpoint& output : entries.emplace_back(entryPointToRun()).outputs) {
                output = inferredEndpoint(*this, output.tensor);
            }
        }
        return entries;
    });
}

const EntryPoint& Network::entryPoint(std::string_view key) const {
    require(key.empty() || !metaGraph_.signatures.empty(), "there is no signature '{}': {} has none", key,
            model_->path);
    const std::vector<EntryPoint>& entries = entryPoints();
    if (key.empty() && entries.size() == 1) {
        return entries.front();
    }
    const std::string_view wanted = key.empty() ? defaultSignature : key;
    std::vector<std::string_view> keys;
    for (const EntryPoint& entry : entries) {
        if (entry.key == wanted) {
            return entry;
        }
        keys.push_back(entry.key);
    }
    fail("there is no signature '{}'; choose one of '{}'", wanted, fmt::to_string(fmt::join(keys, "', '")));
}

const EntryPoint& Network::entryPointToRun(std::string_view key) const {
    if (!key.empty() || !metaGraph_.signatures.empty()) {
        return entryPoint(key);
    }
    return derived_->likelyEntryPoint.get([&] { return likelyEntryPoint(*this); });
}

NodeId Network::findNode(std::string_view name, std::span<const Endpoint> endpoints) const {
    if (const Endpoint* endpoint = findEndpoint(name, endpoints)) {
        return endpoint->tensor.node;
    }
    const std::string_view nodeName = parseTensorName(name).node;
    const NodeId exact = graph_->find(nodeName);
    return exact != noNode ? exact : nodeEndingIn(*graph_, nodeName, endpoints);
}

Output Network::findTensor(std::string_view name, std::span<const Endpoint> endpoints) const {
    if (const Endpoint* endpoint = findEndpoint(name, endpoints)) {
        return endpoint->tensor;
    }
    const Output tensor{findNode(name, endpoints), parseTensorName(name).index};
    if (const Node& node = graph()[tensor.node]; node.op != nullptr) {
        const auto count = withSubject(node.subject(), [&] { return std::ssize(node.outputPorts()); });
        require(count > 0, "{} has no output; it can only be a target", node.subject());
        require(tensor.index < count, "there is no tensor '{}': the outputs of {} end at :{}", name, node.subject(),
                count - 1);
    }
    return tensor;
}

Endpoint Network::asInput(Output tensor) const {
    const Node& node = graph()[tensor.node];
    if (!isPlaceholder(node)) {
        Endpoint input = inferredEndpoint(*this, tensor);
        input.replacesPipeline = hasEffect(node, Effect::InputPipeline);
        return input;
    }
    const auto* dtype = attributeIf<DType>(node, "dtype");
    const auto* shape = attributeIf<Shape>(node, "shape");
    const auto* noted = attributeIf<std::vector<Shape>>(node, "_output_shapes");
    return {.name = node.name,
            .tensor = tensor,
            .dtype = dtype != nullptr ? *dtype : DType::Invalid,
            .shape = shape != nullptr ? *shape : Shape::unknown(),
            .hasDefault = node.opName == "PlaceholderWithDefault",
            .notedShape = noted != nullptr && !noted->empty() ? noted->front() : Shape::unknown()};
}

std::vector<Endpoint> Network::inputsOf(std::span<const Output> tensors) const {
    std::set<Output> found;
    std::vector<bool> seen(graph_->size());
    std::vector<Output> waiting(tensors.begin(), tensors.end());
    constexpr int controlEdge = -1;
    while (!waiting.empty()) {
        const Output tensor = waiting.back();
        waiting.pop_back();
        if (tensor.node == noNode) {
            continue;
        }
        const Node& node = graph()[tensor.node];
        const bool isPipeline = hasEffect(node, Effect::InputPipeline);
        if (isPlaceholder(node)) {
            found.insert({tensor.node, 0});
        } else if (isPipeline && tensor.index != controlEdge) {
            found.insert(tensor);
        }
        if (!isPipeline && !seen[tensor.node]) {
            seen[tensor.node] = true;
            waiting.insert(waiting.end(), node.inputs.begin(), node.inputs.end());
            for (const NodeId control : node.controlInputs) {
                waiting.push_back({control, controlEdge});
            }
        }
    }
    std::vector<Endpoint> inputs;
    for (const Output tensor : found) {
        inputs.push_back(asInput(tensor));
    }
    return inputs;
}

const std::vector<Variable>& Network::variables() const {
    return derived_->resources.get([&] { return resourcesOf(*this); }).variables;
}

const std::vector<TableRestore>& Network::tableRestores() const {
    return derived_->resources.get([&] { return resourcesOf(*this); }).tables;
}

const std::vector<NodeFacts>& Network::facts() const {
    return derived_->facts.get([&] { return inferShapes(*graph_, library()); });
}

std::vector<NodeFacts> Network::factsGiven(std::span<const Endpoint> inputs) const {
    std::vector<GivenFact> given;
    for (const Endpoint& input : inputs) {
        if (input.tensor.node != noNode) {
            given.push_back({input.tensor, {input.dtype, input.shape}});
        }
    }
    return inferShapes(*graph_, library(), given);
}

void requireGraph(const Model& model) {
    require(!model.metaGraphs.empty(), "{} holds no graph: its format is {}{}", model.path, model.description,
            model.graphBeside.empty() ? "" : ", and its graph is in " + model.graphBeside);
}

const MetaGraph* defaultMetaGraph(const Model& model) {
    const MetaGraph* serving = servingGraph(model);
    return serving != nullptr || model.metaGraphs.empty() ? serving : &model.metaGraphs.front();
}

}  // namespace tensorscope
