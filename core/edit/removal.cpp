#include "core/edit/removal.h"

#include "core/base/error.h"
#include "core/edit/tensor_edits.h"
#include "core/formats/editing/graph_editor.h"
#include "core/graph/state.h"
#include "core/model/tensor_rows.h"
#include "core/model/tracing.h"

namespace tensorscope {
namespace {

constexpr int keysInput = 1;
constexpr int slicesInput = 2;
constexpr int firstSavedInput = 3;

struct Unwanted {
    NameSet keys;
    /// Nodes, and variables by their shared names.
    NameSet nodes;
};

/// Works out what goes with the unwanted parts of one graph.
class Remover {
public:
    Remover(const Network& network, const Unwanted& unwanted)
        : network_(network), graph_(*network.metaGraph().graph), unwanted_(unwanted), cause_(graph_.size(), noNode) {
        findRoots();
        spread();
        requireEssentials();
        removeLeftovers();
    }

    void apply(GraphEditor& editor, int index) const {
        NameSet removed;
        for (NodeId id = 0; id < graph_.size(); ++id) {
            if (isRemoved(id)) {
                removed.insert(graph_[id].name);
                continue;
            }
            if (const std::vector<std::string> inputs = remainingInputs(id); inputs != graph_.inputNames(id)) {
                editor.setInputs(index, id, inputs);
            }
            if (droppedEntries_.contains(id)) {
                shortenLists(editor, index, id);
            }
        }
        editor.removeNodes(index, removed);
    }

private:
    bool isRemoved(NodeId id) const { return id != noNode && cause_[id] != noNode; }

    bool isDropped(NodeId saver, int entry) const {
        const auto found = droppedEntries_.find(saver);
        return found != droppedEntries_.end() && found->second.contains(entry);
    }

    /// No tensor unless that input is a constant list of strings.
    Tensor listAt(const Node& node, int input) const {
        const NodeId id = input < std::ssize(node.inputs) ? node.inputs[input].node : noNode;
        const TensorSourcePointer list = id != noNode ? constantOf(graph_[id]) : nullptr;
        return list != nullptr && list->dtype() == DType::String ? list->read() : Tensor();
    }

    void findRoots() {
        NameSet variables = unwanted_.nodes;
        for (const Variable& variable : network_.variables()) {
            if (variable.stored != nullptr && unwanted_.keys.contains(variable.stored->name)) {
                variables.insert(variable.name);
            }
        }
        for (NodeId id = 0; id < graph_.size(); ++id) {
            const Node& node = graph_[id];
            if (unwanted_.nodes.contains(node.name) || (isVariable(node) && variables.contains(resourceKey(node)))) {
                cause_[id] = id;
            } else if (isOneOf(node, {"SaveV2", "SaveSlices", "RestoreV2"}) && listAt(node, slicesInput)) {
                const Tensor keys = listAt(node, keysInput);
                for (int entry = 0; entry < keys.count(); ++entry) {
                    if (unwanted_.keys.contains(keys.data<std::string>()[entry])) {
                        droppedEntries_[id].insert(entry);
                    }
                }
                if (droppedEntries_.contains(id) && std::ssize(droppedEntries_[id]) == keys.count()) {
                    cause_[id] = id;
                }
            }
        }
    }

    bool isDroppedInput(NodeId id, int input) const {
        return graph_[id].opName.starts_with("Save") && isDropped(id, input - firstSavedInput);
    }

    /// An op that groups initializers or restores does as well with one less.
    bool canDoWithout(const Node& node, NodeId control) const {
        return node.opName == "NoOp" && isAssignment(graph_[control]) &&
               isRemoved(originOfInput(graph_, graph_[control], 0).node);
    }

    NodeId inheritedCause(NodeId id) const {
        const Node& node = graph_[id];
        for (int i = 0; i < std::ssize(node.inputs); ++i) {
            const Output input = node.inputs[i];
            if (isRemoved(input.node) && !isDroppedInput(id, i)) {
                return cause_[input.node];
            }
            if (isDropped(input.node, input.index)) {
                return input.node;
            }
        }
        const auto control = std::ranges::find_if(
            node.controlInputs, [&](NodeId input) { return isRemoved(input) && !canDoWithout(node, input); });
        return control == node.controlInputs.end() ? noNode : cause_[*control];
    }

