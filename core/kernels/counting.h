#pragma once

#include "core/tensor/tensor.h"

namespace tensorscope::kernels {

/// For each row of an int32 or int64 matrix, how often each number in [0, limit) occurs in it, as int64.
Tensor countOccurrences(const Tensor& matrix, Index limit);

/// The int32 number of each real value's bin, of `count` equal ones from `low` to `high`. The end bins take what lies
/// outside. Throws on NaN.
Tensor binsOf(const Tensor& values, double low, double high, std::int32_t count);

/// The positions of an int32 tensor's elements, in the order of their values and then of the positions.
struct Partition {
    Tensor positions;
    /// Where each value's positions begin, and last where they end.
    Indices starts;
};

/// Throws unless every element is in [0, limit).
Partition partitionByValue(const Tensor& numbers, Index limit);

}  // namespace tensorscope::kernels
