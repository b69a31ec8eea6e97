#include "tests/fuzz/harness/targets.h"

#include "core/base/error.h"
#include "core/base/heap.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"

#include <QScopeGuard>

#include <condition_variable>
#include <thread>

namespace tensorscope::fuzz {
namespace {

constexpr std::int64_t largestAllocation = 2 << 20;
constexpr std::chrono::milliseconds patrolInterval{25};

/// A graph may loop for ever. What is still busy long after it was cancelled is a finding.
class Watchdog {
public:
    void watch(Progress* progress, std::chrono::milliseconds patience = {}) {
        const std::lock_guard lock(mutex_);
        watched_ = progress;
        deadline_ = std::chrono::steady_clock::now() + patience;
    }

private:
    void patrol(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (!std::condition_variable_any().wait_for(lock, stop, patrolInterval,
                                                       [&] { return stop.stop_requested(); })) {
            if (watched_ != nullptr && std::chrono::steady_clock::now() > deadline_) {
                watched_->cancel();
            }
        }
    }

    std::mutex mutex_;
    Progress* watched_ = nullptr;
    std::chrono::steady_clock::time_point deadline_;
    std::jthread thread_{[this](const std::stop_token& stop) { patrol(stop); }};
};

}  // namespace

Target targetNamed(std::string_view name) {
    for (const Target& target :
         {tensorFilesTarget(), checkpointsTarget(), graphFilesTarget(), typedValuesTarget(), runsTarget()}) {
        if (target.name == name) {
            return target;
        }
    }
    fail("there is no fuzz target '{}'", name);
}

bool feed(const Target& target, std::string_view input, std::chrono::milliseconds patience) {
    static Watchdog watchdog;
    Progress progress;
    const CancelScope scope(progress);
    watchdog.watch(&progress, patience);
    const auto restore = qScopeGuard([limit = limitAllocations(largestAllocation)] {
        limitAllocations(limit);
        watchdog.watch(nullptr);
    });
    return tolerate([&] { target.use(input, progress); });
}

bool tolerate(Callback<void()> work) {
    try {
        work();
        return true;
    } catch (const Error&) {
    } catch (const Cancelled&) {
    } catch (const std::bad_alloc&) {
    } catch (const std::length_error&) {
    }
    return false;
}

}  // namespace tensorscope::fuzz
