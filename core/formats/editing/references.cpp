#include "core/formats/editing/references.h"

#include "core/base/callback.h"
#include "core/formats/editing/attribute_writer.h"
#include "core/formats/editing/message_draft.h"
#include "core/graph/tensor_proto.h"
#include "proto/model.pb.h"

namespace tensorscope {
namespace {

namespace pb = google::protobuf;
using tensorflow::AttrValue;
using tensorflow::NodeDef;

constexpr std::string_view colocation = "_class";
constexpr std::string_view colocationPrefix = "loc:@";

/// The node's name within "node", "node:1", "^node" or "loc:@node".
std::string_view nodeIn(std::string_view reference) {
    const bool isColocation = reference.starts_with(colocationPrefix);
    return parseTensorName(reference.substr(isColocation ? colocationPrefix.size() : reference.starts_with('^'))).node;
}

const AttrValue& attributeOf(const NodeDef& node, std::string_view name) {
    const auto found = std::ranges::find(node.attr(), name, &tensorflow::AttrEntry::key);
    return found == node.attr().end() ? AttrValue::default_instance() : found->value();
}

std::vector<std::string> colocationsOf(const NodeDef& node) {
    const auto& list = attributeOf(node, colocation).list().s();
    return {list.begin(), list.end()};
}

/// Collections hold messages of many types, such as those of loops and queues, so this goes by the wire alone: it
/// offers every field, at any depth, that could be a name. Returns whether `visit` accepted one, which it may change.
bool visitNames(std::string& message, Callback<bool(std::string&)> visit, int depth = 0) {
    constexpr int deepest = 32;
    pb::UnknownFieldSet fields;
    if (depth == deepest || !fields.ParseFromString(message)) {
        return false;
    }
    bool isAccepted = false;
    for (int i = 0; i < fields.field_count(); ++i) {
        if (pb::UnknownField& field = *fields.mutable_field(i); field.type() == field.TYPE_LENGTH_DELIMITED) {
            std::string& bytes = *field.mutable_length_delimited();
            isAccepted |= visit(bytes) || visitNames(bytes, visit, depth + 1);
        }
    }
    if (isAccepted) {
        fields.SerializeToString(&message);
    }
    return isAccepted;
}

class Renamer {
public:
    explicit Renamer(const Renaming& renaming) : renaming_(renaming.begin(), renaming.end(), renaming.size()) {}

    void renameInGraph(MessageDraft& draft, int graph) const {
        const auto& nodes = draft.graph(graph).node();
        const NameSet keyLists = keyListsOf(nodes);
        for (NodeId id = 0; id < nodes.size(); ++id) {
            const auto own = [&]() -> NodeDef& { return draft.ownNode(graph, id); };
            renameResources(nodes[id], keyLists, own);
            if (mentionsAny(nodes[id])) {
                renameInNode(own());
            }
        }
        for (int i = 0; i < draft.graph(graph).library().function_size(); ++i) {
            if (const auto function = renamedFunction(draft.graph(graph).library().function(i))) {
                draft.ownLibrary(graph).set_function(i, *function);
            }
        }
    }

    void renameInMetaGraph(tensorflow::LazyMetaGraph& metaGraph) const {
        for (tensorflow::CollectionEntry& entry : *metaGraph.mutable_collection_def()) {
            renameInCollection(*entry.mutable_value());
        }
        for (tensorflow::SignatureEntry& entry : *metaGraph.mutable_signature_def()) {
            for (auto* tensors : {entry.mutable_value()->mutable_inputs(), entry.mutable_value()->mutable_outputs()}) {
                for (auto& tensor : *tensors) {
                    renameInTensor(*tensor.mutable_value());
                }
            }
        }
        for (tensorflow::AssetFileDef& asset : *metaGraph.mutable_asset_file_def()) {
            renameInTensor(*asset.mutable_tensor_info());
        }
        if (metaGraph.has_saver_def()) {
            tensorflow::SaverDef& saver = *metaGraph.mutable_saver_def();
            rename(*saver.mutable_filename_tensor_name());
            rename(*saver.mutable_save_tensor_name());
            rename(*saver.mutable_restore_op_name());
        }
        if (metaGraph.has_object_graph_def()) {
            renameInObjects(*metaGraph.mutable_object_graph_def());
        }
    }

private:
    bool rename(std::string& reference) const {
        const std::string_view node = nodeIn(reference);
        const auto found = renaming_.find(node);
        if (found != renaming_.end()) {
            reference.replace(node.data() - reference.data(), node.size(), found->second);
        }
        return found != renaming_.end();
    }

