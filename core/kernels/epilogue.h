#pragma once

#include "core/tensor/tensor.h"

#include <limits>

namespace tensorscope::kernels {

/// A factor and a term for each output channel, folded into the weights once. Either may be absent.
/// Only for float32.
struct ChannelAffine {
    Tensor scale = {};
    Tensor bias = {};
};

/// What happens to each sum before it is stored. Only for float32, but for the addend.
struct Epilogue {
    /// Has the output's layout. It may be the output itself only in PackedMatrix::multiply, since convolutions store
    /// some sums twice.
    const Tensor* addend = nullptr;
    float low = -std::numeric_limits<float>::infinity();
    float high = std::numeric_limits<float>::infinity();
};

}  // namespace tensorscope::kernels
