#include "core/model/variable_search.h"

#include "core/graph/state.h"
#include "core/model/tracing.h"

#include <unordered_set>

namespace tensorscope {
namespace {

Variable declaredBy(const Node& node, NodeId id) {
    Variable variable{.name = resourceKey(node), .node = id};
    if (const auto* dtype = attributeIf<DType>(node, "dtype")) {
        variable.dtype = *dtype;
    }
    // The oldest op spells an unknown shape as it does a scalar's.
    if (const auto* shape = attributeIf<Shape>(node, "shape");
        shape != nullptr && (node.opName != "Variable" || shape->rank() > 0)) {
        variable.shape = *shape;
    }
    return variable;
}

void attachDefs(const Graph& graph, const MetaGraph& metaGraph, const VariableIndex& index,
                std::vector<Variable>& variables) {
    for (const VariableDef& def : metaGraph.variableDefs) {
        if (const auto position = index.find(graph.find(parseTensorName(def.variableName).node))) {
            Variable& variable = variables[*position];
            variable.def = &def;
            variable.trainable = def.trainable;
            variable.initializer = graph.find(parseTensorName(def.initializerName).node);
        }
    }
    // Older files say what is trainable only through this collection.
    for (const Collection& collection : metaGraph.collections) {
        if (collection.name != "trainable_variables") {
            continue;
        }
        for (const std::string& entry : collection.entries) {
            if (const auto position = index.find(graph.find(parseTensorName(entry).node))) {
                variables[*position].trainable = true;
            }
        }
    }
}

/// Without a VariableDef, an initializer is an assignment in the variable's own scope, or one that an op named
/// `init` groups.
void guessInitializers(const Graph& graph, const VariableIndex& index, std::vector<Variable>& variables) {
    const auto consider = [&](NodeId id, bool isGrouped) {
        const Node& node = graph[id];
        const auto position = isAssignment(node) ? index.find(originOfInput(graph, node, 0).node) : std::nullopt;
        if (!position) {
            return;
        }
        Variable& variable = variables[*position];
        if (variable.initializer == noNode && (isGrouped || node.name.starts_with(graph[variable.node].name + "/"))) {
            variable.initializer = id;
        }
    };
    for (NodeId id = 0; id < graph.size(); ++id) {
        consider(id, false);
    }
    for (const Node& node : graph.nodes()) {
        if (node.opName == "NoOp" && node.name.starts_with("init")) {
            for (const NodeId member : node.controlInputs) {
                consider(member, true);
            }
        }
    }
}

}  // namespace

VariableIndex::VariableIndex(const Graph& graph, std::span<const Variable> variables) : graph_(graph) {
    for (std::size_t i = 0; i < variables.size(); ++i) {
        byName_.emplace(variables[i].name, i);
    }
}

std::optional<std::size_t> VariableIndex::find(NodeId node) const {
    if (node == noNode || !isVariable(graph_[node])) {
        return std::nullopt;
    }
    return byName_.at(resourceKey(graph_[node]));
}

std::vector<Variable> findVariables(const Graph& graph, const MetaGraph& metaGraph) {
    std::vector<Variable> variables;
    std::unordered_set<std::string> seen;
    for (NodeId id = 0; id < graph.size(); ++id) {
        if (isVariable(graph[id]) && seen.insert(resourceKey(graph[id])).second) {
            variables.push_back(declaredBy(graph[id], id));
        }
    }
    const VariableIndex index(graph, variables);
    attachDefs(graph, metaGraph, index, variables);
    guessInitializers(graph, index, variables);
    return variables;
}

}  // namespace tensorscope
