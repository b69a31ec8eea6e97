#pragma once

#include <atomic>
#include <functional>

namespace tensorscope::ui {

/// A call that Qt takes to another thread. Qt orders the two sides with locks that the thread sanitizer cannot see,
/// so this orders them again: from when it is moved into Qt's hands to when it is called.
struct HandedOver {
    static inline std::atomic<unsigned> count = 0;

    struct Release {
        Release() = default;
        Release(const Release& /*other*/) { count.fetch_add(1, std::memory_order_release); }
    };

    void operator()() const {
        count.load(std::memory_order_acquire);
        call();
    }

    std::function<void()> call;
    Release last = {};
};

}  // namespace tensorscope::ui
