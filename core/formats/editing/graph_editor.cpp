#include "core/formats/editing/graph_editor.h"

#include "core/formats/editing/attribute_writer.h"
#include "core/formats/editing/message_draft.h"
#include "core/formats/editing/object_graphs.h"
#include "core/formats/editing/pruning.h"
#include "core/formats/editing/references.h"

namespace tensorscope {

GraphEditor::GraphEditor(const Snapshot& model) : draft_(std::make_unique<MessageDraft>(model)) {}

GraphEditor::~GraphEditor() = default;

void GraphEditor::setAttribute(int graph, NodeId node, std::string_view name, const AttributeValue& value) {
    writeAttribute(draft_->ownNode(graph, node), name, value);
}

void GraphEditor::clearAttribute(int graph, NodeId node, std::string_view name) {
    dropAttribute(draft_->ownNode(graph, node), name);
}

void GraphEditor::prune(int graph, const Pruning& pruning) {
    pruneGraph(*draft_, graph, pruning);
}

void GraphEditor::prune(int graph, const Function& function, const Pruning& pruning) {
    pruneFunction(*draft_, graph, function, pruning);
}

void GraphEditor::removeObjects(int graph, const TensorStore& checkpoint, const NameSet& keys) {
    removeVariableObjects(*draft_, graph, checkpoint, keys);
}

void GraphEditor::rename(const Renaming& renaming) {
    for (int graph = 0; graph < draft_->graphCount(); ++graph) {
        renameEverywhere(*draft_, graph, renaming);
    }
}

Snapshot GraphEditor::finish(TensorStorePointer stored) const {
    return draft_->finish(std::move(stored));
}

}  // namespace tensorscope
