#include "app/info_report.h"

namespace tensorscope {
namespace {

const char* formatKey(Format format) {
    constexpr std::array keys{"saved_model", "meta_graph", "graph", "checkpoint", "variable_def", "tensors"};
    return keys.at(static_cast<std::size_t>(format));
}

Json enumJson(const std::optional<std::string>& name, int number) {
    return name ? Json(*name) : Json(number);
}

Json sliceJson(const SaveSliceInfo& slice) {
    return Json::object({{"full_name", slice.fullName},
                         {"full_shape", Json::array(slice.fullShape)},
                         {"var_offset", Json::array(slice.offset)},
                         {"var_shape", Json::array(slice.shape)}});
}

Json variableDefJson(const VariableDef& def) {
    return Json::object({{"variable_name", def.variableName},
                         {"initial_value_name", def.initialValueName},
                         {"initializer_name", def.initializerName},
                         {"snapshot_name", def.snapshotName},
                         {"save_slice_info_def", def.saveSliceInfo ? sliceJson(*def.saveSliceInfo) : Json()},
                         {"is_resource", def.isResource},
                         {"trainable", def.trainable},
                         {"synchronization", enumJson(synchronizationName(def.synchronization), def.synchronization)},
                         {"aggregation", enumJson(aggregationName(def.aggregation), def.aggregation)}});
}

Json endpointsJson(const Graph& graph, std::span<const Endpoint> endpoints) {
    return Json::array(endpoints, [&](const Endpoint& endpoint) {
        return Json::object(
            {{"name", endpoint.name},
             {"tensor", endpoint.tensor.node != noNode ? Json(graph.tensorName(endpoint.tensor)) : Json()},
             {"dtype", endpoint.dtype},
             {"shape", endpoint.shape}});
    });
}

Json costJson(const Cost& cost) {
    return Json::object({{"ops", cost.ops},
                         {"parameters", cost.parameters},
                         {"flops", cost.flops},
                         {"activation_bytes", cost.activationBytes},
                         {"ops_of_unknown_shape", cost.unknownOps}});
}

Json costsJson(std::span<const NamedCost> costs) {
    Json object = Json::object();
    for (const auto& [name, cost] : costs) {
        object.add(name, costJson(cost));
    }
    return object;
}

void addNetwork(Json& json, const InfoReport& report) {
    const Network& network = *report.network;
    const MetaGraph& metaGraph = network.metaGraph();
    json.add("tags", Json::array(metaGraph.tags));
    json.add("tag_sets",
             Json::array(report.model.metaGraphs, [](const MetaGraph& each) { return Json::array(each.tags); }));
    json.add("tensorflow_version", metaGraph.tensorflowVersion);
    json.add("producer_version", metaGraph.producerVersion);
    json.add("nodes", metaGraph.graph->size());
    json.add("functions", network.library().names().size());
    json.add("variables", network.variables().size());
    json.add("signatures", Json::array(network.entryPoints(), [&](const EntryPoint& entry) {
                 return Json::object({{"key", entry.key.empty() ? Json() : Json(entry.key)},
                                      {"inputs", endpointsJson(network.graph(), entry.inputs)},
                                      {"outputs", endpointsJson(network.graph(), entry.outputs)}});
             }));
    const Summary& summary = report.summary;
    json.add("assumed_inputs", endpointsJson(network.graph(), summary.inputs));
    json.add("total", costJson(summary.total));
    json.add("by_op", costsJson(summary.byOpType));
    json.add("by_scope", costsJson(summary.byScope));
    json.add(
        "cannot_run", Json::array(summary.unrunnable, [](const UnrunnableOp& op) {
            return Json::object({{"op", op.opName}, {"reason", op.reason}, {"count", op.count}, {"node", op.example}});
        }));
}

}  // namespace

Json infoJson(const InfoReport& report) {
    const Model& model = report.model;
    Json json =
        Json::object({{"path", model.path}, {"format", formatKey(model.format)}, {"description", model.description}});
    if (report.network != nullptr) {
        addNetwork(json, report);
    }
    if (model.stored) {
        const StoredTotals totals = totalsOf(*model.stored);
        json.add("stored", Json::object({{"path", model.stored->path()},
                                         {"tensors", totals.tensors},
                                         {"parameters", totals.parameters},
                                         {"optimizer_values", totals.optimizerValues},
                                         {"bytes", totals.bytes}}));
        json.add("checkpoints", Json::array(model.checkpointChoices));
    }
    if (model.variableDef) {
        json.add("variable_def", variableDefJson(*model.variableDef));
    }
    return json;
}

}  // namespace tensorscope
