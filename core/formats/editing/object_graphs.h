#pragma once

#include "core/formats/editing/name_changes.h"
#include "core/model/model.h"

namespace tensorscope {

// TensorFlow 2 describes a model's Python objects twice: in the checkpoint, with their keys, and in the SavedModel,
// with what they are. An object has the same number in both, and in Keras's metadata, so numbers never change.

class MessageDraft;

/// Whether TensorFlow 2 rebuilds Python objects from the model, each variable among them.
bool hasObjectGraph(const Model& model);

/// A checkpoint's tensors under new names and without those removed. An object graph among them follows suit.
std::vector<StoredTensor> withKeysChanged(std::span<const StoredTensor> tensors, const Renaming& renaming,
                                          const NameSet& removed);

/// Takes the variables that `checkpoint` stores under those keys from their owners in one of the draft's MetaGraphs.
/// Throws if one is no variable, or a saved function uses it.
void removeVariableObjects(MessageDraft& draft, int graph, const TensorStore& checkpoint, const NameSet& keys);

}  // namespace tensorscope
