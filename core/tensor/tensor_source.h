#pragma once

#include "core/base/callback.h"
#include "core/tensor/tensor.h"

#include <memory>
#include <string>

namespace tensorscope {

class Progress;

/// A tensor whose values may still be on disk, or be a few bytes that stand for very many. It is immutable
/// and may be read from any thread. Reading a damaged one throws an Error that names the file and the tensor.
class TensorSource {
public:
    /// Receives the flat position of a piece's first element, and the piece as a vector that is valid only
    /// during the call.
    using PieceVisitor = Callback<void(Index, const Tensor&)>;
    enum class Order { Sequential, Concurrent };

    TensorSource(DType dtype, const Shape& shape) : dtype_(dtype), shape_(shape) {}
    virtual ~TensorSource() = default;

    DType dtype() const { return dtype_; }
    const Shape& shape() const { return shape_; }

    /// All the values, with their checksum verified.
    virtual Tensor read() const = 0;
    /// `count` values from flat position `offset` as a vector, for showing a part of a large tensor.
    /// A checksum over the whole cannot be verified.
    virtual Tensor readRange(Index offset, Index count) const;
    /// Visits every value once, in cache-sized pieces that are cut at the same places every time, and
    /// verifies the checksum before it returns. Advances `progress` by the number of values.
    virtual void forEachPiece(Order order, Progress& progress, PieceVisitor visit) const;
    /// Why the values cannot be read, where that shows without reading them; else empty.
    virtual std::string knownDamage() const { return {}; }

private:
    DType dtype_;
    Shape shape_;
};

using TensorSourcePointer = std::shared_ptr<const TensorSource>;

/// A tensor that is already in memory.
TensorSourcePointer sourceOf(Tensor tensor);

}  // namespace tensorscope
