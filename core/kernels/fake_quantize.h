#pragma once

#include "core/tensor/tensor.h"

#include <span>

namespace tensorscope::kernels {

/// Evenly spaced levels, one of which is 0.
struct Levels {
    float min;
    float max;
    float step;
    float inverseStep;
    /// How many steps 0 is above `min`.
    float zero;
};

/// Rounds float32 values to their nearest level. There is one entry in `channels`, or one for each index of the last
/// axis. TensorFlow's ops differ in whether they divide by the step or multiply by its inverse, which decides ties.
Tensor fakeQuantize(const Tensor& values, std::span<const Levels> channels, bool divides);

}  // namespace tensorscope::kernels
