#include "core/ops/math/quantization.h"

#include "core/kernels/cast.h"
#include "core/kernels/quantize.h"
#include "core/kernels/reduce.h"

namespace tensorscope {

namespace element = kernels::element;

CodeRange::CodeRange(DType dtype) {
    require(isQuantized(dtype), "{} is not a quantized dtype", dtype);
    lowest = kernels::identityOf(kernels::Reduction::Max, dtype).toDouble();
    highest = kernels::identityOf(kernels::Reduction::Min, dtype).toDouble();
}

std::vector<ValueRange> rangesOf(const Tensor& mins, const Tensor& maxes) {
    std::vector<ValueRange> ranges;
    for (Index i = 0; i < mins.count(); ++i) {
        ranges.push_back({mins.data<float>()[i], maxes.data<float>()[i]});
    }
    return ranges;
}

Shape boundsShapeFor(const Shape& input, Index axis) {
    require(axis >= -1, "its axis must be at least -1, but is {}", axis);
    return axis == -1 ? Shape{} : Shape{input[axis]};
}

Shape checkBounds(const InferContext& c, int first, const Shape& shape) {
    const Shape bounds = merge(c.shape(first), c.shape(first + 1));
    if (shape.rank() == 0 && bounds.count() == 1) {
        return shape;
    }
    require(compatible(bounds, shape), "its bounds must have the shape {}, but have {}", shape, bounds);
    return merge(bounds, shape);
}

Tensor alongAxis(const Tensor& values, int rank, Index axis) {
    if (values.count() == 1) {
        return values.reshaped({});
    }
    Indices sizes(rank, 1);
    sizes[axis < 0 ? rank - 1 : axis] = values.count();
    return values.reshaped(Shape(sizes));
}

Tensor quantizeFromMin(const Tensor& values, ValueRange range, DType dtype) {
    const CodeRange codes(dtype);
    const auto scale = static_cast<float>(range.max == range.min ? 0 : codes.steps() / (range.max - range.min));
    const auto lowest = static_cast<float>(codes.lowest);
    constexpr double highestFloatInInt32 = 0x1.fffffep30;
    const auto highest = static_cast<float>(std::min(codes.highest, highestFloatInInt32));
    return kernels::quantize(values, {scale, std::round(range.min * scale) - lowest, lowest, highest}, dtype);
}

Tensor dequantizeFromMin(const Tensor& codes, ValueRange range) {
    const CodeRange limits(codes.dtype());
    const auto step = static_cast<float>((range.max - range.min) / limits.steps());
    const float roundedMin = range.max == range.min ? range.min : std::round(range.min / step) * step;
    const float offset = std::fma(-static_cast<float>(limits.lowest), step, roundedMin);
    // TensorFlow rounds once, after a fused product and sum. float64 holds the product exactly.
    return kernels::applySteps(
        codes.dtype() == DType::QInt32 ? kernels::cast(codes, DType::Float32) : codes, DType::Float64,
        {{element::multiply, Tensor::scalar<double>(step)}, {element::add, Tensor::scalar<double>(offset)}},
        DType::Float32);
}

}  // namespace tensorscope
