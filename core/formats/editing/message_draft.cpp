#include "core/formats/editing/message_draft.h"

#include "core/base/error.h"
#include "core/formats/graphs/graph_files.h"

namespace tensorscope {
namespace {

namespace pb = google::protobuf;
using tensorflow::LazyGraph;
using tensorflow::LazyMetaGraph;
using tensorflow::LazySavedModel;
using tensorflow::NodeDef;

void copyUnknownFields(const pb::Message& from, pb::Message& to) {
    if (const pb::UnknownFieldSet& unknown = from.GetReflection()->GetUnknownFields(from); !unknown.empty()) {
        to.GetReflection()->MutableUnknownFields(&to)->MergeFrom(unknown);
    }
}

/// A message on an arena never frees its parts, so it may point to those of another.
template <class Part>
void share(const pb::RepeatedPtrField<Part>& from, pb::RepeatedPtrField<Part>& to) {
    to.Reserve(from.size());
    for (const Part& part : from) {
        to.UnsafeArenaAddAllocated(const_cast<Part*>(&part));
    }
}

}  // namespace

FileMessagePointer messageOf(const Model& model) {
    auto message = std::dynamic_pointer_cast<const FileMessage>(model.original);
    require(message != nullptr, "{} holds no graph: it is a {}", model.path, model.description);
    return message;
}

const LazyGraph& graphOf(const FileMessage& message, int index) {
    if (message.kind().format == Format::SavedModel) {
        return message.as<LazySavedModel>().meta_graphs(index).graph_def();
    }
    return message.kind().format == Format::Graph ? message.as<LazyGraph>() : message.as<LazyMetaGraph>().graph_def();
}

NodeDef& shallowCopy(const NodeDef& node, pb::Arena* arena) {
    NodeDef& copy = *pb::Arena::CreateMessage<NodeDef>(arena);
    copy.set_name(node.name());
    copy.set_op(node.op());
    copy.set_device(node.device());
    *copy.mutable_input() = node.input();
    share(node.attr(), *copy.mutable_attr());
    if (node.has_experimental_debug_info()) {
        *copy.mutable_experimental_debug_info() = node.experimental_debug_info();
    }
    if (node.has_experimental_type()) {
        *copy.mutable_experimental_type() = node.experimental_type();
    }
    copyUnknownFields(node, copy);
    return copy;
}

MessageDraft::MessageDraft(Snapshot model) : model_(std::move(model)) {
    const FileMessagePointer base = messageOf(*model_);
    if (const auto& unknown = base->unknownText()) {
        fail("{}: a change would lose the unknown field {}", base->path(), unknown->firstField);
    }
    message_ = std::make_shared<FileMessage>(base->path(), model_->format, base->encoding(), base);
    pb::Message& root = message_->mutableRoot();
    if (auto* savedModel = dynamic_cast<LazySavedModel*>(&root)) {
        const auto& from = base->as<LazySavedModel>();
        savedModel->set_saved_model_schema_version(from.saved_model_schema_version());
        for (const LazyMetaGraph& metaGraph : from.meta_graphs()) {
            copyMetaGraph(metaGraph, *savedModel->add_meta_graphs());
        }
        copyUnknownFields(from, root);
    } else if (auto* metaGraph = dynamic_cast<LazyMetaGraph*>(&root)) {
        copyMetaGraph(base->as<LazyMetaGraph>(), *metaGraph);
    } else if (auto* graph = dynamic_cast<LazyGraph*>(&root)) {
        copyGraph(base->as<LazyGraph>(), *graph);
    } else {
        root.CopyFrom(base->root());
    }
}

NodeDef& MessageDraft::ownNode(int graph, NodeId id) {
    pb::Arena* arena = message_->root().GetArena();
    NodeDef*& node = graphs_.at(graph)->mutable_node()->pointer_begin()[id];
    if (node->GetArena() != arena) {
        node = &shallowCopy(*node, arena);
    }
    return *node;
}

LazyGraph::Library& MessageDraft::ownLibrary(int graph) {
    LazyGraph& owner = *graphs_.at(graph);
    if (owner.has_library() && owner.library().GetArena() != owner.GetArena()) {
        const LazyGraph::Library* shared = owner.unsafe_arena_release_library();
        *owner.mutable_library() = *shared;
    }
    return *owner.mutable_library();
}

Snapshot MessageDraft::finish(TensorStorePointer stored) const {
    auto model = std::make_shared<Model>(*model_);
    model->stored = std::move(stored);
    readMessage(*model, message_);
    return model;
}

void MessageDraft::copyGraph(const LazyGraph& from, LazyGraph& to) {
    share(from.node(), *to.mutable_node());
    if (from.has_library()) {
        to.unsafe_arena_set_allocated_library(const_cast<LazyGraph::Library*>(&from.library()));
    }
    if (from.has_versions()) {
        *to.mutable_versions() = from.versions();
    }
    copyUnknownFields(from, to);
    graphs_.push_back(&to);
}

void MessageDraft::copyMetaGraph(const LazyMetaGraph& from, LazyMetaGraph& to) {
    copyGraph(from.graph_def(), *to.mutable_graph_def());
    if (from.has_meta_info_def()) {
        *to.mutable_meta_info_def() = from.meta_info_def();
    }
    if (from.has_saver_def()) {
        *to.mutable_saver_def() = from.saver_def();
    }
    if (from.has_object_graph_def()) {
        to.set_object_graph_def(from.object_graph_def());
    }
    *to.mutable_collection_def() = from.collection_def();
    *to.mutable_signature_def() = from.signature_def();
    *to.mutable_asset_file_def() = from.asset_file_def();
    copyUnknownFields(from, to);
    metaGraphs_.push_back(&to);
}

}  // namespace tensorscope
