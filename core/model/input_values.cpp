#include "core/model/input_values.h"

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/kernels/cast.h"
#include "core/kernels/strided.h"
#include "core/tensor/value_text.h"

#include <cmath>
#include <random>

namespace tensorscope {
namespace {

/// Quantized numbers are given as the integers that store them.
Tensor castNumbers(const Tensor& numbers, DType dtype) {
    const Tensor stored = numbers.reinterpreted(storageOf(numbers.dtype()), numbers.shape());
    return kernels::cast(stored, storageOf(dtype)).reinterpreted(dtype, numbers.shape());
}

Tensor randomNumbers(DType dtype, const Shape& shape) {
    const bool isWhole = !isFloating(dtype) && !isComplex(dtype);
    const float range = dtype == DType::UInt8 ? 256 : 2;
    Tensor numbers(DType::Float32, shape);
    std::mt19937 generator;
    for (float& number : numbers.mutableValues<float>()) {
        const float fraction = static_cast<float>(generator() >> 8) * 0x1p-24F;
        number = isWhole ? std::floor(fraction * range) : fraction;
    }
    return castNumbers(numbers, dtype);
}

Tensor convertNumbers(const Tensor& value, DType dtype) {
    require(isPlain(value.dtype()) && isPlain(dtype) && (isComplex(dtype) || !isComplex(value.dtype())),
            "it takes {} values, but was given {} values", dtype, value.dtype());
    Tensor converted = castNumbers(value, dtype);
    for (Index i = 0; !isComplex(dtype) && i < value.count(); ++i) {
        const double before = value.toDouble(i);
        const double after = converted.toDouble(i);
        if (isFloating(dtype) ? std::isfinite(before) != std::isfinite(after) : before != after) {
            fail("it takes {} values, which cannot hold {}", dtype, elementText(value, i));
        }
    }
    return converted;
}

}  // namespace

Shape suggestedShape(const Endpoint& input) {
    // Large enough to survive the pooling of most convolutional networks.
    constexpr Index otherSize = 64;
    Shape shape = likelyShape(input).hasRank() ? likelyShape(input) : Shape{};
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (shape[axis] == unknownSize) {
            shape.set(axis, axis == 0 || input.dtype == DType::String ? 1 : otherSize);
        }
    }
    return shape;
}

Shape shapeFromText(std::string text) {
    constexpr std::string_view separators = " \t,x×()[]";
    std::ranges::replace_if(text, [&](char byte) { return separators.find(byte) != std::string_view::npos; }, ' ');
    Indices sizes;
    for (const std::string_view word : split(text, ' ')) {
        if (!word.empty()) {
            const std::optional<Index> size = word == "?" || word == "None" ? unknownSize : parseNumber<Index>(word);
            require(size && *size >= unknownSize, "a shape has '{}' where a size or ? should be", word);
            sizes.push_back(*size);
        }
    }
    return Shape(sizes);
}

Tensor filledTensor(Fill fill, DType dtype, const Shape& shape) {
    require(isPlain(dtype) || dtype == DType::String, "there is no way to make up {} values", dtype);
    if (fill == Fill::Zeros || dtype == DType::String) {
        return Tensor::zeros(dtype, shape);
    }
    if (fill == Fill::Random) {
        return randomNumbers(dtype, shape);
    }
    Tensor ones(dtype, shape);
    kernels::fill(ones, castNumbers(Tensor::scalar(1.0F), dtype));
    return ones;
}

Tensor stringValue(std::string bytes, const Endpoint& input) {
    return Tensor::scalar(std::move(bytes)).reshaped(Shape(Indices(std::max(likelyShape(input).rank(), 0), 1)));
}

Tensor convertValues(const Tensor& value, DType dtype) {
    return value.dtype() == dtype ? value : convertNumbers(value, dtype);
}

Tensor convertInput(const Tensor& value, const Endpoint& input) {
    return withSubject(fmt::format("input '{}'", input.name), [&] {
        require(compatible(value.shape(), input.shape), "it takes the shape {}, but was given {}", input.shape,
                value.shape());
        const bool fits = value.dtype() == input.dtype || input.dtype == DType::Invalid;
        return fits ? value : convertNumbers(value, input.dtype);
    });
}

}  // namespace tensorscope
