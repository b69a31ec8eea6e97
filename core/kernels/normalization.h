#pragma once

#include "core/tensor/tensor.h"

// All tensors are float32, or all float64.
namespace tensorscope::kernels {

/// One value for each channel.
struct ChannelScaling {
    Tensor mean;
    Tensor factor;
    Tensor offset;
};

/// target = (x - mean) * factor + offset, in one pass.
void scaleChannels(Tensor& target, const Tensor& x, int channelAxis, const ChannelScaling& scaling);

/// Each element added to its neighbours within `radius` along the last axis.
Tensor neighbourSums(const Tensor& x, Index radius);

}  // namespace tensorscope::kernels
