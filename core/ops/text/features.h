#pragma once

#include "core/tensor/tensor.h"

#include <span>
#include <vector>

namespace tensorflow {
class Feature;
}

namespace tensorscope {

/// One feature in each of several rows, which are examples or the steps of sequences. Null where a row lacks it.
using FeatureRows = std::span<const tensorflow::Feature* const>;

/// The values of all rows one after the other, and where each row begins.
struct RaggedValues {
    Tensor values;
    Indices splits;

    Index rowCount() const { return std::ssize(splits) - 1; }
    Index lengthOf(Index row) const { return splits[row + 1] - splits[row]; }
};

/// Throws if a row holds values of another dtype.
RaggedValues gatherValues(FeatureRows rows, DType dtype);

/// A row of that shape for each. An absent feature takes `fallback`, unless that has no elements.
Tensor fixedLengthValues(FeatureRows rows, DType dtype, const Shape& shape, const Tensor& fallback);

/// Shape [rows, longest] + `stepShape`, where shorter rows are filled with the only value of `padding`.
Tensor paddedValues(const RaggedValues& ragged, const Shape& stepShape, const Tensor& padding);

}  // namespace tensorscope
