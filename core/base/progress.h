#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>

namespace tensorscope {

/// Links a job to whoever waits for it: the job reports, the other side polls and may cancel.
/// Every member may be called from any thread.
class Progress {
public:
    struct Status {
        std::string stage;
        std::int64_t done = 0;
        std::int64_t total = 0;  // 0 when unknown
    };

    void begin(std::string stage, std::int64_t total = 0);
    /// Throws Cancelled once cancel() was called.
    void advance(std::int64_t amount = 1);
    /// Throws Cancelled once cancel() was called.
    void check() const;

    void cancel() { cancelled_ = true; }
    bool isCancelled() const { return cancelled_.load(std::memory_order_relaxed); }
    Status status() const;

private:
    std::atomic<bool> cancelled_ = false;
    std::atomic<std::int64_t> done_ = 0;
    mutable std::mutex mutex_;
    std::string stage_;
    std::int64_t total_ = 0;
};

}  // namespace tensorscope
