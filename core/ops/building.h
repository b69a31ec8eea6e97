#pragma once

#include "core/tensor/tensor.h"

// Small tensors and lists of indices that the ops' kernels are made from.
namespace tensorscope {

/// `count` copies of `value`. Throws if they do not fit in memory.
Indices filledIndices(Index count, Index value = 0);
/// 0, 1, ... up to `count`.
Indices countingIndices(Index count);
/// The positions below `count` that pass a test.
template <class Test>
Indices positionsWhere(Index count, const Test& test) {
    Indices positions;
    for (Index i = 0; i < count; ++i) {
        if (test(i)) {
            positions.push_back(i);
        }
    }
    return positions;
}

/// For each row of `wanted`, the first equal row of `rows`, or kernels::noRow.
Indices findRows(const Tensor& wanted, const Tensor& rows);

Tensor indexVector(DType dtype, std::span<const Index> values);
/// The coordinates in `shape` of each row-major position, as an int64 matrix with a row for each.
Tensor coordinatesOf(std::span<const Index> positions, const Shape& shape);

/// A tensor of that shape, full of the only element of `value`.
Tensor filled(const Shape& shape, const Tensor& value);
/// Zeros of that shape, with each value added at its flat position, which the caller has checked.
Tensor sumsAt(std::span<const Index> positions, const Tensor& values, const Shape& shape);
/// One entry along the first axis, in the same memory.
Tensor itemOf(const Tensor& batch, Index index);
/// One or more tensors, joined along their first axis.
Tensor joinRows(const Tensors& parts);
/// The complex conjugate; a real tensor is its own.
Tensor conjugated(Tensor tensor);

}  // namespace tensorscope
