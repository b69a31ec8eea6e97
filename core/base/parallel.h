#pragma once

#include "core/base/callback.h"

#include <cstdint>

namespace tensorscope {

class Progress;

/// Calls `work(begin, end)` on pieces of [0, count) across the worker threads, and waits for all of them.
/// `itemCost` is a rough count of simple operations per item; small jobs stay on the calling thread, as do
/// nested ones. The first exception is rethrown here. Results must not depend on where the pieces are cut.
void parallelFor(std::int64_t count, std::int64_t itemCost, Callback<void(std::int64_t, std::int64_t)> work);

/// An `itemCost` that makes every item a piece of its own.
inline constexpr std::int64_t heavyItem = std::int64_t{1} << 32;

/// How many threads share a parallelFor, the caller included. All cores, unless set.
int threadCount();
/// Call it while no job runs.
void setThreadCount(int count);

/// While it lives, parallelFor and checkCancelled on this thread throw Cancelled once `progress` is cancelled.
class CancelScope {
public:
    explicit CancelScope(const Progress& progress);
    ~CancelScope();
    CancelScope(const CancelScope&) = delete;
    CancelScope& operator=(const CancelScope&) = delete;

private:
    const Progress* outer_;
};

/// For long serial loops that have no Progress at hand.
void checkCancelled();

}  // namespace tensorscope
