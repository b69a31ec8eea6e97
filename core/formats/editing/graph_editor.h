#pragma once

#include "core/formats/editing/name_changes.h"
#include "core/model/model.h"

namespace tensorscope {

class MessageDraft;
struct Pruning;

/// Changes the graphs in a model's message, and keeps all else, known or not. A graph is named by
/// its position among the model's MetaGraphs.
class GraphEditor {
public:
    explicit GraphEditor(const Snapshot& model);
    ~GraphEditor();

    void setAttribute(int graph, NodeId node, std::string_view name, const AttributeValue& value);
    void clearAttribute(int graph, NodeId node, std::string_view name);
    /// The other nodes' ids change, so it comes last.
    void prune(int graph, const Pruning& pruning);
    void prune(int graph, const Function& function, const Pruning& pruning);
    /// As removeVariableObjects() does.
    void removeObjects(int graph, const TensorStore& checkpoint, const NameSet& keys);
    /// Nodes, shared names and the keys that savers use, in every graph.
    void rename(const Renaming& renaming);

    Snapshot finish(TensorStorePointer stored) const;

private:
    std::unique_ptr<MessageDraft> draft_;
};

}  // namespace tensorscope
