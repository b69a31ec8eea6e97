#pragma once

#include "core/tensor/tensor_source.h"

namespace tensorscope {

/// Cuts `total` values into cache-sized ranges, and calls `visit(offset, count)` for each. Advances `progress`.
void forEachRange(Index total, TensorSource::Order order, Progress& progress, Callback<void(Index, Index)> visit);

}  // namespace tensorscope
