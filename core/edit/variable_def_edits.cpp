#include "core/edit/variable_def_edits.h"

#include "core/base/error.h"
#include "core/model/tensor_rows.h"
#include "core/model/tracing.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

Network networkOf(const Snapshot& model) {
    requireGraph(*model);
    return {model, *defaultMetaGraph(*model)};
}

const Variable& findVariable(const Network& network, std::string_view name) {
    const NodeId id = network.graph().find(parseTensorName(name).node);
    const auto found = std::ranges::find(network.variables(), id, &Variable::node);
    if (found != network.variables().end()) {
        return *found;
    }
    const std::vector<TensorRow> rows = tensorRows(*network.model(), &network);
    const Variable* variable = findRow(rows, name).variable;
    require(variable != nullptr, "'{}' is no variable of the graph", name);
    return *variable;
}

/// What would keep TensorFlow from importing the MetaGraph.
std::vector<std::string> faultsOf(const VariableDef& def, const Graph& graph) {
    std::vector<std::string> faults;
    const auto check = [&](std::string_view field, const std::string& name, bool isNeeded) {
        if (name.empty() ? isNeeded : !graph.findTensor(name)) {
            faults.push_back(name.empty() ? fmt::format("TensorFlow needs its {}", field)
                                          : fmt::format("the graph has no '{}' to be its {}", name, field));
        }
    };
    check("initial_value_name", def.initialValueName, false);
    check("initializer_name", def.initializerName, true);
    check("snapshot_name", def.snapshotName, !def.isResource);
    if (const auto handle = graph.findTensor(def.variableName);
        handle && def.isResource != (graph[handle->node].opName == "VarHandleOp")) {
        faults.push_back(fmt::format("is_resource follows from its op, {}", graph[handle->node].opName));
    }
    return faults;
}

Snapshot changed(const Network& network, const std::string& variableName, const VariableDefChange& change,
                 const std::vector<std::string>& knownFaults) {
    const Snapshot edited = withVariableDefChanged(network.model(), variableName, change);
    const MetaGraph& metaGraph = *defaultMetaGraph(*edited);
    const auto def = std::ranges::find(metaGraph.variableDefs, variableName, &VariableDef::variableName);
    require(def != metaGraph.variableDefs.end(),
            "the variable_name of '{}' follows from its node; rename the variable instead", variableName);
    for (const std::string& fault : faultsOf(*def, *metaGraph.graph)) {
        require(std::ranges::count(knownFaults, fault) > 0, "that would break variable '{}': {}", variableName, fault);
    }
    return edited;
}

/// The number itself if it is unknown.
std::string enumText(std::string_view field, int number) {
    const std::vector<std::string> choices = choicesFor(field);
    return number >= 0 && number < std::ssize(choices) ? choices[number] : std::to_string(number);
}

}  // namespace

std::vector<FieldText> fieldsOf(const VariableDef& def) {
    const SaveSliceInfo slice = def.saveSliceInfo.value_or(SaveSliceInfo{});
    const auto list = [](const Indices& numbers) { return numbers.empty() ? "" : fmt::format("{}", numbers); };
    return {
        {"variable_name", def.variableName},
        {"initial_value_name", def.initialValueName},
        {"initializer_name", def.initializerName},
        {"snapshot_name", def.snapshotName},
        {"is_resource", fmt::to_string(def.isResource)},
        {"trainable", fmt::to_string(def.trainable)},
        {"synchronization", enumText("synchronization", def.synchronization)},
        {"aggregation", enumText("aggregation", def.aggregation)},
        {"save_slice_info_def.full_name", slice.fullName},
        {"save_slice_info_def.full_shape", list(slice.fullShape)},
        {"save_slice_info_def.var_offset", list(slice.offset)},
        {"save_slice_info_def.var_shape", list(slice.shape)},
    };
}

std::vector<std::string> choicesFor(std::string_view field) {
    if (field == "is_resource" || field == "trainable") {
        return {"false", "true"};
    }
    std::vector<std::string> choices;
    if (field == "synchronization" || field == "aggregation") {
        const auto nameOf = field == "aggregation" ? aggregationName : synchronizationName;
        while (const auto name = nameOf(static_cast<int>(choices.size()))) {
            // Its start only repeats the field's name.
            choices.push_back(name->substr(fmt::formatted_size("VARIABLE_{}_", field)));
        }
    }
    return choices;
}

Snapshot changeVariableDef(const Snapshot& model, std::string_view variable, const VariableDefChange& change) {
    if (model->format == Format::VariableDef) {
        return withVariableDefChanged(model, {}, change);
    }
    const Network network = networkOf(model);
    const VariableDef* def = findVariable(network, variable).def;
    require(def != nullptr, "variable '{}' has no VariableDef: only the collections of TensorFlow 1 hold those",
            variable);
    return changed(network, def->variableName, change, faultsOf(*def, network.graph()));
}

Snapshot createVariableDef(const Snapshot& model, std::string_view variable) {
    const Network network = networkOf(model);
    const Graph& graph = *network.metaGraph().graph;
    const Variable& found = findVariable(network, variable);
    require(found.def == nullptr, "variable '{}' has a VariableDef already", variable);
    require(found.node < graph.size() && found.initializer != noNode && found.initializer < graph.size(),
            "variable '{}' has no initializer, which a VariableDef must name", variable);

    const auto spelled = [&](Output tensor) { return fmt::format("{}:{}", graph[tensor.node].name, tensor.index); };
    const Node& initializer = graph[found.initializer];
    VariableDefChange change;
    change.fields = {{"initializer_name", initializer.name},
                     {"is_resource", fmt::to_string(graph[found.node].opName == "VarHandleOp")}};
    if (initializer.inputs.size() > 1 && initializer.inputs[1].node != noNode) {
        change.fields.push_back({"initial_value_name", spelled(initializer.inputs[1])});
    }
    for (const char* ending : {"/read", "/Read/ReadVariableOp"}) {
        if (const NodeId snapshot = graph.find(graph[found.node].name + ending); snapshot != noNode) {
            change.fields.push_back({"snapshot_name", spelled({snapshot, 0})});
        }
    }
    return changed(network, spelled({found.node, 0}), change, {});
}

}  // namespace tensorscope
