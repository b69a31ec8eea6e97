#pragma once

#include "core/kernels/elementwise.h"
#include "core/kernels/reduce.h"

/// Walks along one axis in order. A negative axis counts from the end.
namespace tensorscope::kernels {

struct Scan {
    Index axis = 0;
    /// A result leaves out the element at its own position.
    bool isExclusive = false;
    bool isReversed = false;
};

/// The running results of `op` over a tensor of a widened() dtype. `identity` starts an exclusive scan.
Tensor accumulate(const ElementOp& op, const Tensor& identity, const Tensor& tensor, const Scan& scan);

/// The int64 position of the first Max or Min along an axis that is not empty. NaN is passed over.
Tensor positionsOf(Reduction extreme, const Tensor& tensor, Index axis);

}  // namespace tensorscope::kernels
