#include "core/formats/editing/graph_editor.h"

#include "core/base/error.h"
#include "core/formats/checkpoint/tensor_roles.h"
#include "core/formats/editing/attribute_writer.h"
#include "core/formats/editing/message_draft.h"
#include "core/formats/editing/references.h"
#include "proto/checkpoint.pb.h"

namespace tensorscope {
namespace {

TensorSourcePointer changedObjectGraph(const TensorSourcePointer& source, const Renaming& renaming,
                                       const NameSet& removed) {
    tensorflow::TrackableObjectGraph objects;
    require(parseQuietly(source->read().only<std::string>(), objects), "the checkpoint's object graph is damaged");
    const std::string before = objects.SerializeAsString();
    for (auto& object : *objects.mutable_nodes()) {
        for (int i = object.attributes_size(); i-- > 0;) {
            auto& value = *object.mutable_attributes(i);
            if (removed.contains(value.checkpoint_key())) {
                object.mutable_attributes()->DeleteSubrange(i, 1);
            } else {
                value.set_checkpoint_key(renamed(value.checkpoint_key(), renaming));
                value.set_full_name(renamed(value.full_name(), renaming));
            }
        }
    }
    std::string after = objects.SerializeAsString();
    return after == before ? source : sourceOf(Tensor::scalar(std::move(after)));
}

}  // namespace

GraphEditor::GraphEditor(const Snapshot& model) : draft_(std::make_unique<MessageDraft>(model)) {}

GraphEditor::~GraphEditor() = default;

void GraphEditor::setAttribute(int graph, NodeId node, std::string_view name, const AttributeValue& value) {
    writeAttribute(draft_->ownNode(graph, node), name, value);
}

void GraphEditor::clearAttribute(int graph, NodeId node, std::string_view name) {
    dropAttribute(draft_->ownNode(graph, node), name);
}

void GraphEditor::setInputs(int graph, NodeId node, const std::vector<std::string>& inputs) {
    draft_->ownNode(graph, node).mutable_input()->Assign(inputs.begin(), inputs.end());
}

void GraphEditor::removeNodes(int graph, const NameSet& nodes) {
    removeEverywhere(*draft_, graph, nodes);
}

void GraphEditor::rename(const Renaming& renaming) {
    for (int graph = 0; graph < draft_->graphCount(); ++graph) {
        renameEverywhere(*draft_, graph, renaming);
    }
}

Snapshot GraphEditor::finish(TensorStorePointer stored) const {
    return draft_->finish(std::move(stored));
}

bool hasObjectGraph(const Model& model) {
    return model.format == Format::SavedModel &&
           std::ranges::any_of(messageOf(model)->as<tensorflow::LazySavedModel>().meta_graphs(),
                               [](const auto& metaGraph) { return !metaGraph.object_graph_def().empty(); });
}

std::vector<StoredTensor> withKeysChanged(std::span<const StoredTensor> tensors, const Renaming& renaming,
                                          const NameSet& removed) {
    std::vector<StoredTensor> changed;
    for (const StoredTensor& tensor : tensors) {
        if (!removed.contains(tensor.name)) {
            const bool isObjectGraph = tensor.name == objectGraphKey;
            changed.push_back({renamed(tensor.name, renaming),
                               isObjectGraph ? changedObjectGraph(tensor.source, renaming, removed) : tensor.source});
        }
    }
    describeTensors(changed);
    return changed;
}

}  // namespace tensorscope
