#include "core/edit/handle_rewriting.h"

#include "core/base/error.h"
#include "core/graph/routing.h"
#include "core/model/tracing.h"

namespace tensorscope {
namespace {

using Positions = std::map<int, FrozenValue>;

void retypeList(Node& node, std::string_view attribute, const Positions& values) {
    const std::span<const DType> listed = node.types(attribute);
    std::vector<DType> dtypes(listed.begin(), listed.end());
    for (const auto& [position, value] : values) {
        require(position < std::ssize(dtypes), "{}: '{}' is too short", node.subject(), attribute);
        dtypes[position] = value.dtype;
    }
    node.attributes = node.attributes.with(std::string(attribute), dtypes);
}

/// A handle was a scalar.
void forgetOutputShapes(Node& node, const Positions& values) {
    if (const auto* listed = attributeIf<std::vector<Shape>>(node, "output_shapes")) {
        std::vector<Shape> shapes = *listed;
        for (int i = 0; i < std::ssize(shapes); ++i) {
            shapes[i] = values.contains(i) ? Shape::unknown() : shapes[i];
        }
        node.attributes = node.attributes.with("output_shapes", shapes);
    }
}

Positions rewriteRouting(NodeList& nodes, NodeId id, const Positions& inputs) {
    Node& node = nodes[id];
    if (node.opName == "IdentityN") {
        retypeList(node, "T", inputs);
        return inputs;
    }
    const Routing routing = routingOf(node);
    const FrozenValue& value = inputs.begin()->second;
    if (routing == Routing::LoopCond || (routing == Routing::Switch && !inputs.contains(0))) {
        return {};
    }
    nodes.become(id, node.opName.substr(node.opName.starts_with("Ref") ? 3 : 0), node.inputs,
                 node.attributes.with("T", value.dtype));
    return routing == Routing::Switch ? Positions{{0, value}, {1, value}} : Positions{{0, value}};
}

void rewriteGather(NodeList& nodes, NodeId id, DType dtype) {
    const Node node = nodes[id];
    const Index batchAxes = node.integer("batch_dims");
    require(batchAxes >= 0 && node.inputs.size() == 2, "{} cannot be frozen", node.subject());
    const NodeId axis = nodes.addConstant(node.name + "/axis", Tensor::scalar(static_cast<std::int32_t>(batchAxes)));
    // In a loop that is made of nodes, a constant needs an input to lie within it.
    if (nodes[node.inputs[0].node].opName != "_Arg" && nodes[node.inputs[0].node].opName != "Const") {
        nodes[axis].controlInputs = {node.inputs[0].node};
    }
    Attributes attributes{{"Tparams", dtype}, {"Tindices", node.type("Tindices")}, {"Taxis", DType::Int32}};
    nodes.become(id, "GatherV2", {node.inputs[0], node.inputs[1], {axis, 0}},
                 batchAxes > 0 ? attributes.with("batch_dims", batchAxes) : attributes);
}

/// Whether the node is one that reads a variable through its handle.
bool rewriteRead(NodeList& nodes, NodeId id, DType dtype) {
    Node& node = nodes[id];
    if (node.opName == "ReadVariableOp") {
        nodes.become(id, "Identity", node.inputs, {{"T", dtype}});
    } else if (node.opName == "ResourceGather") {
        rewriteGather(nodes, id, dtype);
    } else if (node.opName == "ResourceGatherNd") {
        nodes.become(id, "GatherNd", node.inputs, {{"Tparams", dtype}, {"Tindices", node.type("Tindices")}});
    } else if (node.opName == "VariableShape") {
        nodes.become(id, "Shape", node.inputs, {{"T", dtype}, {"out_type", node.type("out_type")}});
    } else if (asksIfInitialized(node)) {
        node.controlInputs.push_back(node.inputs[0].node);
        nodes.becomeConstant(id, sourceOf(Tensor::scalar(true)));
    } else if (node.opName == "DisableCopyOnRead") {
        nodes.become(id, "NoOp", {}, {});
    } else {
        return false;
    }
    return true;
}

/// Any op may take the value of a reference variable.
void requireTakesValues(const Node& node, const Positions& inputs) {
    const std::vector<Port> ports = node.op != nullptr ? node.inputPorts() : std::vector<Port>();
    for (const auto& [position, value] : inputs) {
        const bool takesHandle = position < std::ssize(ports)
                                     ? ports[position].argument->isRef || ports[position].dtype == DType::Resource
                                     : node.opName.find("Resource") != std::string::npos;
        require(!takesHandle, "the outputs need {}, which {} the variable '{}', so they cannot be frozen",
                node.subject(), hasEffect(node, Effect::WritesVariables) ? "writes" : "takes a handle to",
                value.variable);
    }
}

}  // namespace

bool asksIfInitialized(const Node& node) {
    return isOneOf(node, {"VarIsInitializedOp", "IsVariableInitialized"});
}

void HandleRewriter::rewrite(NodeList& nodes, std::span<const NodeId> order, FrozenValues& frozen) {
    for (const NodeId id : order) {
        Node& node = nodes[id];
        require(!isVariable(node), "{} declares a variable within a branch or loop, which cannot be frozen",
                node.subject());
        Positions inputs;
        for (int i = 0; i < std::ssize(node.inputs); ++i) {
            if (const auto found = frozen.find(node.inputs[i]); found != frozen.end()) {
                inputs.emplace(i, found->second);
            }
        }
        if (inputs.empty()) {
            continue;
        }
        Positions outputs;
        if (routingOf(node) != Routing::None) {
            outputs = rewriteRouting(nodes, id, inputs);
        } else if (!calledFunctions(node, library_).empty()) {
            outputs = rewriteCall(node, inputs);
        } else if (!rewriteRead(nodes, id, inputs.begin()->second.dtype)) {
            requireTakesValues(node, inputs);
            continue;
        }
        nodes[id].attributes = without(
            nodes[id].attributes, {"_output_shapes", "_read_only_resource_inputs", "_handle_dtypes", "_handle_shapes"});
        for (const auto& [index, value] : outputs) {
            frozen[{id, index}] = value;
        }
    }
}

HandleRewriter::Positions HandleRewriter::rewriteCall(Node& node, const Positions& inputs) {
    if (node.op == nullptr && library_.contains(node.opName)) {
        const Specialized& callee = specialize(node.opName, inputs);
        node.opName = callee.name;
        return callee.results;
    }
    const bool isLoop = isOneOf(node, {"While", "StatelessWhile"});
    const bool isBranch = isOneOf(node, {"If", "StatelessIf", "Case", "StatelessCase"});
    if (!isLoop && !isBranch && !isOneOf(node, {"PartitionedCall", "StatefulPartitionedCall"})) {
        requireTakesValues(node, inputs);
        return {};
    }
    Positions arguments;
    for (const auto& [position, value] : inputs) {
        if (!isBranch || position > 0) {
            arguments.emplace(position - static_cast<int>(isBranch), value);
        }
    }
    Positions results;
    const auto specialized = [&](const FunctionName& function) {
        const Specialized& callee = specialize(function.name, arguments);
        results.insert(callee.results.begin(), callee.results.end());
        return FunctionName{callee.name};
    };
    for (const Attributes original = node.attributes; const auto& [name, value] : original.all()) {
        if (const auto* function = std::get_if<FunctionName>(&value); function != nullptr && !name.starts_with('_')) {
            node.attributes = node.attributes.with(name, specialized(*function));
        } else if (const auto* functions = std::get_if<std::vector<FunctionName>>(&value)) {
            std::vector<FunctionName> branches;
            std::ranges::transform(*functions, std::back_inserter(branches), specialized);
            node.attributes = node.attributes.with(name, branches);
        }
    }
    retypeList(node, isLoop ? "T" : "Tin", arguments);
    retypeList(node, isLoop ? "T" : "Tout", results);
    forgetOutputShapes(node, results);
    return results;
}

const HandleRewriter::Specialized& HandleRewriter::specialize(const std::string& name, const Positions& arguments) {
    std::string key = name;
    for (const auto& [position, value] : arguments) {
        key += fmt::format(" {}:{}", position, value.dtype);
    }
    if (const auto known = specialized_.find(key); known != specialized_.end()) {
        return known->second;
    }
    constexpr int deepestNesting = 100;
    require(++depth_ <= deepestNesting, "function '{}' is recursive, and cannot be frozen", name);
    Function function = library_.get(name);
    NodeList nodes(*function.body);
    FrozenValues frozen;
    for (const auto& [position, value] : arguments) {
        require(position < function.argumentCount, "function '{}' is given too many arguments", name);
        nodes[position].attributes = {{"T", value.dtype}};
        frozen[{position, 0}] = value;
    }
    for (const Node& node : nodes.all()) {
        require(node.missingInputs.empty(), "function '{}': {} lacks an input", name, node.subject());
    }
    rewrite(nodes, dependencyOrder(nodes.all(), allNodes(*function.body)), frozen);
    --depth_;

    Specialized result{fmt::format("{}_frozen_{}", name, variants_.size()), {}};
    std::vector<DType> resultTypes(function.results.size());
    for (int i = 0; i < std::ssize(resultTypes); ++i) {
        if (const auto found = frozen.find(function.results[i]); found != frozen.end()) {
            resultTypes[i] = found->second.dtype;
            result.results.emplace(i, found->second);
        }
    }
    function.name = result.name;
    function.body = std::move(nodes).finish();
    variants_.push_back({name, std::move(function), std::move(resultTypes)});
    return specialized_[key] = std::move(result);
}

}  // namespace tensorscope
