#include "core/ops/nn/arguments.h"

#include "core/base/text.h"

#include <fmt/ranges.h>

namespace tensorscope {

Shape expectShape(const InferContext& c, int input, const Shape& expected) {
    if (!compatible(c.shape(input), expected)) {
        fail("its input '{}' has the shape {}, but needs {}", c.node().inputPorts().at(input).argument->name,
             c.shape(input), expected);
    }
    return merge(c.shape(input), expected);
}

Shape expectRank(const InferContext& c, int input, int rank) {
    return expectShape(c, input, Shape::ofRank(rank));
}

void expectScalarsFrom(const InferContext& c, int first) {
    for (int input = first; input < c.inputCount(); ++input) {
        expectRank(c, input, 0);
    }
}

void setAllShapes(InferContext& c, const Shape& shape) {
    for (int output = 0; output < c.outputCount(); ++output) {
        c.setShape(output, shape);
    }
}

Tensor itemOf(const Tensor& batch, Index index) {
    const Shape shape = batch.shape().from(1);
    return batch.part(index * shape.count(), shape);
}

int choiceOf(const Node& node, std::string_view attribute, std::initializer_list<std::string_view> choices) {
    const std::string& value = node.text(attribute);
    const auto* found = std::ranges::find(choices, value);
    if (found == choices.end()) {
        fail("its {} is '{}', and not one of {}", attribute, printable(value), choices);
    }
    return static_cast<int>(found - choices.begin());
}

}  // namespace tensorscope
