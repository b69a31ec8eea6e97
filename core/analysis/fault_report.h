#pragma once

#include "core/analysis/blame.h"

namespace tensorscope {

// What is told of a NonFiniteFault once its culprit is known.

/// Sets the culprit's index and value to those of the strand's first element.
void noteFirstElement(Culprit& culprit, const Tensor& tensor, const Strand& strand);
/// `index` is an element of the culprit's output, which has the shape `result`.
Culprit::Operand operandOf(const NamedTensor& input, const Indices& index, const Shape& result);
/// A NonFiniteFault's `approach`, without identities. Empty if the culprit follows from nothing that is fed.
std::vector<std::string> approachTo(const Graph& graph, const std::string& culprit, std::span<const Output> fed);

}  // namespace tensorscope
