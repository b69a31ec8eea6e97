#include "core/edit/loaded_state.h"

#include "core/edit/node_list.h"
#include "core/model/session.h"
#include "core/model/tracing.h"
#include "core/model/variable_search.h"

namespace tensorscope {
namespace {

bool isNamedTable(const Node& node) {
    return node.op != nullptr && node.opName.find("HashTable") != std::string::npos &&
           !node.opName.starts_with("Anonymous");
}

}  // namespace

LoadedState loadState(const Network& network, std::span<const NodeId> nodes, bool initializes, Progress& progress) {
    // A run in a graph with a few more nodes sets up exactly what they ask about.
    const Graph& graph = network.graph();
    NodeList extended(graph);
    Job job;
    for (const NodeId id : nodes) {
        const Node& node = graph[id];
        if (isVariable(node)) {
            const char* op = node.opName == "VarHandleOp" ? "VarIsInitializedOp" : "IsVariableInitialized";
            job.fetches.push_back(
                {extended.add(node.name + "/loaded", op, {{id, 0}}, {{"dtype", node.type("dtype")}}), 0});
        } else if (isNamedTable(node)) {
            const NodeId contents =
                extended.add(node.name + "/loaded", isResourceTable(node) ? "LookupTableExportV2" : "LookupTableExport",
                             {{id, 0}}, {{"Tkeys", node.type("key_dtype")}, {"Tvalues", node.type("value_dtype")}});
            job.fetches.insert(job.fetches.end(), {{contents, 0}, {contents, 1}});
        }
    }
    const auto model = std::make_shared<Model>(*network.model());
    model->metaGraphs = {network.metaGraph()};
    model->metaGraphs.front().graph = std::move(extended).finish();
    Session session(std::make_shared<const Network>(model, model->metaGraphs.front()));
    if (initializes) {
        session.initialize(progress);
    }
    const Tensors results = session.run(job, progress);

    const std::vector<Variable>& variables = session.network().variables();
    const VariableIndex index(graph, variables);
    LoadedState state;
    auto result = results.begin();
    for (const NodeId id : nodes) {
        if (const auto position = index.find(id)) {
            if ((result++)->only<bool>()) {
                state.variables[id] = session.valueOf(variables[*position]);
            }
        } else if (isNamedTable(graph[id])) {
            state.tables[id] = {result[0], result[1]};
            result += 2;
        }
    }
    return state;
}

bool isResourceTable(const Node& table) {
    return table.opName.ends_with("V2");
}

}  // namespace tensorscope
