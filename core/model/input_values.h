#pragma once

#include "core/model/entry_point.h"

#include <string>

namespace tensorscope {

enum class Fill { Zeros, Ones, Random };

/// The input's shape, with 1 for an unknown batch size and a workable size for other unknown axes.
Shape suggestedShape(const Endpoint& input);

/// Sizes as a user types them: "[1, ?, 3]", "1x224x224x3", "(None, 8)".
Shape shapeFromText(std::string text);

/// Random floats are uniform in [0, 1), and the same each time. Random integers are 0 or 1, which is a valid index
/// or token in nearly any model; uint8 takes its whole range.
Tensor filledTensor(Fill fill, DType dtype, const Shape& shape);

/// One string, in a tensor of the input's rank.
Tensor stringValue(std::string bytes, const Endpoint& input);

/// `value` in that dtype. Throws if a number would change by more than rounding.
Tensor convertValues(const Tensor& value, DType dtype);
/// `value` in the input's dtype. Throws, naming the input, if its shape does not fit or a number would change
/// by more than rounding.
Tensor convertInput(const Tensor& value, const Endpoint& input);

}  // namespace tensorscope
