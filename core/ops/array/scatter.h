#pragma once

#include "core/kernels/rows.h"
#include "core/ops/array/gather.h"

namespace tensorscope {

using kernels::Combine;

// The scatters change `target` in place, in the order of the indices, and leave it alone when they throw.
// They take every dtype, so their ops need not widen. Each checks its shapes; the check functions are for `infer`.

/// target[indices[i, ...]] meets updates[i, ...], or `updates` itself if that is a scalar.
void checkScatterShapes(const Shape& target, const Shape& indices, const Shape& updates);
void scatter(Tensor& target, const Tensor& indices, const Tensor& updates, Combine combine);

/// The last axis of `indices` holds the leading coordinates of a slice of `target`.
void checkScatterNdShapes(const Shape& target, const Shape& indices, const Shape& updates);
void scatterNd(Tensor& target, const Tensor& indices, const Tensor& updates, Combine combine,
               BadIndices bad = BadIndices::Fail);

/// The tensor itself if nothing else sees its memory, else a copy.
Tensor unshared(Tensor tensor);

}  // namespace tensorscope
