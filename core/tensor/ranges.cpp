#include "core/tensor/ranges.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"

namespace tensorscope {

void forEachRange(Index total, TensorSource::Order order, Progress& progress, Callback<void(Index, Index)> visit) {
    constexpr Index length = 1 << 16;
    const auto visitRanges = [&](Index begin, Index end) {
        for (Index range = begin; range < end; ++range) {
            const Index count = std::min(length, total - range * length);
            visit(range * length, count);
            progress.advance(count);
        }
    };
    const Index ranges = divideRoundingUp(total, length);
    if (order == TensorSource::Order::Concurrent) {
        parallelFor(ranges, length, visitRanges);
    } else {
        visitRanges(0, ranges);
    }
}

}  // namespace tensorscope
