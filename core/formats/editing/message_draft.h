#pragma once

#include "core/formats/graphs/file_message.h"
#include "proto/graph.pb.h"

#include <vector>

namespace tensorscope {

/// The model's message. Throws if it has none.
FileMessagePointer messageOf(const Model& model);
/// The graph of one of the model's MetaGraphs.
const tensorflow::LazyGraph& graphOf(const FileMessage& message, int index);

/// A copy of `node` on `arena` that points to the same attributes, so that no constant is copied.
tensorflow::NodeDef& shallowCopy(const tensorflow::NodeDef& node, google::protobuf::Arena* arena);

/// A copy of a model's message, to be changed. It shares nodes, attributes and functions with the original, so those
/// are changed only through what ownNode() and ownLibrary() give, and attributes are replaced, never changed.
class MessageDraft {
public:
    /// Throws if a change to the message would lose a part of its file.
    explicit MessageDraft(Snapshot model);

    int graphCount() const { return static_cast<int>(graphs_.size()); }
    tensorflow::LazyGraph& graph(int index) { return *graphs_.at(index); }
    /// Null for a bare graph.
    tensorflow::LazyMetaGraph* metaGraph(int index) { return metaGraphs_.empty() ? nullptr : metaGraphs_.at(index); }
    /// For a lone VariableDef.
    tensorflow::VariableDef& variableDef() { return dynamic_cast<tensorflow::VariableDef&>(message_->mutableRoot()); }

    tensorflow::NodeDef& ownNode(int graph, NodeId id);
    tensorflow::LazyGraph::Library& ownLibrary(int graph);

    Snapshot finish(TensorStorePointer stored) const;

private:
    void copyGraph(const tensorflow::LazyGraph& from, tensorflow::LazyGraph& to);
    void copyMetaGraph(const tensorflow::LazyMetaGraph& from, tensorflow::LazyMetaGraph& to);

    Snapshot model_;
    std::shared_ptr<FileMessage> message_;
    std::vector<tensorflow::LazyGraph*> graphs_;
    std::vector<tensorflow::LazyMetaGraph*> metaGraphs_;
};

}  // namespace tensorscope
