#include "ui/models/properties.h"

#include "core/base/result.h"
#include "core/edit/variable_def_edits.h"
#include "core/runtime/engine.h"
#include "ui/models/ops_table.h"
#include "ui/style/wording.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope::ui {
namespace {

/// Rows under headings. A heading shows only once a row follows it.
class Sheet {
public:
    void heading(const QString& title) { heading_ = title; }

    void add(const QString& label, Cell value, std::optional<Item> link = {}) {
        if (!heading_.isEmpty()) {
            table_->add({{.text = std::exchange(heading_, {}), .isHeading = true}});
        }
        value.tone = link ? Tone::Accent : value.tone;
        table_->add({{label, Tone::Muted}, std::move(value)}, link);
    }

    void addUnlessEmpty(const QString& label, std::string_view text, Tone tone = Tone::Normal) {
        if (!text.empty()) {
            add(label, {shown(text), tone});
        }
    }

    TablePointer table() const { return table_; }

private:
    std::shared_ptr<PlainTable> table_ =
        std::make_shared<PlainTable>(std::vector<Column>{{"Field"}, {"Value", Column::Kind::Name}});
    QString heading_;
};

std::optional<Item> linkByName(const Scene& scene, std::string_view tensorName) {
    const auto tensor = scene.contents->network->graph().findTensor(tensorName);
    return tensor ? std::optional(scene.opItem(*tensor)) : std::nullopt;
}

void addConsumers(Sheet& sheet, const Scene& scene, NodeId id) {
    const ShownGraph& graph = *scene.shown;
    sheet.heading("Consumers");
    for (const NodeId consumer : graph.consumers[id]) {
        sheet.add(shown((*graph.graph)[consumer].opName), {shown(graph.tensorName({consumer, 0}))},
                  scene.linkTo({consumer, 0}));
    }
}

/// The op's names for its inputs or outputs, or their numbers where those are unknown.
QString portLabel(const Result<std::vector<Port>>& ports, std::size_t index) {
    return ports && index < ports->size() ? shown((*ports)[index].argument->name) : QString::number(index);
}

void addConnections(Sheet& sheet, const Scene& scene, NodeId id) {
    const ShownGraph& graph = *scene.shown;
    const Node& node = (*graph.graph)[id];
    const auto inputPorts = attempt([&] { return node.op != nullptr ? node.inputPorts() : std::vector<Port>{}; });
    const auto outputPorts = attempt([&] { return node.op != nullptr ? node.outputPorts() : std::vector<Port>{}; });

    sheet.heading("Inputs");
    const std::vector<Output>& inputs = graph.isListed[id] ? graph.inputs[id] : node.inputs;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (const Output input = inputs[index]; input.node != noNode) {
            const Fact fact = shownFact(graph, input);
            sheet.add(portLabel(inputPorts, index), {shown(graph.tensorName(input))}, scene.linkTo(input));
            sheet.add({}, {shown(fact.dtype, fact.shape), Tone::Muted});
        }
    }
    for (const NodeId control : node.controlInputs) {
        sheet.add("after", {shown(graph.tensorName({control, 0}))}, scene.linkTo({control, 0}));
    }
    for (const std::string& missing : node.missingInputs) {
        sheet.addUnlessEmpty("missing", missing, Tone::Danger);
    }

    sheet.heading("Outputs");
    const Facts& outputs = (*graph.facts)[id].outputs;
    for (int index = 0; index < std::ssize(outputs); ++index) {
        sheet.add(portLabel(outputPorts, index), {shown(outputs[index].dtype, outputs[index].shape)},
                  outputs.size() > 1 ? std::optional(Item::ofOp(graph.choice, {id, index})) : std::nullopt);
    }
    addConsumers(sheet, scene, id);
}

void addAttributes(Sheet& sheet, const Node& node) {
    sheet.heading("Attributes");
    for (const Attribute& attribute : node.attributes.all()) {
        sheet.add(shown(attribute.name), {shown(attributeText(attribute.value))});
    }
    if (node.op == nullptr) {
        return;
    }
    for (const AttributeDef& def : node.op->attributeDefs) {
        if (def.byDefault && node.attributes.find(def.name) == nullptr) {
            sheet.add(shown(def.name), {shown(attributeText(*def.byDefault)), Tone::Normal, "default"});
        }
    }
}

