#pragma once

#include "core/tensor/tensor.h"

// What tensor lists and tensor arrays do alike with their elements.

namespace tensorscope {

/// Tensors by position, any of which may be unset. Unset ones at the end take no memory.
class Elements {
public:
    Index size() const { return size_; }
    void resize(Index size);
    /// No tensor where it is unset. Both throw if the index is out of range.
    const Tensor& operator[](Index index) const;
    void set(Index index, Tensor element);
    /// The leading elements, after which all are unset.
    const Tensors& stored() const { return stored_; }

private:
    void checkIndex(Index index) const;

    Index size_ = 0;
    Tensors stored_;
};

/// 0, 1, ... up to `count`.
Indices allPositions(Index count);

/// Zeros for an element that was never set. Throws unless `shape` is complete.
Tensor unsetElement(DType dtype, const Shape& shape);
/// The elements along a new first axis. Unset ones are zeros, of the shape that `shape` and the others give.
Tensor stacked(const Tensors& elements, DType dtype, Shape shape);
/// The elements joined along their first axis, and the size of each there. `rowShape` is what follows that axis.
std::pair<Tensor, Tensor> concatenated(const Tensors& elements, DType dtype, Shape rowShape);

/// Throws unless there is one index for each row of the tensor.
void checkIndexPerRow(const Shape& indices, const Shape& tensor);
/// The pieces share the tensor's memory.
Tensors splitRows(const Tensor& tensor, std::span<const Index> lengths);

}  // namespace tensorscope
