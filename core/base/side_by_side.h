#pragma once

#include "core/base/parallel.h"

namespace tensorscope {

/// Does two jobs, at once if a worker is free, and waits for both.
inline void sideBySide(Callback<void()> first, Callback<void()> second) {
    parallelFor(2, heavyItem, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t job = begin; job < end; ++job) {
            job == 0 ? first() : second();
        }
    });
}

}  // namespace tensorscope
