#include "core/base/progress.h"

#include "core/base/error.h"

namespace tensorscope {

void Progress::begin(std::string stage, std::int64_t total) {
    const std::lock_guard lock(mutex_);
    stage_ = std::move(stage);
    total_ = total;
    done_ = 0;
}

void Progress::advance(std::int64_t amount) {
    done_.fetch_add(amount, std::memory_order_relaxed);
    check();
}

void Progress::check() const {
    if (isCancelled()) {
        throw Cancelled();
    }
}

Progress::Status Progress::status() const {
    const std::lock_guard lock(mutex_);
    return {stage_, done_.load(), total_};
}

}  // namespace tensorscope
