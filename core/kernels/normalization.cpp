#include "core/kernels/normalization.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/lane_sums.h"
#include "core/kernels/reduce.h"
#include "core/kernels/row_fold.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {
namespace {

/// Sums `enter(value)` over each value's neighbours, lets `change` have blocks of the sums, and gives
/// `leave(sum, value)`. Several rows, with zeros between them, are summed as one long row.
template <class T>
Tensor sumNeighbours(const Tensor& x, Index radius, auto enter, auto change, auto leave) {
    constexpr int vectors = 4;
    constexpr Index stretch = vectors * lanes<T>;
    Tensor result(x.dtype(), x.shape());
    const Index length = std::max<Index>(x.dim(-1), 1);
    radius = std::min(radius, length - 1);
    const Index spacing = length + radius;
    const Index blockRows = divideRoundingUp(1024, spacing);
    parallelFor(x.count() / length, length * (radius + 1), [&, radius, length, spacing](Index begin, Index end) {
        std::vector<T> sums(divideRoundingUp(blockRows * spacing, stretch) * stretch);
        std::vector<T> padded(sums.size() + 2 * radius);
        for (Index first = begin; first < end; first += blockRows) {
            const Index rows = std::min(blockRows, end - first);
            const T* const from = x.data<T>() + first * length;
            T* const to = result.mutableData<T>() + first * length;
            for (Index row = 0; row < rows; ++row) {
                std::transform(from + row * length, from + (row + 1) * length, &padded[row * spacing + radius], enter);
            }
            for (Index at = 0; at < rows * spacing; at += stretch) {
                PacketOf<T> totals[vectors] = {};
                for (Index shift = 0; shift <= 2 * radius; ++shift) {
#pragma GCC unroll 4
                    for (int v = 0; v < vectors; ++v) {
                        totals[v] += simd::ploadu<PacketOf<T>>(&padded[at + shift + v * lanes<T>]);
                    }
                }
#pragma GCC unroll 4
                for (int v = 0; v < vectors; ++v) {
                    simd::pstoreu(&sums[at + v * lanes<T>], totals[v]);
                }
            }
            change(std::span(sums).first(rows * spacing));
            for (Index row = 0; row < rows; ++row) {
                const T* const own = &sums[row * spacing];
                std::transform(own, own + length, from + row * length, to + row * length, leave);
            }
        }
    });
    return result;
}

/// Sums `rows` rows into one, with `mean` and both sums having a value for each column.
template <class T>
void sumColumns(T* __restrict ofWeights, T* __restrict ofDeviations, const T* weights, const T* x, const T* mean,
                Index rows, Index columns) {
    for (Index row = 0; row < rows; ++row, weights += columns, x += columns) {
        for (Index i = 0; i < columns; ++i) {
            ofWeights[i] += weights[i];
            ofDeviations[i] += weights[i] * (x[i] - mean[i]);
        }
    }
}

template <class T>
void sumPlane(T& ofWeights, T& ofDeviations, const T* weights, const T* x, T mean, Index count) {
    constexpr std::size_t width = 2 * lanes<T>;
    std::array<T, width> weightSums = {};
    std::array<T, width> deviationSums = {};
    forEachInLanes<width>(count, [&](std::size_t lane, std::size_t i) {
        weightSums[lane] += weights[i];
        deviationSums[lane] += weights[i] * (x[i] - mean);
    });
    ofWeights = static_cast<T>(total(weightSums));
    ofDeviations = static_cast<T>(total(deviationSums));
}

template <class T>
[[gnu::flatten]] T meanOf(const T* row, Index length, auto term) {
    return foldRow(row, length, simd::scalar_sum_op<T, T>{}, term) / static_cast<T>(length);
}

}  // namespace

void scaleChannels(Tensor& target, const Tensor& x, int channelAxis, const ChannelScaling& scaling,
                   const Tensor& other) {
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
            const T* otherFactor = other ? scaling.otherFactor.data<T>() : nullptr;
            const T* others = other ? other.data<T>() : nullptr;
            const T* from = x.data<T>();
            T* __restrict to = target.mutableData<T>();
            const auto scaleRow = [=](Index first, auto channelOf) {
                const auto scaled = [=](Index i) {
                    return (from[first + i] - mean[channelOf(i)]) * factor[channelOf(i)] + offset[channelOf(i)];
                };
                if (others == nullptr) {
#pragma GCC ivdep
                    for (Index i = 0; i < rowSize; ++i) {
                        to[first + i] = scaled(i);
                    }
                } else {
#pragma GCC ivdep
                    for (Index i = 0; i < rowSize; ++i) {
                        to[first + i] = scaled(i) + others[first + i] * otherFactor[channelOf(i)];
                    }
                }
            };
            for (Index row = begin; row < end; ++row) {
                if (planeSize == 1) {
                    scaleRow(row * rowSize, std::identity());
                } else {
                    scaleRow(row * rowSize, [channel = row % channels](Index /*position*/) { return channel; });
                }
            }
        });
    });
}

