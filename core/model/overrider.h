#pragma once

#include "core/runtime/observer.h"

#include <vector>

namespace tensorscope {

/// Overrides tensors inside loops and functions, where nothing can be fed, each time that they are computed.
class Overrider final : public StepObserver {
public:
    /// Each value is broadcast to the shape of the tensor of its full name. `next` sees the result, and may be null.
    Overrider(std::vector<NamedTensor> values, StepObserver* next) : values_(std::move(values)), next_(next) {}

    const std::vector<NamedTensor>& values() const { return values_; }

    void before(const ObservedStep& step) override;
    void after(const ObservedStep& step) override;

private:
    std::vector<NamedTensor> values_;
    StepObserver* next_;
};

}  // namespace tensorscope
