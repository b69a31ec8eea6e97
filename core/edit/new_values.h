#pragma once

#include "core/edit/tensor_edits.h"

namespace tensorscope {

class Progress;

// These give the tensors new sources, for setTensors().

/// `value` is a tensor file or an expression, in which `x` is each tensor's present value.
void computeValues(std::span<EditableTensor> tensors, const Snapshot& model, const std::string& value,
                   Progress& progress);

/// Fresh values from the graph's own initializers. Where it has none, as in TensorFlow 2 and in a lone checkpoint, from
/// those that Keras gives a weight of that name. Says for each tensor which it was.
std::vector<std::string> resetValues(std::span<EditableTensor> tensors, const Snapshot& model, Progress& progress);

}  // namespace tensorscope
