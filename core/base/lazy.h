#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace tensorscope {

/// A value made on first use, from any thread. If making it throws, the next use tries again.
template <class T>
class Lazy {
public:
    template <class Make>
    const T& get(Make&& make) const {
        if (!isMade_.load(std::memory_order_acquire)) {
            const std::lock_guard lock(mutex_);
            if (!value_) {
                value_.emplace(make());
            }
            isMade_.store(true, std::memory_order_release);
        }
        return *value_;
    }

private:
    mutable std::atomic<bool> isMade_ = false;
    mutable std::mutex mutex_;
    mutable std::optional<T> value_;
};

}  // namespace tensorscope
