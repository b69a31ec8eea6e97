#include "core/edit/removal_plan.h"

#include "core/base/error.h"
#include "core/model/tracing.h"

#include <utility>

namespace tensorscope {
namespace {

constexpr int keysInput = 1;
constexpr int slicesInput = 2;
constexpr int firstSavedInput = 3;

bool savesOrRestores(const Node& node) {
    return isOneOf(node, {"SaveV2", "SaveSlices", "RestoreV2"});
}

bool callsSaver(const Node& node, const FunctionLibrary& library) {
    return node.opName == "StatefulPartitionedCall" &&
           std::ranges::any_of(library.get(node.function("f").name).body->nodes(), savesOrRestores);
}

}  // namespace

RemovalPlan::RemovalPlan(const Graph& graph, const FunctionLibrary& library, std::span<const NodeId> roots,
                         const NameSet& keys, Place place)
    : graph_(graph), place_(place), cause_(graph.size(), noNode) {
    for (const NodeId root : roots) {
        cause_[root] = root;
    }
    for (NodeId id = 0; id < graph.size(); ++id) {
        if (savesOrRestores(graph[id]) && listAt(graph[id], slicesInput)) {
            dropEntries(id, keys);
        } else if (place == Place::MainGraph && callsSaver(graph[id], library)) {
            saverCalls_.insert(id);
        }
    }
    spread();
    removeLeftovers();
}

void RemovalPlan::requireKept(NodeId id, std::string_view role, std::string_view name) const {
    if (isRemoved(id)) {
        fail("'{}' cannot be removed, as the {} '{}' needs it", graph_[cause_[id]].name, role, name);
    }
}

std::vector<int> RemovalPlan::droppedInputsOf(NodeId id) const {
    std::vector<int> dropped;
    for (int i = 0; i < std::ssize(graph_[id].inputs); ++i) {
        if (isDroppedInput(id, i)) {
            dropped.push_back(i);
        }
    }
    return dropped;
}

Pruning RemovalPlan::pruning() const {
    Pruning pruning;
    for (NodeId id = 0; id < graph_.size(); ++id) {
        pruning.isRemoved.push_back(isRemoved(id));
        if (isRemoved(id)) {
            continue;
        }
        const Node& node = graph_[id];
        for (int i = 0; i < std::ssize(node.inputs); ++i) {
            if (const auto saver = droppedEntries_.find(node.inputs[i].node); saver != droppedEntries_.end()) {
                const int output = node.inputs[i].index;
                const auto before = std::ranges::lower_bound(saver->second, output) - saver->second.begin();
                pruning.changes[id].newOutputs[i] = output - static_cast<int>(before);
            }
        }
        if (droppedEntries_.contains(id)) {
            shortenLists(id, pruning);
        } else if (saverCalls_.contains(id)) {
            Pruning::Change& change = pruning.changes[id];
            change.droppedInputs = droppedInputsOf(id);
            change.attributes = {{"Tin", withoutPositions(node.types("Tin"), change.droppedInputs)}};
        }
    }
    return pruning;
}

/// No tensor unless that input is a constant list of strings.
Tensor RemovalPlan::listAt(const Node& node, int input) const {
    const NodeId id = input < std::ssize(node.inputs) ? node.inputs[input].node : noNode;
    const TensorSourcePointer list = id != noNode ? constantOf(graph_[id]) : nullptr;
    return list != nullptr && list->dtype() == DType::String ? list->read() : Tensor();
}

void RemovalPlan::dropEntries(NodeId saver, const NameSet& keys) {
    const Tensor listed = listAt(graph_[saver], keysInput);
    for (int entry = 0; entry < listed.count(); ++entry) {
        if (keys.contains(listed.data<std::string>()[entry])) {
            droppedEntries_[saver].push_back(entry);
        }
    }
    if (droppedEntries_.contains(saver) && std::ssize(droppedEntries_[saver]) == listed.count()) {
        cause_[saver] = saver;
    }
}

bool RemovalPlan::isDropped(NodeId saver, int entry) const {
    const auto found = droppedEntries_.find(saver);
    return found != droppedEntries_.end() && std::ranges::binary_search(found->second, entry);
}

bool RemovalPlan::isDroppedInput(NodeId id, int input) const {
    return saverCalls_.contains(id) ? isRemoved(graph_[id].inputs[input].node)
                                    : graph_[id].opName.starts_with("Save") && isDropped(id, input - firstSavedInput);
}

/// An op that groups initializers or restores does as well with one less.
bool RemovalPlan::canDoWithout(const Node& node, NodeId control) const {
    return place_ == Place::SaverFunction || (node.opName == "NoOp" && isAssignment(graph_[control]) &&
                                              isRemoved(originOfInput(graph_, graph_[control], 0).node));
}

NodeId RemovalPlan::inheritedCause(NodeId id) const {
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

void RemovalPlan::spread() {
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

/// The removed variable in whose scope the node lies, as its initializer does; else noNode.
NodeId RemovalPlan::removedOwner(std::string_view name) const {
    for (std::size_t slash = name.rfind('/'); slash != std::string_view::npos; slash = name.rfind('/')) {
        name = name.substr(0, slash);
        if (const NodeId id = graph_.find(name); id != noNode && isVariable(graph_[id])) {
            return isRemoved(id) ? id : noNode;
        }
    }
    return noNode;
}

void RemovalPlan::removeLeftovers() {
    std::vector<NodeId> owners(graph_.size());
    std::vector<NodeId> staying;
    std::vector<Node> remaining(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
        owners[id] = isVariable(graph_[id]) ? noNode : removedOwner(graph_[id].name);
        if (isRemoved(id)) {
            continue;
        }
        remaining[id].inputs = graph_[id].inputs;
        remaining[id].controlInputs = graph_[id].controlInputs;
        if (owners[id] == noNode || graph_[id].name.ends_with("/Assign")) {
            staying.push_back(id);
        }
    }
    for (const NodeId id : dependencyOrder(remaining, staying)) {
        owners[id] = noNode;
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
        cause_[id] = isRemoved(id) ? cause_[id] : owners[id];
    }
}

void RemovalPlan::shortenLists(NodeId saver, Pruning& pruning) const {
    const Node& node = graph_[saver];
    const std::vector<int>& dropped = droppedEntries_.at(saver);
    const char* dtypes = node.opName == "SaveSlices" ? "T" : "dtypes";
    pruning.changes[saver].droppedInputs = droppedInputsOf(saver);
    pruning.changes[saver].attributes = {{dtypes, withoutPositions(node.types(dtypes), dropped)}};
    for (const int input : {keysInput, slicesInput}) {
        const Tensor list = listAt(node, input);
        const Tensor shorter = Tensor::vector(withoutPositions(list.values<std::string>(), dropped));
        pruning.changes[node.inputs[input].node].attributes = {{"value", sourceOf(shorter)}};
    }
}

}  // namespace tensorscope