    void spread() {
        const std::vector<NodeId> order = dependencyOrder(graph_.nodes(), allNodes(graph_));
        // Only the edges that close loops need another pass.
        for (bool isGrowing = true; std::exchange(isGrowing, false);) {
            for (const NodeId id : order) {
                if (!isRemoved(id)) {
                    cause_[id] = inheritedCause(id);
                    isGrowing |= isRemoved(id);
                }
            }
        }
    }

    void requireKept(NodeId id, std::string_view role, std::string_view name) const {
        if (isRemoved(id)) {
            fail("'{}' cannot be removed, as the {} '{}' needs it", graph_[cause_[id]].name, role, name);
        }
    }

    void requireEssentials() const {
        for (const EntryPoint& entry : network_.entryPoints()) {
            for (const Endpoint& output : entry.outputs) {
                const NodeId id = output.tensor.node;
                if (!entry.key.empty() || !unwanted_.nodes.contains(graph_[id].name)) {
                    requireKept(id, "output", output.name);
                }
            }
            for (const Endpoint& input : entry.key.empty() ? std::vector<Endpoint>() : entry.inputs) {
                requireKept(input.tensor.node, "signature's input", input.name);
            }
        }
        const MetaGraph& metaGraph = network_.metaGraph();
        requireKept(graph_.find(metaGraph.restoreOp), "saver's op", metaGraph.restoreOp);
        for (const std::string& name : metaGraph.initOps) {
            requireKept(graph_.find(name), "init op", name);
        }
        for (const Variable& variable : network_.variables()) {
            if (variable.node < graph_.size() && !isRemoved(variable.node) && variable.initializer < graph_.size()) {
                requireKept(variable.initializer, "initializer of", variable.name);
            }
        }
    }

    /// The removed variable in whose scope the node lies, as its initializer does; else noNode.
    NodeId removedOwner(std::string_view name) const {
        for (std::size_t slash = name.rfind('/'); slash != std::string_view::npos; slash = name.rfind('/')) {
            name = name.substr(0, slash);
            if (const NodeId id = graph_.find(name); id != noNode && isVariable(graph_[id])) {
                return isRemoved(id) ? id : noNode;
            }
        }
        return noNode;
    }

    void removeLeftovers() {
        std::vector<NodeId> owners(graph_.size());
        std::vector<NodeId> staying;
        for (NodeId id = 0; id < graph_.size(); ++id) {
            owners[id] = isVariable(graph_[id]) ? noNode : removedOwner(graph_[id].name);
            if (!isRemoved(id) && (owners[id] == noNode || graph_[id].name.ends_with("/Assign"))) {
                staying.push_back(id);
            }
        }
        std::vector<Node> remaining(graph_.nodes().begin(), graph_.nodes().end());
        for (NodeId id = 0; id < graph_.size(); ++id) {
            remaining[id] = isRemoved(id) ? Node{} : remaining[id];
        }
        for (const NodeId id : dependencyOrder(remaining, staying)) {
            owners[id] = noNode;
        }
        for (NodeId id = 0; id < graph_.size(); ++id) {
            cause_[id] = isRemoved(id) ? cause_[id] : owners[id];
        }
    }

    std::vector<std::string> remainingInputs(NodeId id) const {
        const Node& node = graph_[id];
        const std::vector<std::string> names = graph_.inputNames(id);
        std::vector<std::string> remaining;
        for (int i = 0; i < std::ssize(names); ++i) {
            const bool isData = i < std::ssize(node.inputs);
            if (isData ? isDroppedInput(id, i) : isRemoved(graph_.find(std::string_view(names[i]).substr(1)))) {
                continue;
            }
            remaining.push_back(names[i]);
            if (const auto saver = droppedEntries_.find(isData ? node.inputs[i].node : noNode);
                saver != droppedEntries_.end()) {
                const int index = node.inputs[i].index;
                const auto before = std::distance(saver->second.begin(), saver->second.lower_bound(index));
                remaining.back() = graph_.tensorName({saver->first, index - static_cast<int>(before)});
            }
        }
        return remaining;
    }

