#pragma once

#include "core/kernels/rows.h"

namespace tensorscope {

struct Node;

/// What becomes of an n-dimensional index that lies outside its tensor: it is an error, or it reads zeros and
/// writes nothing.
enum class BadIndices { Fail, Ignore };
/// From the node's `bad_indices_policy`, if it has one.
BadIndices badIndicesPolicy(const Node& node);

/// The slices of `params` along `axis` that `indices` names. The first `batchAxes` axes of the two go together.
/// Either number may count from the end. The shape rule makes all the checks but that of the indices' values.
Shape gatheredShape(const Shape& params, const Shape& indices, Index axis = 0, Index batchAxes = 0);
Tensor gather(const Tensor& params, const Tensor& indices, Index axis = 0, Index batchAxes = 0);

/// The slices of `params` whose leading coordinates lie along the last axis of `indices`.
Shape gatheredNdShape(const Shape& params, const Shape& indices);
Tensor gatherNd(const Tensor& params, const Tensor& indices, BadIndices bad = BadIndices::Fail);

/// `shape`, with its axes [begin, end) as the rows.
kernels::RowLayout rowsAlong(const Shape& shape, int begin, int end);
/// The slices along `axis` at positions that the caller has checked.
Tensor pickRows(const Tensor& tensor, std::span<const Index> rows, int axis = 0);

/// The values of `indices`. Throws unless all lie in [0, size).
Indices checkedRows(const Tensor& indices, Index size, std::string_view noun = "index");
/// The row-major position in `grid` of each tuple of grid.rank() coordinates along the last axis of `indices`;
/// kernels::noRow for one that is ignored.
Indices flatPositions(const Tensor& indices, const Shape& grid, BadIndices bad = BadIndices::Fail);

}  // namespace tensorscope
