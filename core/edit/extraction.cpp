#include "core/edit/extraction.h"

#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/edit/handle_rewriting.h"
#include "core/edit/loaded_state.h"
#include "core/edit/renaming.h"
#include "core/graph/routing.h"
#include "core/graph/state.h"
#include "core/model/tracing.h"
#include "core/runtime/engine.h"

#include <set>

namespace tensorscope {
namespace {

class Extractor {
public:
    Extractor(const Network& network, const Extraction& extraction)
        : network_(network), extraction_(extraction), nodes_(network.graph()), rewriter_(network.library()) {}

    ExtractedGraph run(Progress& progress) {
        std::ranges::for_each(extraction_.entry.inputs, [&](const Endpoint& input) { addInput(input); });
        std::ranges::for_each(extraction_.entry.outputs, [&](const Endpoint& output) { addOutput(output); });
        for (Node& node : nodes_.all()) {
            for (Output& input : node.inputs) {
                input = cuts_.contains(input) ? cuts_.at(input) : input;
            }
        }
        std::ranges::for_each(needed(), [&](NodeId id) { repair(id); });
        if (extraction_.freezes) {
            dropUntakenUpdates();
        }

        std::vector<NodeId> own = needed();
        std::erase_if(own, [&](NodeId id) { return id >= network_.graph().size(); });
        const LoadedState state = loadState(network_, own, extraction_.initializes, progress);
        progress.begin(extraction_.freezes ? "Freezing" : "Extracting");
        embedAssets();
        embedTables(state);
        if (extraction_.freezes) {
            freezeVariables(state);
        }
        const Graph graph(finishedNodes());
        progress.check();
        const std::string& key = extraction_.entry.key;
        return {deriveGraph(*network_.model(), network_.metaGraph(), graph, rewriter_.variants(),
                            extraction_.freezes ? nullptr : checkpointOf(state)),
                {key.empty() ? "serving_default" : key, "tensorflow/serving/predict", described(inputs_),
                 described(outputs_)}};
    }

private:
    /// Each endpoint with the tensor that stands for it in the new graph.
    using Ends = std::vector<std::pair<const Endpoint*, Output>>;

    std::vector<NodeId> needed() { return dependencyOrder(nodes_.all(), roots_); }

    DType dtypeOf(Output tensor) const {
        const Facts& outputs = network_.facts()[tensor.node].outputs;
        return tensor.index < std::ssize(outputs) ? outputs[tensor.index].dtype : DType::Invalid;
    }

    DType dtypeOf(const Endpoint& endpoint) const {
        require(endpoint.tensor.node != noNode, "'{}' names a tensor that is not in the graph", endpoint.name);
        const DType inferred = dtypeOf(endpoint.tensor);
        require(inferred != DType::Invalid || endpoint.dtype != DType::Invalid, "the dtype of '{}' is not known",
                endpoint.name);
        return inferred != DType::Invalid ? inferred : endpoint.dtype;
    }

    void claim(NodeId id, const std::string& name) {
        claims_.emplace_back(id, validNodeName(name));
        roots_.push_back(id);
    }

    void addInput(const Endpoint& input) {
        const DType dtype = dtypeOf(input);
        if (cuts_.contains(input.tensor)) {
            return;
        }
        const bool isReady = isPlaceholder(nodes_[input.tensor.node]);
        const NodeId id = isReady ? input.tensor.node
                                  : nodes_.add("input", "Placeholder", {}, {{"dtype", dtype}, {"shape", input.shape}});
        cuts_[input.tensor] = {id, 0};
        inputs_.push_back({&input, {id, 0}});
        claim(id, input.name);
    }

    void addOutput(const Endpoint& output) {
        const DType dtype = dtypeOf(output);
        if (parseTensorName(output.name).node != nodes_[output.tensor.node].name || cuts_.contains(output.tensor) ||
            (output.tensor.index > 0 && output.name != network_.graph().tensorName(output.tensor))) {
            claim(nodes_.add("output", "Identity", {output.tensor}, {{"T", dtype}}), output.name);
            outputs_.push_back({&output, {roots_.back(), 0}});
        } else {
            claim(output.tensor.node, nodes_[output.tensor.node].name);
            outputs_.emplace_back(&output, output.tensor);
        }
    }

    std::vector<SignatureTensor> described(const Ends& ends) {
        std::vector<SignatureTensor> tensors;
        for (const auto& [endpoint, tensor] : ends) {
            tensors.push_back({endpoint->name, fmt::format("{}:{}", nodes_[tensor.node].name, tensor.index),
                               dtypeOf(*endpoint), endpoint->shape});
        }
        return tensors;
    }

    /// Inlining leaves forms that only our own engine takes.
    void repair(NodeId id) {
        Node& node = nodes_[id];
        if (!node.missingInputs.empty()) {
            fail("{} needs '{}', which is not in the graph", node.subject(), node.missingInputs.front());
        }
        node.device.clear();
        if (node.attributes.find("_inlined") != nullptr) {
            std::vector<DType> dtypes;
            for (int i = 0; i < std::ssize(node.inputs); ++i) {
                dtypes.push_back(node.types("T")[i] != DType::Invalid ? node.types("T")[i] : dtypeOf({id, i}));
            }
            dtypes.empty() ? nodes_.become(id, "NoOp", {}, {})
                           : nodes_.become(id, "IdentityN", node.inputs, {{"T", dtypes}});
        }
        node.attributes = without(node.attributes, {"_class"});
    }

