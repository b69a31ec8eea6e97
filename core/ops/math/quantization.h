#pragma once

#include "core/base/error.h"
#include "core/graph/infer_context.h"
#include "core/kernels/element_steps.h"

#include <span>
#include <vector>

/// What the quantization ops share. A result can be a whole step off if one rounding differs from TensorFlow's, so
/// they do its arithmetic in its order and precision.
namespace tensorscope {

/// The real numbers that the lowest and the highest code stand for.
struct ValueRange {
    float min;
    float max;
};

/// The lowest and highest integer of a quantized dtype.
struct CodeRange {
    explicit CodeRange(DType dtype);
    double steps() const { return highest - lowest; }

    double lowest;
    double highest;
};

/// The factor that takes a bound to a code on the same side of 0; the largest number if there is none.
template <class T>
T scaleBetween(T bound, T code) {
    return code * bound > 0 ? code / bound : std::numeric_limits<T>::max();
}

/// One range for each element of the two float32 tensors.
std::vector<ValueRange> rangesOf(const Tensor& mins, const Tensor& maxes);

/// The shape of the bounds for an input of that shape: a scalar if `axis` is -1, else one for each index of that axis.
Shape boundsShapeFor(const Shape& input, Index axis);
/// Checks inputs `first` and `first + 1` against that shape, and gives what is known of theirs.
Shape checkBounds(const InferContext& c, int first, const Shape& shape);

/// Values for each index of `axis`, shaped to broadcast against a tensor of that rank. `axis` may be -1 for the last.
Tensor alongAxis(const Tensor& values, int rank, Index axis);

/// One member of each channel's parameters, likewise.
template <class Parameters, class T>
Tensor alongAxis(const std::vector<Parameters>& channels, T Parameters::* member, int rank, Index axis) {
    Tensor values(dtypeOf<T>, {std::ssize(channels)});
    std::ranges::transform(channels, values.mutableData<T>(), member);
    return alongAxis(values, rank, axis);
}

/// Between float32 and codes in the mode MIN_FIRST, which the Quantized ops use.
Tensor quantizeFromMin(const Tensor& values, ValueRange range, DType dtype);
Tensor dequantizeFromMin(const Tensor& codes, ValueRange range);

}  // namespace tensorscope