    template <class Entry>
    std::vector<Entry> remainingEntries(NodeId saver, std::span<const Entry> entries) const {
        std::vector<Entry> remaining;
        for (int i = 0; i < std::ssize(entries); ++i) {
            if (!isDropped(saver, i)) {
                remaining.push_back(entries[i]);
            }
        }
        return remaining;
    }

    void shortenLists(GraphEditor& editor, int index, NodeId saver) const {
        const Node& node = graph_[saver];
        const char* dtypes = node.opName == "SaveSlices" ? "T" : "dtypes";
        editor.setAttribute(index, saver, dtypes, remainingEntries(saver, node.types(dtypes)));
        editor.clearAttribute(index, saver, "_output_shapes");
        for (const int input : {keysInput, slicesInput}) {
            const Tensor list = listAt(node, input);
            const Tensor shorter = Tensor::vector(remainingEntries(saver, list.values<std::string>()));
            editor.setAttribute(index, node.inputs[input].node, "value", sourceOf(shorter));
            editor.clearAttribute(index, node.inputs[input].node, "_output_shapes");
        }
    }

    const Network& network_;
    const Graph& graph_;
    const Unwanted& unwanted_;
    /// For each removed node, the unwanted one that it needs; else noNode.
    std::vector<NodeId> cause_;
    /// For ops that save or restore several tensors, the positions of those that go.
    std::map<NodeId, std::set<int>> droppedEntries_;
};

Snapshot removeUnwanted(const Snapshot& model, const Unwanted& unwanted) {
    require(!hasObjectGraph(*model),
            "TensorFlow 2 rebuilds every object of this SavedModel and would miss it; freeze the model, or remove it "
            "from the weights converted to a checkpoint");
    const Snapshot withKeys =
        model->stored ? withStored(model, withKeysChanged(model->stored->tensors(), {}, unwanted.keys)) : model;
    if (model->metaGraphs.empty()) {
        return withKeys;
    }
    GraphEditor editor(model);
    for (int index = 0; index < std::ssize(model->metaGraphs); ++index) {
        const Network network(model, model->metaGraphs[index]);
        Remover(network, unwanted).apply(editor, index);
    }
    return editor.finish(withKeys->stored);
}

}  // namespace

Snapshot remove(const Snapshot& model, std::span<const std::string> names) {
    const MetaGraph* metaGraph = defaultMetaGraph(*model);
    const auto network = metaGraph != nullptr ? std::make_unique<Network>(model, *metaGraph) : nullptr;
    const std::vector<TensorRow> rows = tensorRows(*model, network.get());
    Unwanted unwanted;
    for (const std::string& name : names) {
        const bool isKey = model->stored != nullptr && model->stored->find(name) != nullptr;
        const NodeId id = metaGraph != nullptr ? metaGraph->graph->find(parseTensorName(name).node) : noNode;
        if (!isKey && id != noNode && !isVariable((*metaGraph->graph)[id])) {
            unwanted.nodes.insert((*metaGraph->graph)[id].name);
        } else {
            const TensorRow& row = findRow(rows, name);
            (row.stored != nullptr ? unwanted.keys : unwanted.nodes).insert(row.name);
        }
    }
    return removeUnwanted(model, unwanted);
}

Snapshot removeOptimizerState(const Snapshot& model) {
    Unwanted unwanted;
    for (const StoredTensor& tensor : model->stored ? model->stored->tensors() : std::span<const StoredTensor>()) {
        if (tensor.role == StoredTensor::Role::OptimizerState) {
            unwanted.keys.insert(tensor.name);
        }
    }
    require(!unwanted.keys.empty(), "{} stores no optimizer state", model->path);
    return removeUnwanted(model, unwanted);
}

}  // namespace tensorscope
