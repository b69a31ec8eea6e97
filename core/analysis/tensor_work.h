#pragma once

#include "core/base/callback.h"
#include "core/tensor/shape.h"

#include <span>
#include <string>

namespace tensorscope {

class Progress;

/// A few bytes of a graph can claim more values than could ever be visited.
inline constexpr Index mostVisitedValues = Index{1} << 36;

/// Calls `work` with the position of each tensor, given their counts of values, as a stage of `progress`. Small tensors
/// are spread over the workers, and then each large one has them all.
void forEachTensor(std::span<const Index> counts, const std::string& stage, Progress& progress,
                   Callback<void(Index)> work);

}  // namespace tensorscope