    /// Whether any changed.
    template <class References>
    bool renameAll(References&& references) const {
        bool isChanged = false;
        for (std::string& reference : references) {
            isChanged |= rename(reference);
        }
        return isChanged;
    }

    bool mentionsAny(const NodeDef& node) const {
        const auto isRenamed = [&](const std::string& reference) { return renaming_.contains(nodeIn(reference)); };
        return isRenamed(node.name()) || std::ranges::any_of(node.input(), isRenamed) ||
               std::ranges::any_of(attributeOf(node, colocation).list().s(), isRenamed);
    }

    void renameInNode(NodeDef& node) const {
        rename(*node.mutable_name());
        renameAll(*node.mutable_input());
        if (std::vector<std::string> neighbours = colocationsOf(node); renameAll(neighbours)) {
            writeAttribute(node, colocation, neighbours);
        }
    }

    /// The constants from which ops that save and restore take their checkpoint keys.
    static NameSet keyListsOf(const pb::RepeatedPtrField<NodeDef>& nodes) {
        const NameSet ops{"Save", "SaveSlices", "SaveV2", "Restore", "RestoreSlice", "RestoreV2"};
        NameSet lists;
        for (const NodeDef& node : nodes) {
            if (ops.contains(node.op()) && node.input_size() > 1) {
                lists.insert(node.input(1).substr(0, node.input(1).find(':')));
            }
        }
        return lists;
    }

    /// Unlike the names of nodes, shared names and keys mean the same within a function.
    void renameResources(const NodeDef& node, const NameSet& keyLists, Callback<NodeDef&()> own) const {
        if (const auto shared = renaming_.find(attributeOf(node, "shared_name").s()); shared != renaming_.end()) {
            writeAttribute(own(), "shared_name", std::string(shared->second));
        }
        const tensorflow::TensorProto& value = attributeOf(node, "value").tensor();
        if (keyLists.contains(node.name()) && dtypeFromProto(value.dtype()) == DType::String) {
            Tensor keys = tensorFromProto(value);
            const auto isRenamed = [&](const std::string& key) { return renaming_.contains(key); };
            if (std::ranges::any_of(keys.values<std::string>(), isRenamed)) {
                for (std::string& key : keys.mutableValues<std::string>()) {
                    if (isRenamed(key)) {
                        key = renaming_.at(key);
                    }
                }
                writeAttribute(own(), "value", sourceOf(keys));
            }
        }
    }

    std::optional<std::string> renamedFunction(const std::string& bytes) const {
        pb::Arena arena;
        auto& function = *pb::Arena::CreateMessage<tensorflow::FunctionDef>(&arena);
        if (!parseQuietly(bytes, function)) {
            return std::nullopt;
        }
        const NameSet keyLists = keyListsOf(function.node_def());
        bool isChanged = false;
        for (NodeDef& node : *function.mutable_node_def()) {
            renameResources(node, keyLists, [&]() -> NodeDef& {
                isChanged = true;
                return node;
            });
        }
        return isChanged ? std::optional(function.SerializeAsString()) : std::nullopt;
    }

    void renameInCollection(tensorflow::CollectionDef& collection) const {
        const auto renameField = [&](std::string& field) { return rename(field); };
        if (collection.has_node_list()) {
            renameAll(*collection.mutable_node_list()->mutable_value());
        }
        for (int i = 0; i < collection.bytes_list().value_size(); ++i) {
            visitNames(*collection.mutable_bytes_list()->mutable_value(i), renameField);
        }
        for (int i = 0; i < collection.any_list().value_size(); ++i) {
            visitNames(*collection.mutable_any_list()->mutable_value(i)->mutable_value(), renameField);
        }
    }

