#pragma once

#include "core/tensor/tensor.h"

#include <span>

namespace tensorscope::kernels {

/// Where a block's elements lie in a tensor: element (i, j, ...) is at offset + i * strides[0] + j * strides[1]...
/// A stride may be 0, to repeat, or negative, to reverse.
struct Layout {
    Index offset = 0;
    Indices strides;
};

/// Copies a block with the given sizes, of any dtype, on all workers. Throws if it leaves either tensor.
void copyStrided(Tensor& target, const Layout& to, const Tensor& source, const Layout& from,
                 std::span<const Index> sizes);

/// Axis i of the result is axis permutation[i] of `tensor`.
Tensor transpose(const Tensor& tensor, std::span<const Index> permutation);
Tensor broadcastTo(const Tensor& tensor, const Shape& shape);
/// The block of that shape which starts at `begin`. It may share the tensor's memory.
Tensor slice(const Tensor& tensor, std::span<const Index> begin, const Shape& shape);
/// Writes `block` into `target`, starting at `begin`.
void paste(Tensor& target, std::span<const Index> begin, const Tensor& block);
/// Sets every element to the only element of `value`.
void fill(Tensor& target, const Tensor& value);

}  // namespace tensorscope::kernels
