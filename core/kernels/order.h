#pragma once

#include "core/tensor/tensor.h"

namespace tensorscope::kernels {

/// An int64 for each real number or string, which compare as those do. NaN is the greatest.
Tensor orderKeys(const Tensor& tensor);

enum class Extreme { Largest, Smallest };

/// For each row along the last axis, the positions in it of its `count` most extreme elements, the most extreme
/// first. Of equals, the earlier comes first.
Indices extremePositions(const Tensor& tensor, Index count, Extreme extreme);

/// The rows of an int64 matrix in row-major order. Equal ones keep theirs.
Indices sortedRows(const Tensor& matrix);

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

/// The flat positions of the elements of a bool tensor that are true.
Indices truePositions(const Tensor& flags);

enum class Side { BeforeEquals, AfterEquals };

/// Where each element in a row of the matrix `values` would go in the same row of `sorted`.
Indices searchSorted(const Tensor& sorted, const Tensor& values, Side side);

/// The sets of equal rows in a tensor.
struct Groups {
    /// The group of each row.
    Indices ofRow;
    /// The first row of each group.
    Indices firstRows;

    Index count() const { return std::ssize(firstRows); }
};

/// The groups are numbered as they first appear. A row with a NaN equals no other.
Groups groupEqualRows(const Tensor& tensor);

}  // namespace tensorscope::kernels
