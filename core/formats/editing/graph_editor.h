#pragma once

#include "core/formats/editing/name_changes.h"
#include "core/model/model.h"

namespace tensorscope {

class MessageDraft;

/// Changes the graphs in a model's message, and keeps all else, known or not. It checks nothing. A graph is named by
/// its position among the model's MetaGraphs.
class GraphEditor {
public:
    explicit GraphEditor(const Snapshot& model);
    ~GraphEditor();

    void setAttribute(int graph, NodeId node, std::string_view name, const AttributeValue& value);
    void clearAttribute(int graph, NodeId node, std::string_view name);
    /// As a file spells them.
    void setInputs(int graph, NodeId node, const std::vector<std::string>& inputs);
    /// Collections forget them too. The other nodes' ids change.
    void removeNodes(int graph, const NameSet& nodes);
    /// Nodes, shared names and the keys that savers use, in every graph.
    void rename(const Renaming& renaming);

    Snapshot finish(TensorStorePointer stored) const;

private:
    std::unique_ptr<MessageDraft> draft_;
};

/// Whether TensorFlow 2 rebuilds Python objects from the model, each variable among them.
bool hasObjectGraph(const Model& model);

/// A checkpoint's tensors under new names and without those removed. An object graph among them follows suit.
std::vector<StoredTensor> withKeysChanged(std::span<const StoredTensor> tensors, const Renaming& renaming,
                                          const NameSet& removed);

}  // namespace tensorscope
