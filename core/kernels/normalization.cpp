#include "core/kernels/normalization.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {

void scaleChannels(Tensor& target, const Tensor& x, int channelAxis, const ChannelScaling& scaling) {
    if (x.count() == 0) {
        return;
    }
    const Index channels = x.dim(channelAxis);
    const Index planeSize = x.shape().count(channelAxis + 1, x.rank());
    const Index rowSize = planeSize == 1 ? channels : planeSize;
    dispatch(floatTypes, x.dtype(), [&]<class T>() {
        parallelFor(x.count() / rowSize, rowSize, [&](Index begin, Index end) {
            const T* mean = scaling.mean.data<T>();
            const T* factor = scaling.factor.data<T>();
            const T* offset = scaling.offset.data<T>();
            const T* from = x.data<T>() + begin * rowSize;
            T* __restrict to = target.mutableData<T>() + begin * rowSize;
            for (Index row = begin; row < end; ++row, from += rowSize, to += rowSize) {
                if (planeSize == 1) {
                    for (Index i = 0; i < rowSize; ++i) {
                        to[i] = (from[i] - mean[i]) * factor[i] + offset[i];
                    }
                } else {
                    const Index channel = row % channels;
                    for (Index i = 0; i < rowSize; ++i) {
                        to[i] = (from[i] - mean[channel]) * factor[channel] + offset[channel];
                    }
                }
            }
        });
    });
}

Tensor neighbourSums(const Tensor& x, Index radius) {
    Tensor sums(x.dtype(), x.shape());
    const Index length = std::max<Index>(x.dim(-1), 1);
    radius = std::min(radius, length - 1);
    dispatch(floatTypes, x.dtype(), [&]<class T>() {
        // Several rows, with zeros between them, are summed as one long row.
        const Index spacing = length + radius;
        const Index blockRows = divideRoundingUp(1024, spacing);
        parallelFor(x.count() / length, length * (radius + 1), [&](Index begin, Index end) {
            std::vector<T> padded(blockRows * spacing + 2 * radius);
            std::vector<T> totals(blockRows * spacing);
            const T* from = x.data<T>();
            T* to = sums.mutableData<T>();
            for (Index first = begin; first < end; first += blockRows) {
                const Index rows = std::min(blockRows, end - first);
                for (Index row = 0; row < rows; ++row) {
                    std::copy_n(from + (first + row) * length, length, &padded[row * spacing + radius]);
                }
                std::copy_n(padded.begin(), rows * spacing, totals.begin());
                for (Index shift = 1; shift <= 2 * radius; ++shift) {
                    std::transform(totals.begin(), totals.begin() + rows * spacing, &padded[shift], totals.begin(),
                                   std::plus());
                }
                for (Index row = 0; row < rows; ++row) {
                    std::copy_n(&totals[row * spacing], length, to + (first + row) * length);
                }
            }
        });
    });
    return sums;
}

}  // namespace tensorscope::kernels
