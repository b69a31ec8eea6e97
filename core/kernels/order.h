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