    /// The value of a Switch's predicate, if no input decides it.
    std::optional<bool> fixedChoice(const Node& node, const std::vector<bool>& isFed) const {
        const Output predicate = node.inputs.at(1);
        if (predicate.node >= network_.graph().size() || isFed[predicate.node]) {
            return std::nullopt;
        }
        const Facts& facts = network_.facts()[predicate.node].outputs;
        const Tensor value = predicate.index < std::ssize(facts) ? facts[predicate.index].value : Tensor();
        return value.dtype() == DType::Bool && value.count() == 1 ? std::optional(value.only<bool>()) : std::nullopt;
    }

    /// Batch norm updates its averages in a branch that a constant may rule out. What never runs need only pass
    /// a value on.
    void dropUntakenUpdates() {
        const std::vector<bool> inLoop = insideLoops(network_.graph());
        std::vector<bool> isFed(nodes_.all().size());
        std::vector<bool> isDead(nodes_.all().size());
        std::set<Output> untaken;
        const auto isDeadInput = [&](Output input) { return isDead[input.node] || untaken.contains(input); };
        for (const NodeId id : needed()) {
            const Node& node = nodes_[id];
            isFed[id] = isPlaceholder(node) ||
                        std::ranges::any_of(node.inputs, [&](Output input) -> bool { return isFed[input.node]; });
            isDead[id] = routingOf(node) == Routing::Merge
                             ? std::ranges::all_of(node.inputs, isDeadInput)
                             : std::ranges::any_of(node.inputs, isDeadInput) ||
                                   std::ranges::any_of(node.controlInputs, [&](NodeId c) -> bool { return isDead[c]; });
            if (routingOf(node) == Routing::Switch && node.inputs.size() == 2 && !inLoop[id]) {
                if (const std::optional<bool> choice = fixedChoice(node, isFed)) {
                    untaken.insert({id, *choice ? 0 : 1});
                }
            } else if (isDead[id] && isOneOf(node, {"Assign", "AssignAdd", "AssignSub"})) {
                nodes_.become(id, "Add", node.inputs, {{"T", node.type("T")}});
            } else if (isDead[id] &&
                       isOneOf(node, {"AssignVariableOp", "AssignAddVariableOp", "AssignSubVariableOp"})) {
                nodes_.become(id, "Identity", {node.inputs.at(1)}, {{"T", node.type("dtype")}});
            }
        }
    }

    void embedAssets() {
        for (const Asset& asset : network_.metaGraph().assets) {
            if (const auto tensor = network_.graph().findTensor(asset.tensorName)) {
                nodes_.becomeConstant(tensor->node, sourceOf(Tensor::scalar(asset.path)));
            }
        }
    }

    /// An op that fills the table, and does no harm when it runs again.
    NodeId addFill(NodeId id, const LoadedState::Table& contents) {
        const Node table = nodes_[id];
        const bool isMutable = table.opName.starts_with("Mutable");
        const NodeId keys = nodes_.addConstant(table.name + "/keys", contents.keys);
        const NodeId values = nodes_.addConstant(table.name + "/values", contents.values);
        const std::string op =
            fmt::format("LookupTable{}{}", isMutable ? "Insert" : "Import", isResourceTable(table) ? "V2" : "");
        return nodes_.add(table.name + "/fill", op, {{id, 0}, {keys, 0}, {values, 0}},
                          {{"Tin", contents.keys.dtype()}, {"Tout", contents.values.dtype()}});
    }

    /// Whatever uses a table waits until it is filled.
    void embedTables(const LoadedState& state) {
        std::map<NodeId, NodeId> fills;
        for (const auto& [id, contents] : state.tables) {
            if (contents.keys.count() > 0) {
                fills[id] = addFill(id, contents);
            }
        }
        for (const NodeId id : needed()) {
            Node& user = nodes_[id];
            for (const Output input : user.inputs) {
                if (const auto fill = fills.find(input.node);
                    fill != fills.end() && std::ranges::count(user.controlInputs, fill->second) == 0) {
                    user.controlInputs.push_back(fill->second);
                }
            }
        }
    }

    /// Asking whether a variable has a value needs none.
    void answerForUnsetVariables(const LoadedState& state) {
        for (const NodeId id : needed()) {
            if (const Node& node = nodes_[id]; asksIfInitialized(node) && node.inputs.size() == 1 &&
                                               isVariable(nodes_[node.inputs[0].node]) &&
                                               !state.variables.contains(node.inputs[0].node)) {
                nodes_.becomeConstant(id, sourceOf(Tensor::scalar(false)));
            }
        }
    }

