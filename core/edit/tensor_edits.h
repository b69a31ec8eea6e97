#pragma once

#include "core/model/model.h"

#include <span>

namespace tensorscope {

// Like all edits, these give a new Snapshot that shares what they left alone, or throw, saying why they would break
// the model.

/// A tensor whose values can be changed: one in the checkpoint or tensor file, a variable that is yet to be stored
/// there, whose source cannot be read, or a Const outside functions.
struct EditableTensor {
    /// The key, or the Const's name.
    std::string name;
    TensorSourcePointer source;
    bool isConstant = false;
    /// What a user knows it as.
    std::string label = name;
};

/// Each once, by any of the names and patterns that a RowFinder takes, or by a Const's name.
std::vector<EditableTensor> findEditable(const Snapshot& model, std::span<const std::string> names);

/// `value` in the tensor's dtype and shape. Only a scalar is repeated, and no number may change by more than rounding.
Tensor fittedTo(const EditableTensor& tensor, const Tensor& value);

/// Gives each tensor its `source`, which has the same shape.
Snapshot setTensors(const Snapshot& model, std::span<const EditableTensor> tensors);
Snapshot addTensor(const Snapshot& model, const std::string& name, const Tensor& value);
/// Converts as TensorFlow's Cast does. No value is read until it is needed.
Snapshot castTensors(const Snapshot& model, std::vector<EditableTensor> tensors, DType dtype);

struct TakenWeights {
    Snapshot model;
    int count = 0;
    /// How many of the model's tensors the other lacks.
    int missing = 0;
    /// Why each tensor that both have was left as it is.
    std::vector<std::string> notices;
};

/// Takes the values of the tensors that `other` has under the same key or variable name, dtype and shape.
TakenWeights takeWeights(const Snapshot& model, const Snapshot& other);

/// The model with these stored tensors, unchecked.
Snapshot withStored(const Snapshot& model, std::vector<StoredTensor> tensors);

}  // namespace tensorscope
