#pragma once

#include "core/base/parallel.h"
#include "core/tensor/shape.h"

#include <mutex>

namespace tensorscope {

/// The first position below `count` that passes a cheap test, or else `count`. All workers look,
/// and test at least every position before that one.
template <class Test>
Index findFirst(Index count, const Test& test) {
    std::mutex mutex;
    Index first = count;
    parallelFor(count, 4, [&](Index begin, Index end) {
        while (begin < end && !test(begin)) {
            ++begin;
        }
        if (begin < end) {
            const std::scoped_lock lock(mutex);
            first = std::min(first, begin);
        }
    });
    return first;
}

}  // namespace tensorscope
