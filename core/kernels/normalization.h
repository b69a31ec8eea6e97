#pragma once

#include "core/tensor/tensor.h"

// All tensors are float32, or all float64.
namespace tensorscope::kernels {

/// One value for each channel.
struct ChannelScaling {
    Tensor mean;
    Tensor factor;
    Tensor offset;
    Tensor otherFactor = {};
};

/// target = (x - mean) * factor + offset, and + other * otherFactor if given, in one pass.
void scaleChannels(Tensor& target, const Tensor& x, int channelAxis, const ChannelScaling& scaling,
                   const Tensor& other = {});

/// One value for each channel.
struct ChannelSums {
    Tensor ofWeights;
    Tensor ofWeightedDeviations;
};

/// The sums of `weights` and of weights * (x - mean), in one pass.
ChannelSums sumChannels(const Tensor& weights, const Tensor& x, int channelAxis, const Tensor& mean);

/// One value for each row.
struct Moments {
    Tensor mean;
    Tensor variance;
};

/// Rows up to this long stay in the cache between passes, and lose little to rounding in their sums.
inline constexpr Index longestNormalizedRow = 16384;

/// target = (x - mean) / sqrt(variance + epsilon) * scale + offset, for a matrix with a row for each scale and offset.
Moments normalizeRows(Tensor& target, const Tensor& x, const Tensor& scale, const Tensor& offset, float epsilon);

/// Each element added to its neighbours within `radius` along the last axis.
Tensor neighbourSums(const Tensor& x, Index radius);

struct LocalDamping {
    Index radius;
    float alpha;
    float bias;
    float beta;
};

/// x / (bias + alpha * the neighbourSums of its squares) ^ beta
Tensor dampLocally(const Tensor& x, const LocalDamping& damping);

}  // namespace tensorscope::kernels
