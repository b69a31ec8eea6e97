#pragma once

#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/ops/array/building.h"
#include "core/ops/nn/arguments.h"

// What the array and sparse families share in reading their small integer arguments.
namespace tensorscope {

/// The `count` elements of an integer input, with unknownElement in the gaps. Throws if it has another number.
Indices elementsOf(const InferContext& c, int input, Index count);
/// An element that stands for a size: unknownSize if it is unknown. Throws if it is negative, calling it `what`.
Index asSize(Index element, std::string_view what);
/// The same for an input with one element.
Index sizeInput(const InferContext& c, int input, std::string_view what);
/// The value of an input that may be large, if it is known and small enough for `infer` to look at.
const Tensor* smallValue(const InferContext& c, int input);

/// The length of an input that must be a vector.
Index vectorLength(const InferContext& c, int input);
/// `shape`, given that its rank is `rank`, which may be unknownSize.
Shape withRankIfKnown(const Shape& shape, Index rank);

/// Makes an output the vector of the sizes of `shape`, as far as they are known.
void setShapeVector(InferContext& c, int output, const Shape& shape);

}  // namespace tensorscope