    void renameInTensor(tensorflow::TensorInfo& tensor) const {
        if (tensor.has_coo_sparse()) {
            tensorflow::TensorInfo::CooSparse& sparse = *tensor.mutable_coo_sparse();
            rename(*sparse.mutable_values_tensor_name());
            rename(*sparse.mutable_indices_tensor_name());
            rename(*sparse.mutable_dense_shape_tensor_name());
        } else if (tensor.has_composite_tensor()) {
            for (tensorflow::TensorInfo& component : *tensor.mutable_composite_tensor()->mutable_components()) {
                renameInTensor(component);
            }
        } else if (!tensor.name().empty()) {
            rename(*tensor.mutable_name());
        }
    }

    void renameInObjects(std::string& bytes) const {
        tensorflow::SavedObjectGraph objects;
        if (!parseQuietly(bytes, objects)) {
            return;
        }
        bool isChanged = false;
        for (tensorflow::SavedObject& object : *objects.mutable_nodes()) {
            isChanged |= object.has_variable() && rename(*object.mutable_variable()->mutable_name());
            isChanged |= object.has_constant() && rename(*object.mutable_constant()->mutable_operation());
        }
        if (isChanged) {
            bytes = objects.SerializeAsString();
        }
    }

    /// Every input of every node is looked up, for which a tree is too slow.
    std::unordered_map<std::string_view, std::string_view> renaming_;
};

/// Returns whether that left the list empty.
bool eraseIf(pb::RepeatedPtrField<std::string>& list, Callback<bool(std::string&)> isErased) {
    const int size = list.size();
    list.erase(std::remove_if(list.begin(), list.end(), isErased), list.end());
    return size > 0 && list.empty();
}

}  // namespace

void renameEverywhere(MessageDraft& draft, int graph, const Renaming& renaming) {
    const Renamer renamer(renaming);
    renamer.renameInGraph(draft, graph);
    if (tensorflow::LazyMetaGraph* metaGraph = draft.metaGraph(graph)) {
        renamer.renameInMetaGraph(*metaGraph);
    }
}

void removeEverywhere(MessageDraft& draft, int graph, const NameSet& nodes) {
    const auto isRemoved = [&](const std::string& reference) { return nodes.contains(nodeIn(reference)); };
    pb::RepeatedPtrField<NodeDef>& list = *draft.graph(graph).mutable_node();
    int kept = 0;
    for (NodeId id = 0; id < list.size(); ++id) {
        if (nodes.contains(list[id].name())) {
            continue;
        }
        if (std::vector<std::string> neighbours = colocationsOf(list[id]); std::erase_if(neighbours, isRemoved) > 0) {
            NodeDef& node = draft.ownNode(graph, id);
            neighbours.empty() ? dropAttribute(node, colocation) : writeAttribute(node, colocation, neighbours);
        }
        list.SwapElements(kept++, id);
    }
    list.UnsafeArenaExtractSubrange(kept, list.size() - kept, nullptr);

    tensorflow::LazyMetaGraph* metaGraph = draft.metaGraph(graph);
    for (int i = metaGraph != nullptr ? metaGraph->collection_def_size() : 0; i-- > 0;) {
        tensorflow::CollectionDef& collection = *metaGraph->mutable_collection_def(i)->mutable_value();
        const auto mentionsRemoved = [&](std::string& message) { return visitNames(message, isRemoved); };
        if ((collection.has_node_list() && eraseIf(*collection.mutable_node_list()->mutable_value(), isRemoved)) ||
            (collection.has_bytes_list() &&
             eraseIf(*collection.mutable_bytes_list()->mutable_value(), mentionsRemoved))) {
            metaGraph->mutable_collection_def()->DeleteSubrange(i, 1);
        }
    }
}

}  // namespace tensorscope
