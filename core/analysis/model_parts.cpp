#include "core/analysis/model_parts.h"

#include "core/base/parallel.h"
#include "core/formats/checkpoint/tensor_roles.h"
#include "core/model/tensor_rows.h"
#include "core/model/tracing.h"

#include <deque>
#include <set>

namespace tensorscope {
namespace {

/// Bounds the names in deeply nested functions.
constexpr std::size_t longestLabel = 1000;

template <class Range>
std::string listText(const Range& items) {
    return fmt::format("[{}]", fmt::join(items, ", "));
}

/// An underscore marks a note of TensorFlow's own, which changes no result.
bool isNote(std::string_view attribute) {
    return attribute.starts_with('_');
}

void describeValues(ModelPart& part, DType dtype, const Shape& shape, const TensorSourcePointer& values) {
    part.traits["dtype"] = nameOf(dtype);
    part.traits["shape"] = shape.text();
    part.values = values;
}

ModelPart partOf(const TensorRow& row) {
    ModelPart part{.name = row.name, .node = row.node};
    describeValues(part, row.dtype, row.shape, row.source);
    if (row.variable != nullptr) {
        part.aliases.push_back(row.variable->name);
    }
    if (row.stored != nullptr && !row.stored->objectPath.empty()) {
        part.aliases.push_back(row.stored->objectPath);
    }
    return part;
}

ModelPart partOf(const Signature& signature) {
    ModelPart part{"signature " + signature.key};
    for (const SignatureTensor& input : signature.inputs) {
        part.traits["input " + input.name] = fmt::format("{} {} {}", input.tensorName, input.dtype, input.shape);
    }
    for (const SignatureTensor& output : signature.outputs) {
        part.traits["output " + output.name] = fmt::format("{} {} {}", output.tensorName, output.dtype, output.shape);
    }
    return part;
}

void describeDefinition(ModelPart& part, const VariableDef& def) {
    const auto enumText = [](const std::optional<std::string>& name, int number) {
        return name.value_or(std::to_string(number));
    };
    part.traits.insert({{"initial_value_name", def.initialValueName},
                        {"initializer_name", def.initializerName},
                        {"snapshot_name", def.snapshotName},
                        {"is_resource", fmt::to_string(def.isResource)},
                        {"trainable", fmt::to_string(def.trainable)},
                        {"synchronization", enumText(synchronizationName(def.synchronization), def.synchronization)},
                        {"aggregation", enumText(aggregationName(def.aggregation), def.aggregation)}});
    if (const std::optional<SaveSliceInfo>& slice = def.saveSliceInfo) {
        part.traits["save_slice_info_def"] =
            fmt::format("{} at {} of {} {}", listText(slice->shape), listText(slice->offset), slice->fullName,
                        listText(slice->fullShape));
    }
}

/// One graph whose nodes become parts.
struct Scope {
    const Graph& graph;
    std::string prefix;
    /// From here on the nodes come from functions, where an identity is only packaging.
    NodeId firstInlined = 0;
    int argumentCount = 0;

    bool isPackaging(const Node& node) const {
        return &node - graph.nodes().data() >= firstInlined && isIdentity(node) && node.missingInputs.empty();
    }
    std::string nameOf(Output tensor) const {
        const Output origin = traceBack(graph, tensor, [&](const Node& node) { return isPackaging(node); });
        if (origin.node == noNode) {
            return "(missing)";
        }
        return origin.node < argumentCount ? fmt::format("argument {}", origin.node) : graph.tensorName(origin);
    }
    std::string namesOf(std::span<const Output> tensors) const {
        std::vector<std::string> names;
        for (const Output tensor : tensors) {
            names.push_back(nameOf(tensor));
        }
        return listText(names);
    }
};

class NodeLister {
public:
    NodeLister(const Network& network, std::vector<ModelPart>& parts) : network_(network), parts_(parts) {}

    void addAll() {
        addMainGraph();
        for (; !waiting_.empty(); waiting_.pop_front()) {
            addFunction(waiting_.front());
        }
        std::ranges::move(tensors_, std::back_inserter(parts_));
    }

private:
    void addMainGraph() {
        std::unordered_map<NodeId, std::size_t> listed;
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            listed.emplace(parts_[i].node, i);
        }
        const Scope scope{network_.graph(), "", network_.metaGraph().graph->size()};
        parts_.reserve(parts_.size() + scope.graph.size());
        for (NodeId id = 0; id < scope.graph.size(); ++id) {
            const Node& node = scope.graph[id];
            if (const auto row = listed.find(id); row != listed.end()) {
                parts_[row->second].aliases.push_back(node.name);
                describeNode(parts_[row->second], scope, node);
            } else if (!scope.isPackaging(node)) {
                describeNode(parts_.emplace_back(ModelPart{.name = node.name, .node = id}), scope, node);
            }
        }
    }

