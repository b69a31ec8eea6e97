#pragma once

#include "core/tensor/tensor.h"

#include <span>

namespace tensorscope::kernels {

/// In a list of rows, a row that is read as zeros and is never written.
inline constexpr Index noRow = -1;

/// A tensor seen as [blocks, rows, length].
struct RowLayout {
    Index blocks = 1;
    Index rows = 0;
    Index length = 1;
};

/// The listed rows of each block, of any dtype, as a tensor of that shape. With several `batches`, each equal run of
/// blocks has its own equal part of the list. The caller has checked the rows.
Tensor takeRows(const Tensor& source, const RowLayout& layout, std::span<const Index> rows, const Shape& shape,
                Index batches = 1);

/// How an update meets the value that it lands on. On bool, Add and Max are "or", Multiply and Min "and".
enum class Combine { Assign, Add, Subtract, Multiply, Divide, Min, Max };

/// Combines row i of `updates` into row rows[i] of `target`, in order. Rows have `length` elements, and `updates`
/// may be a single element for all. The caller has checked the rows.
void combineRows(Tensor& target, std::span<const Index> rows, Index length, const Tensor& updates, Combine combine);

/// Adds factors[i] times row sources[i] of one matrix to row targets[i] of another. The caller has checked the rows.
void addScaledRows(Tensor& target, std::span<const Index> targets, const Tensor& source, std::span<const Index> sources,
                   const Tensor& factors);

}  // namespace tensorscope::kernels