// Each plane, or each chunk of pixels if the channels come last, is summed by itself, and then those sums are.
ChannelSums sumChannels(const Tensor& weights, const Tensor& x, int channelAxis, const Tensor& mean) {
    constexpr Index chunkPixels = 128;
    const Index channels = x.dim(channelAxis);
    const Index outer = x.count() > 0 ? x.shape().count(0, channelAxis) : 0;
    const Index planeSize = x.shape().count(channelAxis + 1, x.rank());
    const Shape shape{planeSize == 1 ? divideRoundingUp(outer, chunkPixels) : outer, channels};
    ChannelSums parts{Tensor::zeros(x.dtype(), shape), Tensor::zeros(x.dtype(), shape)};
    dispatch(floatTypes, x.dtype(), [&]<class T>() {
        T* const ofWeights = parts.ofWeights.mutableData<T>();
        T* const ofDeviations = parts.ofWeightedDeviations.mutableData<T>();
        if (planeSize == 1) {
            parallelFor(shape[0], chunkPixels * channels, [&](Index begin, Index end) {
                for (Index chunk = begin; chunk < end; ++chunk) {
                    const Index first = chunk * chunkPixels * channels;
                    sumColumns(ofWeights + chunk * channels, ofDeviations + chunk * channels, weights.data<T>() + first,
                               x.data<T>() + first, mean.data<T>(), std::min(chunkPixels, outer - chunk * chunkPixels),
                               channels);
                }
            });
        } else {
            parallelFor(shape.count(), planeSize, [&](Index begin, Index end) {
                for (Index plane = begin; plane < end; ++plane) {
                    sumPlane(ofWeights[plane], ofDeviations[plane], weights.data<T>() + plane * planeSize,
                             x.data<T>() + plane * planeSize, mean.data<T>()[plane % channels], planeSize);
                }
            });
        }
    });
    return {reduce(Reduction::Sum, parts.ofWeights, Indices{0}),
            reduce(Reduction::Sum, parts.ofWeightedDeviations, Indices{0})};
}

Moments normalizeRows(Tensor& target, const Tensor& x, const Tensor& scale, const Tensor& offset, float epsilon) {
    Moments moments{Tensor(x.dtype(), scale.shape()), Tensor(x.dtype(), scale.shape())};
    const Index length = x.count() / scale.count();
    dispatch(floatTypes, x.dtype(), [&]<class T>() {
        const T* const from = x.data<T>();
        const T* const scales = scale.data<T>();
        const T* const offsets = offset.data<T>();
        T* const to = target.mutableData<T>();
        T* const means = moments.mean.mutableData<T>();
        T* const variances = moments.variance.mutableData<T>();
        parallelFor(scale.count(), 3 * length, [=](Index begin, Index end) {
            for (Index row = begin; row < end; ++row) {
                const T* const values = from + row * length;
                const T mean = meanOf(values, length, std::identity());
                const T variance = meanOf(values, length, [=](auto value) { return (value - mean) * (value - mean); });
                const T factor = scales[row] / std::sqrt(variance + epsilon);
                std::transform(values, values + length, to + row * length,
                               [=, shift = offsets[row]](T value) { return (value - mean) * factor + shift; });
                means[row] = mean;
                variances[row] = variance;
            }
        });
    });
    return moments;
}

Tensor neighbourSums(const Tensor& x, Index radius) {
    return dispatch(floatTypes, x.dtype(), [&]<class T>() {
        return sumNeighbours<T>(
            x, radius, [](T value) { return value; }, [](std::span<T> /*sums*/) {},
            [](T sum, T /*value*/) { return sum; });
    });
}

Tensor dampLocally(const Tensor& x, const LocalDamping& damping) {
    return dispatch(floatTypes, x.dtype(), [&]<class T>() {
        const auto raise = [&](std::span<T> sums) {
            const auto run = [&](const ElementOp& op) {
                op.loopFor(dtypeOf<T>)(sums.data(), sums.data(), nullptr, std::ssize(sums));
            };
            const auto scale = [&](T factor, T term) {
                std::ranges::transform(sums, sums.begin(), [=](T sum) { return sum * factor + term; });
            };
            scale(damping.alpha, damping.bias);
            if (damping.beta == 0.5F) {
                run(element::rsqrt);
                return;
            }
            run(element::log);
            scale(-damping.beta, 0);
            run(element::exp);
        };
        return sumNeighbours<T>(x, damping.radius, [](T value) { return value * value; }, raise, std::multiplies<T>());
    });
}

}  // namespace tensorscope::kernels