void addCalls(Sheet& sheet, const Node& node, const FunctionLibrary& library) {
    sheet.heading("Calls");
    for (const std::string& name : calledFunctions(node, library)) {
        const auto index = static_cast<int>(std::ranges::find(library.names(), name) - library.names().begin());
        sheet.add(
            "function", {shown(name)},
            library.contains(name) ? std::optional(Item::ofGraph({GraphChoice::Kind::Function, index})) : std::nullopt);
    }
}

Properties ofOp(const Scene& scene, Output tensor) {
    const ShownGraph& graph = *scene.shown;
    const Node& node = (*graph.graph)[tensor.node];
    const FunctionLibrary& library = scene.contents->network->library();
    QString subtitle = shown(node.opName);
    if (node.op != nullptr && !node.op->summary.empty()) {
        subtitle += " · " + shown(node.op->summary);
    }
    if (const std::string reason = whyNotRunnable(node, library); !reason.empty()) {
        subtitle += "\nThis op " + shown(reason) + '.';
    }
    if (const std::string& problem = (*graph.facts)[tensor.node].problem; !problem.empty()) {
        subtitle += '\n' + sentence(problem);
    }

    Sheet sheet;
    addConnections(sheet, scene, tensor.node);
    addCalls(sheet, node, library);
    addAttributes(sheet, node);
    sheet.heading("Node");
    sheet.add("name", {shown(node.name)});
    sheet.addUnlessEmpty("device", node.device);
    if (const auto weight = scene.contents->weightOfNode.find(tensor.node);
        !graph.isFunction() && weight != scene.contents->weightOfNode.end()) {
        const Weight& found = scene.contents->weights[weight->second];
        sheet.add("holds", {shown(found.label)}, Item{Item::Kind::Weight, weight->second});
    }
    return {shown(graph.tensorName(tensor)), subtitle, sheet.table()};
}

Properties ofWeight(const Scene& scene, const Weight& weight) {
    Sheet sheet;
    sheet.heading("Tensor");
    sheet.add("type", {shown(weight.dtype, weight.shape)});
    if (const Index count = attempt([&] { return weight.shape.count(); }).value_or(unknownSize); count != unknownSize) {
        sheet.add("values", {countText(count)});
    }
    if (weight.stored != nullptr) {
        sheet.add("key", {shown(weight.stored->name)});
        sheet.addUnlessEmpty("object", weight.stored->objectPath);
    }
    sheet.addUnlessEmpty("initializer", weight.initializer);
    if (weight.variable != nullptr && weight.variable->trainable) {
        sheet.add("trainable", {*weight.variable->trainable ? "true" : "false"});
    }
    if (weight.node != noNode) {
        sheet.add("node", {shown(scene.contents->network->graph()[weight.node].name)}, scene.opItem({weight.node, 0}));
    }
    if (weight.node != noNode && !scene.shown->isFunction() && weight.node < scene.shown->graph->size()) {
        addConsumers(sheet, scene, weight.node);
    }
    QString subtitle = weight.variable != nullptr ? "Variable"
                       : weight.stored != nullptr ? "Stored tensor"
                                                  : "Constant";
    if (weight.role() == StoredTensor::Role::OptimizerState) {
        subtitle += " · Optimizer state";
    }
    return {shown(weight.label), weight.damage.empty() ? subtitle : subtitle + '\n' + sentence(weight.damage),
            sheet.table()};
}

