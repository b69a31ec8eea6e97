#pragma once

#include "core/base/callback.h"
#include "core/runtime/observer.h"

#include <chrono>

namespace tensorscope {

/// Keeps track, for an observer, of where one run is. It is of no further use once the run has thrown.
class Observation {
public:
    explicit Observation(StepObserver& observer) : observer_(observer) {}

    /// Shows the step to the observer before and after `work`, which fills `outputs`.
    void watch(ObservedStep step, std::span<Tensor> outputs, Callback<void()> work);
    /// A function that the current step called has ended.
    void returnFrom(const FunctionName& function);

    void enterLoop() { enclosures_.emplace_back(); }
    void nextIteration() { ++enclosures_.back().iteration; }
    void leaveLoop() { enclosures_.pop_back(); }

private:
    using Clock = std::chrono::steady_clock;

    StepObserver& observer_;
    std::vector<Enclosure> enclosures_;
    /// Spent on steps inside the current one, and on observing them.
    Clock::duration nested_{};
    Index calls_ = 0;
};

}  // namespace tensorscope
