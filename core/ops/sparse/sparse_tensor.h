#pragma once

#include "core/kernels/order.h"
#include "core/tensor/tensor.h"

namespace tensorscope {

class InferContext;
class KernelContext;

/// The entries of a tensor that are not zero. Ops pass it as three tensors.
struct SparseTensor {
    /// Throws unless the parts have matching shapes. The indices may still be in any order, and out of bounds.
    SparseTensor(const Tensor& indexMatrix, Tensor valueVector, const Tensor& shapeVector);
    /// From three inputs, `step` apart.
    SparseTensor(const KernelContext& c, int first, int step = 1);

    Index count() const { return values.count(); }
    Index rank() const { return std::ssize(shape); }
    std::span<const Index> index(Index entry) const { return indices.values<Index>().subspan(entry * rank(), rank()); }

    void requireInBounds() const;
    /// Throws unless the entries are in row-major order, none twice.
    void requireOrdered() const;
    /// The listed entries alone.
    SparseTensor picked(std::span<const Index> entries) const;
    /// In row-major order.
    SparseTensor ordered() const;
    /// Sets as many of three outputs, `step` apart, as the op has.
    void setOutputs(KernelContext& c, int first = 0, int step = 1) const;

    /// int64, with a row for each entry.
    Tensor indices;
    Tensor values;
    Indices shape;
};

/// What inference knows of a SparseTensor.
struct SparseSizes {
    Index count = unknownSize;
    Index rank = unknownSize;
};

/// Checks the shapes of three inputs, `step` apart.
SparseSizes sparseSizes(const InferContext& c, int first, int step = 1);
/// Sets the shapes of as many of three outputs, `step` apart, as the op has.
void setSparseShapes(InferContext& c, SparseSizes sizes, int first = 0, int step = 1);

/// One column of a matrix, as a vector.
Tensor columnOf(const Tensor& matrix, Index column);

/// The groups of equal rows of an int64 matrix, numbered in row-major order.
kernels::Groups orderedGroups(const Tensor& indices);

}  // namespace tensorscope
