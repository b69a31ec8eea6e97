#include "core/graph/infer_context.h"

#include "core/base/error.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

/// A longer vector of unknown elements is no list of axes or sizes, and not worth making.
constexpr Index longestUnknownList = 1024;

std::uint64_t bitFor(int input) {
    return std::uint64_t{1} << std::min(input, 63);
}

}  // namespace

const Fact& InferContext::at(int input) const {
    require(input >= 0 && input < inputCount(), "it has {} inputs, which is too few", inputCount());
    return inputs_[input];
}

DType InferContext::dtype(int input) const {
    return at(input).dtype;
}

const Shape& InferContext::shape(int input) const {
    return at(input).shape;
}

Fact InferContext::content(int input) const {
    return at(input).content ? *at(input).content : Fact{};
}

const Fact& InferContext::fact(int input) const {
    const Fact& found = at(input);
    usedValues_ |= bitFor(input);
    return found;
}

bool InferContext::usedValueOf(int input) const {
    return (usedValues_ & bitFor(input)) != 0;
}

const Tensor* InferContext::value(int input) const {
    const Fact& known = fact(input);
    return known.value && !known.isPartial ? &known.value : nullptr;
}

std::optional<Index> InferContext::index(int input) const {
    const Tensor* known = value(input);
    return known != nullptr ? std::optional(known->toIndex()) : std::nullopt;
}

std::optional<Indices> InferContext::indices(int input) const {
    const Tensor* known = value(input);
    return known != nullptr ? std::optional(known->toIndices()) : std::nullopt;
}

std::optional<Indices> InferContext::partialIndices(int input) const {
    const Fact& known = fact(input);
    if (known.value) {
        return known.value.toIndices();
    }
    const Index count = known.shape.count();
    return count == unknownSize || count > longestUnknownList ? std::nullopt
                                                              : std::optional(Indices(count, unknownElement));
}

Shape InferContext::valueAsShape(int input) const {
    require(shape(input).rank() <= 1, "a shape must be given as a vector, not as a tensor of shape {}", shape(input));
    const std::optional<Indices> sizes = partialIndices(input);
    if (!sizes) {
        return Shape::unknown();
    }
    Shape result;
    for (const Index size : *sizes) {
        const bool isUnknown = size == unknownElement && value(input) == nullptr;
        require(size >= 0 || isUnknown, "the shape {} has a negative size", *sizes);
        result.append(isUnknown ? unknownSize : size);
    }
    return result;
}

Fact& InferContext::output(int output) {
    outputShape(output);
    return outputs_[output];
}

const Shape& InferContext::outputShape(int output) const {
    require(output >= 0 && output < outputCount(), "it has {} outputs, which is too few", outputCount());
    return outputs_[output].shape;
}

void InferContext::setShape(int output, const Shape& shape) {
    this->output(output).shape = shape;
}

void InferContext::setIndices(int output, const Shape& shape, std::span<const Index> values) {
    Fact& known = this->output(output);
    known.shape = shape;
    known.value = Tensor::ofIndices(known.dtype, shape, values);
    known.isPartial = std::ranges::find(values, unknownElement) != values.end();
}

void InferContext::setContent(int output, DType dtype, const Shape& shape) {
    this->output(output).content = std::make_shared<Fact>(Fact{dtype, shape});
}

void inferSameShape(InferContext& c) {
    c.setShape(0, c.shape(0));
}

void inferScalars(InferContext& c) {
    for (int i = 0; i < c.outputCount(); ++i) {
        c.setShape(i, {});
    }
}

void inferBroadcast(InferContext& c) {
    Shape shape = c.shape(0);
    for (int i = 1; i < c.inputCount(); ++i) {
        shape = broadcast(shape, c.shape(i));
    }
    c.setShape(0, shape);
}

void inferMergedShape(InferContext& c) {
    Shape shape = c.shape(0);
    for (int i = 1; i < c.inputCount(); ++i) {
        shape = merge(shape, c.shape(i));
    }
    c.setShape(0, shape);
}

void inferDeclaredShape(InferContext& c) {
    c.setShape(0, c.node().shape("shape"));
}

void inferComponents(InferContext& c) {
    const std::span<const Shape> shapes = c.node().shapes("output_shapes");
    require(std::ssize(shapes) == c.outputCount(), "it has {} outputs, but {} shapes", c.outputCount(), shapes.size());
    for (int i = 0; i < c.outputCount(); ++i) {
        c.setShape(i, shapes[i]);
    }
}

double costPerOutputElement(const InferContext& c) {
    return static_cast<double>(c.outputShape(0).count());
}

double costPerInputElement(const InferContext& c) {
    return static_cast<double>(c.shape(0).count());
}

}  // namespace tensorscope
