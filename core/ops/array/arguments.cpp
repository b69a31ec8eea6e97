#include "core/ops/array/arguments.h"

#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/kernels/strided.h"
#include "core/tensor/dispatch.h"

#include <numeric>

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
    const Shape& shape = c.shape(input);
    require(!shape.hasRank() || shape.rank() == 1, "input {} must be a vector, but its shape is {}", input, shape);
    return shape[0];
}

void requireScalar(const InferContext& c, int input) {
    require(c.shape(input).rank() <= 0, "input {} must be a scalar, but its shape is {}", input, c.shape(input));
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

Tensor indexVector(DType dtype, std::span<const Index> values) {
    return Tensor::ofIndices(dtype, {std::ssize(values)}, values);
}

Indices filledIndices(Index count, Index value) {
    requireMemory(checkedMultiply(count, sizeof(Index)));
    return Indices(count, value);
}

Indices countingIndices(Index count) {
    Indices indices = filledIndices(count);
    std::iota(indices.begin(), indices.end(), Index{0});
    return indices;
}

Tensor filled(const Shape& shape, const Tensor& value) {
    Tensor tensor(value.dtype(), shape);
    kernels::fill(tensor, value);
    return tensor;
}

Tensor conjugated(const Tensor& tensor) {
    if (!isComplex(tensor.dtype())) {
        return tensor;
    }
    Tensor result(tensor.dtype(), tensor.shape());
    dispatch(complexTypes, tensor.dtype(), [&]<class T>() {
        std::ranges::transform(tensor.values<T>(), result.mutableData<T>(), [](T z) { return std::conj(z); });
    });
    return result;
}

void runReshape(KernelContext& c) {
    c.setOutput(0, c.takeInput(0).reshaped(c.outputShape(0)));
}

}  // namespace tensorscope
