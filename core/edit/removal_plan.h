#pragma once

#include "core/formats/editing/name_changes.h"
#include "core/formats/editing/pruning.h"

#include <set>

namespace tensorscope {

/// Works out what goes with some nodes of a graph: all that is computed from them, and their share of saving,
/// restoring and initializing.
class RemovalPlan {
public:
    /// In a function that saves or restores, a control input only makes sure that everything runs.
    enum class Place { MainGraph, SaverFunction };

    /// `keys` are those of the checkpoint's tensors that go.
    RemovalPlan(const Graph& graph, const FunctionLibrary& library, std::span<const NodeId> roots, const NameSet& keys,
                Place place);

    bool isRemoved(NodeId id) const { return id != noNode && cause_[id] != noNode; }
    /// Throws if the node goes, saying that the `role` of that name needs it.
    void requireKept(NodeId id, std::string_view role, std::string_view name) const;

    /// The nodes that call a function which saves or restores. They stay, with fewer arguments.
    const std::set<NodeId>& saverCalls() const { return saverCalls_; }
    std::vector<int> droppedInputsOf(NodeId id) const;

    Pruning pruning() const;

private:
    Tensor listAt(const Node& node, int input) const;
    void dropEntries(NodeId saver, const NameSet& keys);
    bool isDropped(NodeId saver, int entry) const;
    bool isDroppedInput(NodeId id, int input) const;
    bool canDoWithout(const Node& node, NodeId control) const;
    NodeId inheritedCause(NodeId id) const;
    void spread();
    NodeId removedOwner(std::string_view name) const;
    void removeLeftovers();
    void shortenLists(NodeId saver, Pruning& pruning) const;

    const Graph& graph_;
    Place place_;
    /// For each removed node, the unwanted one that it needs; else noNode.
    std::vector<NodeId> cause_;
    /// For ops that save or restore several tensors, the rising positions of those that go.
    std::map<NodeId, std::vector<int>> droppedEntries_;
    std::set<NodeId> saverCalls_;
};

}  // namespace tensorscope
