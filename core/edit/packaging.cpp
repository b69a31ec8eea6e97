#include "core/edit/packaging.h"

#include "core/edit/node_list.h"
#include "core/formats/editing/derived_graph.h"
#include "core/formats/save.h"

namespace tensorscope {
namespace {

/// The nodes that TensorFlow 1's Saver would add, under the same names.
SaverNames addSaver(NodeList& nodes, std::span<const Variable> variables) {
    std::vector<std::string> keys;
    std::vector<DType> dtypes;
    for (const Variable& variable : variables) {
        keys.push_back(variable.name);
        dtypes.push_back(variable.dtype);
    }
    const Output file{nodes.addConstant("save/Const", Tensor::scalar(std::string("model"))), 0};
    std::vector<Output> inputs{
        file,
        {nodes.addConstant("save/tensor_names", Tensor::vector(keys)), 0},
        {nodes.addConstant("save/shape_and_slices", Tensor::vector(std::vector<std::string>(keys.size()))), 0}};
    const NodeId restored = nodes.add("save/RestoreV2", "RestoreV2", inputs, {{"dtypes", dtypes}});
    std::vector<NodeId> assignments;
    for (int i = 0; const Variable& variable : variables) {
        const Output handle{variable.node, 0};
        const bool isResource = nodes[variable.node].opName == "VarHandleOp";
        const Attributes typed{{isResource ? "dtype" : "T", variable.dtype}};
        assignments.push_back(
            nodes.add("save/Assign", isResource ? "AssignVariableOp" : "Assign", {handle, {restored, i++}}, typed));
        inputs.push_back(isResource ? Output{nodes.add("save/Read", "ReadVariableOp", {handle}, typed), 0} : handle);
    }
    const NodeId restore = nodes.add("save/restore_all", "NoOp", {}, {});
    const NodeId save = nodes.add("save/SaveV2", "SaveV2", inputs, {{"dtypes", dtypes}});
    const NodeId saved = nodes.add("save/control_dependency", "Identity", {file}, {{"T", DType::String}});
    nodes[restore].controlInputs = assignments;
    nodes[saved].controlInputs = {save};
    return {nodes[file.node].name + ":0", nodes[saved].name + ":0", nodes[restore].name};
}

Snapshot asMetaGraph(const ExtractedGraph& part) {
    const Network network(part.model);
    const MetaGraph& source = network.metaGraph();
    std::vector<Variable> stored = network.variables();
    std::erase_if(stored, [&](const Variable& each) { return !each.stored || each.node >= source.graph->size(); });
    NodeList nodes(*source.graph);
    const MetaGraphParts parts{part.signature, stored.empty() ? std::nullopt : std::optional(addSaver(nodes, stored))};
    return deriveGraph(*part.model, source, *std::move(nodes).finish(), {}, part.model->stored, &parts);
}

}  // namespace

void savePart(const ExtractedGraph& part, const std::string& path, Progress& progress) {
    saveModel(namesMetaGraph(path) ? *asMetaGraph(part) : *part.model, path, progress);
}

}  // namespace tensorscope