    void addFunction(const std::string& name) {
        const Function& function = network_.library().get(name);
        const std::string label = labels_.at(name);
        const Scope scope{*function.body, label + "/", 0, function.argumentCount};
        parts_.push_back({.name = label, .traits = {{"results", scope.namesOf(function.results)}}});
        for (const Node& node : scope.graph.nodes().subspan(function.argumentCount)) {
            if (!scope.isPackaging(node)) {
                describeNode(parts_.emplace_back(ModelPart{scope.prefix + node.name}), scope, node);
            }
        }
    }

    std::string labelOf(const std::string& function, const std::string& proposal) {
        if (!network_.library().contains(function)) {
            return function;
        }
        const auto [entry, isNew] = labels_.try_emplace(function, proposal.size() > longestLabel ? function : proposal);
        if (isNew) {
            waiting_.push_back(function);
        }
        return entry->second;
    }

    /// A function or a tensor becomes a part of its own, named after the attribute that holds it.
    std::string textOf(const AttributeValue& value, std::string_view owner, std::string_view attribute) {
        const auto label = [&] { return fmt::format("{}/{}", owner, attribute); };
        if (const auto* function = std::get_if<FunctionName>(&value)) {
            return functionText(*function, label());
        }
        if (const auto* tensor = std::get_if<TensorSourcePointer>(&value)) {
            describeValues(tensors_.emplace_back(ModelPart{label()}), (*tensor)->dtype(), (*tensor)->shape(), *tensor);
            return label();
        }
        if (const auto* functions = std::get_if<std::vector<FunctionName>>(&value)) {
            return itemsText(*functions, label());
        }
        if (const auto* tensors = std::get_if<std::vector<TensorSourcePointer>>(&value)) {
            return itemsText(*tensors, label());
        }
        return attributeText(value);
    }

    template <class T>
    std::string itemsText(const std::vector<T>& items, const std::string& label) {
        std::vector<std::string> texts;
        for (const T& item : items) {
            texts.push_back(textOf(item, label, std::to_string(texts.size())));
        }
        return listText(texts);
    }

    std::string functionText(const FunctionName& function, const std::string& label) {
        const std::string text = labelOf(function.name, label);
        std::vector<std::string> bound;
        for (const auto& [name, value] : function.attributes.all()) {
            if (!isNote(name)) {
                bound.push_back(name + "=" + textOf(value, label, name));
            }
        }
        return bound.empty() ? text : fmt::format("{}<{}>", text, fmt::join(bound, ", "));
    }

    void describeNode(ModelPart& part, const Scope& scope, const Node& node) {
        checkCancelled();
        const TensorSourcePointer constant = constantOf(node);
        if (constant && constant != part.values) {
            describeValues(part, constant->dtype(), constant->shape(), constant);
        }
        std::set<std::string> waitsFor;
        for (const NodeId control : node.controlInputs) {
            waitsFor.insert(scope.nameOf({control, 0}));
        }
        part.traits["op"] = labelOf(node.opName, part.name + "/function");
        // What most nodes lack takes no room.
        if (!node.inputs.empty()) {
            part.traits["inputs"] = scope.namesOf(node.inputs);
        }
        if (!waitsFor.empty()) {
            part.traits["control inputs"] = listText(waitsFor);
        }
        if (!node.missingInputs.empty()) {
            part.traits["missing inputs"] = listText(node.missingInputs);
        }
        if (!node.device.empty()) {
            part.traits["device"] = attributeText(node.device);
        }
        const auto addAttribute = [&](std::string_view name, const AttributeValue& value) {
            if (!isNote(name) && !(constant && name == "value")) {
                part.traits.emplace(name, textOf(value, part.name, name));
            }
        };
        for (const Attribute& attribute : node.attributes.all()) {
            addAttribute(attribute.name, attribute.value);
        }
        for (const AttributeDef& def : node.op != nullptr ? node.op->attributeDefs : std::span<const AttributeDef>()) {
            if (def.byDefault && node.attributes.find(def.name) == nullptr) {
                addAttribute(def.name, *def.byDefault);
            }
        }
    }

    const Network& network_;
    std::vector<ModelPart>& parts_;
    /// Those in attributes. They join `parts_` last, as a node's part must not move while it is described.
    std::vector<ModelPart> tensors_;
    std::unordered_map<std::string, std::string> labels_;
    std::deque<std::string> waiting_;
};

}  // namespace

std::vector<ModelPart> partsOf(const Model& model, const Network* network, bool includesNodes) {
    std::vector<ModelPart> parts;
    if (model.variableDef) {
        parts.push_back({.name = "VariableDef", .traits = {{"variable_name", model.variableDef->variableName}}});
        describeDefinition(parts.back(), *model.variableDef);
    }
    for (const TensorRow& row : tensorRows(model, network)) {
        // It lists the other keys, so it tells nothing that they do not.
        if (row.name == objectGraphKey) {
            continue;
        }
        parts.push_back(partOf(row));
        if (includesNodes && row.variable != nullptr && row.variable->def != nullptr) {
            describeDefinition(parts.back(), *row.variable->def);
        }
    }
    if (includesNodes && network != nullptr) {
        NodeLister(*network, parts).addAll();
        for (const Signature& signature : network->metaGraph().signatures) {
            parts.push_back(partOf(signature));
        }
    }
    return parts;
}

}  // namespace tensorscope