    void freezeVariables(const LoadedState& state) {
        answerForUnsetVariables(state);
        const std::vector<NodeId> order = needed();
        FrozenValues frozen;
        for (const NodeId id : order) {
            if (const Node& node = nodes_[id]; isVariable(node)) {
                require(state.variables.contains(id),
                        "variable '{}' has no value to freeze: no checkpoint holds it; --init takes its initializer's",
                        resourceKey(node));
                frozen[{id, 0}] = {resourceKey(node), node.type("dtype")};
                nodes_.becomeConstant(id, state.variables.at(id));
            }
        }
        rewriter_.rewrite(nodes_, order, frozen);
    }

    TensorStorePointer checkpointOf(const LoadedState& state) {
        std::map<std::string, TensorSourcePointer> values;
        for (const auto& [id, value] : state.variables) {
            values.emplace(resourceKey(nodes_[id]), value);
        }
        std::vector<StoredTensor> tensors;
        for (const auto& [name, value] : values) {
            tensors.push_back({name, value});
        }
        const Model& model = *network_.model();
        const std::string& path = model.stored ? model.stored->path() : model.path;
        return tensors.empty() ? nullptr : std::make_shared<TensorStore>(path, std::move(tensors));
    }

    /// Inputs and outputs get their names, and any other node that had one of those gives way.
    void giveNames(std::span<const NodeId> order) {
        std::map<NodeId, std::string> given;
        NameSet taken;
        for (const auto& [id, name] : claims_) {
            if (!given.contains(id)) {
                nodes_.freshName(name);
                given[id] = taken.insert(name).second ? name : nodes_.freshName(name);
            }
        }
        for (const NodeId id : order) {
            if (std::string& name = nodes_[id].name; given.contains(id)) {
                name = given[id];
            } else if (taken.contains(name)) {
                name = nodes_.freshName(name);
            }
        }
    }

    std::vector<Node> finishedNodes() {
        const std::vector<NodeId> order = needed();
        giveNames(order);
        std::vector<NodeId> newIds(nodes_.all().size());
        for (NodeId position = 0; position < std::ssize(order); ++position) {
            newIds[order[position]] = position;
        }
        std::vector<Node> finished;
        for (const NodeId id : order) {
            Node& node = finished.emplace_back(nodes_[id]);
            for (Output& input : node.inputs) {
                input.node = newIds[input.node];
            }
            for (NodeId& control : node.controlInputs) {
                control = newIds[control];
            }
        }
        return finished;
    }

    const Network& network_;
    const Extraction& extraction_;
    NodeList nodes_;
    HandleRewriter rewriter_;
    /// From each input's tensor to its placeholder.
    std::map<Output, Output> cuts_;
    Ends inputs_;
    Ends outputs_;
    std::vector<NodeId> roots_;
    std::vector<std::pair<NodeId, std::string>> claims_;
};

/// A signature's name, else the tensor's full one.
Endpoint endpointNamed(const Network& network, const std::string& name, std::span<const Endpoint> known) {
    const Output tensor = network.findTensor(name, known);
    if (const auto named = std::ranges::find(known, name, &Endpoint::name); named != known.end()) {
        return *named;
    }
    Endpoint endpoint = network.asInput(tensor);
    endpoint.name = network.graph().tensorName(tensor);
    return endpoint;
}

}  // namespace

EntryPoint chooseEndpoints(const Network& network, std::string_view signature, std::span<const std::string> inputs,
                           std::span<const std::string> outputs) {
    const EntryPoint& known =
        signature.empty() && !outputs.empty() ? network.entryPoints().front() : network.entryPoint(signature);
    if (inputs.empty() && outputs.empty()) {
        return known;
    }
    EntryPoint entry{known.key, {}, outputs.empty() ? known.outputs : std::vector<Endpoint>()};
    for (const std::string& name : outputs) {
        entry.outputs.push_back(endpointNamed(network, name, known.outputs));
    }
    for (const std::string& name : inputs) {
        entry.inputs.push_back(endpointNamed(network, name, known.inputs));
    }

    // Of the other inputs, only those that are still needed stay.
    std::vector<Endpoint> others = known.inputs;
    std::ranges::copy(network.inputsOf(tensorsOf(entry.outputs)), std::back_inserter(others));
    std::vector<Output> cuts = tensorsOf(entry.inputs);
    std::ranges::copy(tensorsOf(others), std::back_inserter(cuts));
    const std::vector<Output> results = tensorsOf(entry.outputs);
    std::set<Output> used(results.begin(), results.end());
    for (const NodeId id : dependencyOrder(network.graph().nodes(), nodesOf(results), cuts)) {
        used.insert(network.graph()[id].inputs.begin(), network.graph()[id].inputs.end());
    }
    std::ranges::copy_if(others, std::back_inserter(entry.inputs),
                         [&](const Endpoint& input) { return used.erase(input.tensor) > 0; });
    return entry;
}

ExtractedGraph extract(const Network& network, const Extraction& extraction, Progress& progress) {
    require(!extraction.entry.outputs.empty(), "{} has no outputs to keep, so name some", network.model()->path);
    return Extractor(network, extraction).run(progress);
}

}  // namespace tensorscope
