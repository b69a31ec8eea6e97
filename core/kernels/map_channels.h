#pragma once

#include "core/base/parallel.h"
#include "core/tensor/tensor.h"

#include <algorithm>

namespace tensorscope::kernels {

/// Fills a tensor whose elements have the size of `To` with formula(value, the value's channel).
/// There is one entry in `channels`, or one for each index of `axis`.
template <class To, class From, class Channel, class Formula>
Tensor mapChannels(const Tensor& values, std::span<const Channel> channels, Index axis, DType dtype, Formula formula) {
    Tensor result(dtype, values.shape());
    const Index width = std::ssize(channels);
    const Index run = width == 1 ? values.count() : values.shape().count(values.shape().axis(axis) + 1, values.rank());
    parallelFor(values.count(), 2, [&](Index begin, Index end) {
        for (Index count = 0; begin < end; begin += count) {
            const From* __restrict in = values.data<From>() + begin;
            To* __restrict out = reinterpret_cast<To*>(result.mutableBytes()) + begin;
            const Index first = begin / run % width;
            count = std::min(end - begin, run == 1 ? width - first : run - begin % run);
            if (run == 1) {
                std::transform(in, in + count, channels.data() + first, out, formula);
            } else {
                std::transform(in, in + count, out,
                               [formula, channel = channels[first]](From value) { return formula(value, channel); });
            }
        }
    });
    return result;
}

}  // namespace tensorscope::kernels
