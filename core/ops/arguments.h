#pragma once

#include "core/base/error.h"
#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/ops/building.h"

#include <initializer_list>
#include <string_view>

// What every family of ops uses to read and check its arguments.
namespace tensorscope {

/// All that is known of an input's shape, given that it must fit `expected`. The error names the argument.
Shape expectShape(const InferContext& c, int input, const Shape& expected);
Shape expectRank(const InferContext& c, int input, int rank);
/// Every input from `first` on must be a scalar.
void expectScalarsFrom(const InferContext& c, int first);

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
void setAllShapes(InferContext& c, const Shape& shape);

/// The inputs that make up one of the op's arguments; none if it has no such argument.
Tensors inputsNamed(const KernelContext& c, std::string_view argument);

/// The position of a string attribute's value among `choices`.
int choiceOf(const Node& node, std::string_view attribute, std::initializer_list<std::string_view> choices);

template <int Operations>
double costPerOutputElementTimes(const InferContext& c) {
    return Operations * costPerOutputElement(c);
}

}  // namespace tensorscope
