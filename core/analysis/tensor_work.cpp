#include "core/analysis/tensor_work.h"

#include "core/base/parallel.h"
#include "core/base/progress.h"

#include <algorithm>

namespace tensorscope {

void forEachTensor(std::span<const Index> counts, const std::string& stage, Progress& progress,
                   Callback<void(Index)> work) {
    // From here on, one tensor has enough pieces for all workers.
    constexpr Index largeTensor = Index{1} << 20;
    Index total = 0;
    Indices small;
    Indices large;
    for (Index i = 0; i < std::ssize(counts); ++i) {
        total += std::clamp<Index>(counts[i], 0, mostVisitedValues);
        (counts[i] < largeTensor ? small : large).push_back(i);
    }
    progress.begin(stage, total);
    parallelFor(std::ssize(small), largeTensor,
                [&](Index begin, Index end) { std::for_each(small.begin() + begin, small.begin() + end, work); });
    std::ranges::for_each(large, work);
}

}  // namespace tensorscope
