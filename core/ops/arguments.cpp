#include "core/ops/arguments.h"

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

Indices elementsOf(const InferContext& c, int input, Index count) {
    const Index given = c.shape(input).count();
    require(given == unknownSize || given == count, "input {} must have {} elements, but its shape is {}", input, count,
            c.shape(input));
    std::optional<Indices> elements = c.partialIndices(input);
    return elements ? std::move(*elements) : filledIndices(count, unknownElement);
}

Index asSize(Index element, std::string_view what) {
    if (element == unknownElement) {
        return unknownSize;
    }
    require(element >= 0, "{} cannot be {}", what, element);
    return element;
}

Index sizeInput(const InferContext& c, int input, std::string_view what) {
    const std::optional<Index> size = c.index(input);
    require(size.value_or(0) >= 0, "{} cannot be {}", what, size.value_or(0));
    return size.value_or(unknownSize);
}

const Tensor* smallValue(const InferContext& c, int input) {
    constexpr Index largestCount = 256;
    return c.shape(input).count() <= largestCount ? c.value(input) : nullptr;
}

Index vectorLength(const InferContext& c, int input) {
    return expectRank(c, input, 1)[0];
}

Shape withRankIfKnown(const Shape& shape, Index rank) {
    require(rank <= maxRank, "rank {} is above the limit of {}", rank, maxRank);
    return rank == unknownSize ? shape : shape.withRank(static_cast<int>(rank));
}

void setShapeVector(InferContext& c, int output, const Shape& shape) {
    if (!shape.hasRank()) {
        c.setShape(output, {unknownSize});
        return;
    }
    Indices sizes(shape.begin(), shape.end());
    std::ranges::replace(sizes, unknownSize, unknownElement);
    c.setIndices(output, {shape.rank()}, sizes);
}

void setAllShapes(InferContext& c, const Shape& shape) {
    for (int output = 0; output < c.outputCount(); ++output) {
        c.setShape(output, shape);
    }
}

Tensors inputsNamed(const KernelContext& c, std::string_view argument) {
    Tensors inputs;
    for (int position = 0; const Port& port : c.node().inputPorts()) {
        if (port.argument->name == argument) {
            inputs.push_back(c.input(position));
        }
        ++position;
    }
    return inputs;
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
