#include "core/ops/array/arguments.h"

namespace tensorscope {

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

}  // namespace tensorscope