Properties ofGraph(const Scene& scene) {
    const Network& network = *scene.contents->network;
    const ShownGraph& graph = *scene.shown;
    Sheet sheet;
    const auto addTensor = [&](const std::string& name, Output tensor) {
        if (tensor.node == noNode) {
            return sheet.add(shown(name), {"not in the graph", Tone::Danger});
        }
        const Fact fact = shownFact(graph, tensor);
        sheet.add(shown(name), {shown(fact.dtype, fact.shape)}, Item::ofOp(graph.choice, tensor));
    };
    QString subtitle = "The main graph as the file has it";
    if (graph.isFunction()) {
        subtitle = "Function";
        const Function& function = network.library().get(network.library().names()[graph.choice.index]);
        sheet.heading("Arguments");
        for (NodeId id = 0; id < function.argumentCount; ++id) {
            addTensor((*graph.graph)[id].name, {id, 0});
        }
        sheet.heading("Results");
        for (std::size_t index = 0; index < function.results.size(); ++index) {
            addTensor(std::to_string(index), function.results[index]);
        }
    } else if (graph.choice.kind == GraphChoice::Kind::Signature) {
        const EntryPoint& entry = scene.analysis->entry;
        subtitle = entry.key.empty() ? "The ops between the graph's likely inputs and outputs"
                                     : "Signature, with calls inlined";
        sheet.heading("Inputs");
        for (const Endpoint& input : entry.inputs) {
            addTensor(input.name, input.tensor);
        }
        sheet.heading("Outputs");
        for (const Endpoint& output : entry.outputs) {
            addTensor(output.name, output.tensor);
        }
    }
    sheet.heading("Size");
    sheet.add("ops", {countText(std::ssize(graph.listed))});
    return {graphTitle(network, graph.choice), subtitle, sheet.table()};
}

Properties ofCollection(const Scene& scene, const Collection& collection) {
    Sheet sheet;
    sheet.heading("Entries");
    for (std::size_t index = 0; index < collection.entries.size(); ++index) {
        sheet.add(QString::number(index), {shown(collection.entries[index])},
                  linkByName(scene, collection.entries[index]));
    }
    return {shown(collection.name), "Collection", sheet.table()};
}

Properties ofAsset(const Scene& scene, const Asset& asset) {
    Sheet sheet;
    sheet.add("path", {shown(asset.path)});
    sheet.add("feeds", {shown(asset.tensorName)}, linkByName(scene, asset.tensorName));
    return {shown(asset.fileName), "Asset", sheet.table()};
}

Properties ofModel(const Scene& scene) {
    const Model& model = *scene.contents->model;
    Sheet sheet;
    sheet.heading("File");
    sheet.addUnlessEmpty("path", model.path);
    if (model.stored && model.stored->path() != model.path) {
        sheet.addUnlessEmpty("checkpoint", model.stored->path());
    }
    if (scene.shown) {
        const MetaGraph& metaGraph = scene.contents->network->metaGraph();
        sheet.heading("Graph");
        sheet.addUnlessEmpty("tags", fmt::format("{}", fmt::join(metaGraph.tags, ", ")));
        sheet.addUnlessEmpty("TensorFlow", metaGraph.tensorflowVersion);
        sheet.addUnlessEmpty("producer",
                             metaGraph.producerVersion > 0 ? std::to_string(metaGraph.producerVersion) : "");
        sheet.add("raw graph", {countText(metaGraph.graph->size(), "node")}, Item::ofGraph({GraphChoice::Kind::Raw}));
        sheet.add("functions", {countText(std::ssize(metaGraph.library->names()))});
    }
    return {modelTitle(model.path), shown(model.description), sheet.table()};
}

}  // namespace

Properties propertiesOf(const Scene& scene, const Item& item) {
    switch (item.kind) {
        case Item::Kind::Graph:
            return ofGraph(scene);
        case Item::Kind::Op:
            return ofOp(scene, item.tensor());
        case Item::Kind::Weight:
            return ofWeight(scene, scene.contents->weights[item.index]);
        case Item::Kind::Collection:
            return ofCollection(scene, scene.contents->network->metaGraph().collections[item.index]);
        case Item::Kind::Asset:
            return ofAsset(scene, scene.contents->network->metaGraph().assets[item.index]);
        case Item::Kind::Model:
            break;
    }
    return ofModel(scene);
}

TablePointer variableDefTable(const VariableDef& def) {
    Sheet sheet;
    for (const auto& [field, text] : fieldsOf(def)) {
        sheet.add(shown(field), text.empty() ? Cell{"not set", Tone::Muted} : Cell{shown(text)});
    }
    return sheet.table();
}

}  // namespace tensorscope::ui
