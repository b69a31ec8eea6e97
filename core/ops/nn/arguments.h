#pragma once

#include "core/base/error.h"
#include "core/graph/infer_context.h"

#include <initializer_list>
#include <string_view>

// What the network, image and audio families share.
namespace tensorscope {

/// All that is known of an input's shape, given that it must fit `expected`. The error names the argument.
Shape expectShape(const InferContext& c, int input, const Shape& expected);
Shape expectRank(const InferContext& c, int input, int rank);
/// Every input from `first` on must be a scalar.
void expectScalarsFrom(const InferContext& c, int first);

void setAllShapes(InferContext& c, const Shape& shape);

/// One entry along the first axis, in the same memory.
Tensor itemOf(const Tensor& batch, Index index);

/// The position of a string attribute's value among `choices`.
int choiceOf(const Node& node, std::string_view attribute, std::initializer_list<std::string_view> choices);

template <int Operations>
double costPerOutputElementTimes(const InferContext& c) {
    return Operations * costPerOutputElement(c);
}

}  // namespace tensorscope
