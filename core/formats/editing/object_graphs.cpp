#include "core/formats/editing/object_graphs.h"

#include "core/base/error.h"
#include "core/formats/checkpoint/tensor_roles.h"
#include "core/formats/editing/message_draft.h"
#include "proto/checkpoint.pb.h"
#include "proto/model.pb.h"

namespace tensorscope {
namespace {

/// The key of each, by its number.
using Objects = std::map<int, std::string>;

tensorflow::TrackableObjectGraph storedObjects(const TensorSource& source) {
    tensorflow::TrackableObjectGraph objects;
    require(parseQuietly(source.read().only<std::string>(), objects), "the checkpoint's object graph is damaged");
    return objects;
}

template <class List, class Test>
void eraseIf(List& list, Test isErased) {
    list.erase(std::remove_if(list.begin(), list.end(), isErased), list.end());
}

template <class ObjectGraph>
void dropReferences(ObjectGraph& objects, const Objects& gone) {
    for (auto& object : *objects.mutable_nodes()) {
        eraseIf(*object.mutable_children(), [&](const auto& child) { return gone.contains(child.node_id()); });
        eraseIf(*object.mutable_slot_variables(),
                [&](const auto& slot) { return gone.contains(slot.slot_variable_node_id()); });
    }
}

/// Those that have nothing but values under `keys`.
Objects objectsStoredAt(const tensorflow::TrackableObjectGraph& objects, const NameSet& keys) {
    const auto isListed = [&](const auto& value) { return keys.contains(value.checkpoint_key()); };
    Objects found;
    for (int number = 0; number < objects.nodes_size(); ++number) {
        if (const auto& object = objects.nodes(number); object.children().empty() && !object.attributes().empty() &&
                                                        std::ranges::all_of(object.attributes(), isListed)) {
            found[number] = object.attributes(0).checkpoint_key();
        }
    }
    return found;
}

TensorSourcePointer changedObjectGraph(const TensorSourcePointer& source, const Renaming& renaming,
                                       const NameSet& removed) {
    tensorflow::TrackableObjectGraph objects = storedObjects(*source);
    const std::string before = objects.SerializeAsString();
    dropReferences(objects, objectsStoredAt(objects, removed));
    for (auto& object : *objects.mutable_nodes()) {
        eraseIf(*object.mutable_attributes(),
                [&](const auto& value) { return removed.contains(value.checkpoint_key()); });
        for (auto& value : *object.mutable_attributes()) {
            value.set_checkpoint_key(renamed(value.checkpoint_key(), renaming));
            value.set_full_name(renamed(value.full_name(), renaming));
        }
    }
    std::string after = objects.SerializeAsString();
    return after == before ? source : sourceOf(Tensor::scalar(std::move(after)));
}

/// Keras cannot revive an optimizer that lacks its own variables, but does without the optimizer.
void addEmptiedOptimizers(const tensorflow::SavedObjectGraph& objects, Objects& gone) {
    const auto isGone = [&](const auto& child) { return gone.contains(child.node_id()); };
    for (int number = 0; number < objects.nodes_size(); ++number) {
        const tensorflow::SavedObject& object = objects.nodes(number);
        const auto lost = std::ranges::find_if(object.children(), isGone);
        if (lost == object.children().end() || !object.user_object().identifier().ends_with("ptimizer")) {
            continue;
        }
        const std::string& key = gone.at(lost->node_id());
        for (const auto& child : object.children()) {
            const bool isVariable = child.node_id() >= 0 && child.node_id() < objects.nodes_size() &&
                                    objects.nodes(child.node_id()).has_variable();
            require(!isVariable || isGone(child), "'{}' can only go with the rest of its optimizer's state", key);
        }
        gone[number] = key;
    }
}

void requireUnused(const tensorflow::SavedObjectGraph& objects, const Objects& gone) {
    for (const auto& function : objects.concrete_functions()) {
        for (const int input : function.value().bound_inputs()) {
            if (gone.contains(input)) {
                fail("'{}' cannot be removed, as the saved function '{}' uses it", gone.at(input), function.key());
            }
        }
    }
}

}  // namespace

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

void removeVariableObjects(MessageDraft& draft, int graph, const TensorStore& checkpoint, const NameSet& keys) {
    std::string& bytes = *draft.metaGraph(graph)->mutable_object_graph_def();
    const StoredTensor* stored = checkpoint.find(objectGraphKey);
    tensorflow::SavedObjectGraph objects;
    require(stored != nullptr && parseQuietly(bytes, objects), "the SavedModel's object graph is damaged");
    require(!keys.contains(objectGraphKey), "TensorFlow 2 needs '{}' to load the model", objectGraphKey);

    const tensorflow::TrackableObjectGraph tracked = storedObjects(*stored->source);
    Objects gone = objectsStoredAt(tracked, keys);
    for (int number = 0; number < tracked.nodes_size(); ++number) {
        const bool isVariable =
            gone.contains(number) && number < objects.nodes_size() && objects.nodes(number).has_variable();
        for (const auto& value : tracked.nodes(number).attributes()) {
            require(isVariable || !keys.contains(value.checkpoint_key()),
                    "'{}' is no variable, and TensorFlow 2 needs it to load the model", value.checkpoint_key());
        }
    }
    addEmptiedOptimizers(objects, gone);
    requireUnused(objects, gone);
    dropReferences(objects, gone);
    for (const auto& [number, key] : gone) {
        // An empty object that nothing owns keeps the number.
        objects.mutable_nodes(number)->Clear();
        auto& plain = *objects.mutable_nodes(number)->mutable_user_object();
        plain.set_identifier("_generic_user_object");
        plain.mutable_version()->set_producer(1);
        plain.mutable_version()->set_min_consumer(1);
    }
    bytes = objects.SerializeAsString();
}

}  // namespace tensorscope
