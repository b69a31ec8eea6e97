#include "core/kernels/resample.h"

#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {
namespace {

/// Passes the channel counts of grey and colour images as constants, so that their short loops unroll.
template <class Work>
void withChannels(Index channels, const Work& work) {
    if (channels == 1) {
        work(std::integral_constant<Index, 1>{});
    } else if (channels == 3) {
        work(std::integral_constant<Index, 3>{});
    } else {
        work(channels);
    }
}

float lerp(float low, float high, float fraction) {
    return low + (high - low) * fraction;
}

template <class T>
void interpolateRow(float* target, const T* row, std::span<const Between> columns, Index channelCount) {
    withChannels(channelCount, [&](auto count) {
        const Index channels = count;
        float* __restrict pixel = target;
        for (const Between& column : columns) {
            if (!column.isOutside()) {
                const T* low = row + column.low * channels;
                const T* high = row + column.high * channels;
#pragma GCC unroll 3
                for (Index i = 0; i < channels; ++i) {
                    pixel[i] = lerp(low[i], high[i], column.fraction);
                }
            }
            pixel += channels;
        }
    });
}

/// A row of the image, already interpolated along its width.
struct SampledRow {
    Index source = -1;
    std::vector<float> values;
};

template <class T>
void addRow(T* __restrict sums, const T* row, T weight, Index count) {
    for (Index i = 0; i < count; ++i) {
        sums[i] += weight * row[i];
    }
}

/// `target` starts as zeros. A pixel of a few channels is summed in registers.
template <class T, Index Channels>
void filterRow(T* target, const T* row, const Taps& columns, std::integral_constant<Index, Channels> /*channels*/) {
    for (auto tap = columns.begin(); tap != columns.end();) {
        const Index pixel = tap->target;
        std::array<T, Channels> sums{};
        for (; tap != columns.end() && tap->target == pixel; ++tap) {
#pragma GCC unroll 3
            for (Index i = 0; i < Channels; ++i) {
                sums[i] += tap->weight * row[tap->source * Channels + i];
            }
        }
#pragma GCC unroll 3
        for (Index i = 0; i < Channels; ++i) {
            target[pixel * Channels + i] = sums[i];
        }
    }
}

template <class T>
void filterRow(T* target, const T* row, const Taps& columns, Index channels) {
    for (const Tap& tap : columns) {
        addRow<T>(target + tap.target * channels, row + tap.source * channels, tap.weight, channels);
    }
}

}  // namespace

Tensor interpolable(const Tensor& images) {
    return images.dtype() == DType::UInt8 ? images : cast(images, DType::Float32);
}

void interpolate(Tensor& target, const Tensor& image, std::span<const Between> rows, std::span<const Between> columns,
                 float outside) {
    const Index channels = image.dim(2);
    const Index rowSize = std::ssize(columns) * channels;
    Indices outsideColumns;
    for (Index x = 0; x < std::ssize(columns); ++x) {
        if (columns[x].isOutside()) {
            outsideColumns.push_back(x);
        }
    }
    const auto sample = [&](SampledRow& row, Index source) {
        if (std::exchange(row.source, source) == source) {
            return;
        }
        row.values.resize(rowSize);
        dispatch(Types<float, std::uint8_t>{}, image.dtype(), [&]<class T>() {
            interpolateRow(row.values.data(), image.data<T>() + source * image.dim(1) * channels, columns, channels);
        });
    };
    parallelFor(std::ssize(rows), 8 * rowSize, [&](Index begin, Index end) {
        SampledRow above;
        SampledRow below;
        for (Index y = begin; y < end; ++y) {
            const Between row = rows[y];
            float* values = target.mutableData<float>() + y * rowSize;
            if (row.isOutside()) {
                std::fill_n(values, rowSize, outside);
                continue;
            }
            if (below.source == row.low && above.source != row.low) {
                std::swap(above, below);
            }
            sample(above, row.low);
            sample(below, row.high);
            for (Index i = 0; i < rowSize; ++i) {
                values[i] = lerp(above.values[i], below.values[i], row.fraction);
            }
            for (const Index x : outsideColumns) {
                std::fill_n(values + x * channels, channels, outside);
            }
        }
    });
}

Taps reversed(Taps taps) {
    for (Tap& tap : taps) {
        std::swap(tap.target, tap.source);
    }
    std::ranges::sort(taps, {}, [](const Tap& tap) { return std::pair(tap.target, tap.source); });
    return taps;
}

void resample(Tensor& target, const Tensor& images, const Taps& rows, const Taps& columns) {
    const Index height = target.dim(1);
    const Index channels = images.dim(3);
    const Index sourceRowSize = images.dim(2) * channels;
    const Index targetRowSize = target.dim(2) * channels;
    const Index rowCost = std::ssize(rows) / height * sourceRowSize + std::ssize(columns) * channels + targetRowSize;
    dispatch(floatTypes, images.dtype(), [&]<class T>() {
        parallelFor(target.dim(0) * height, rowCost, [&](Index begin, Index end) {
            std::vector<T> blended;
            for (Index row = begin; row < end; ++row) {
                const T* image = images.data<T>() + row / height * images.dim(1) * sourceRowSize;
                blended.assign(sourceRowSize, 0);
                for (const Tap& tap : std::ranges::equal_range(rows, row % height, {}, &Tap::target)) {
                    addRow<T>(blended.data(), image + tap.source * sourceRowSize, tap.weight, sourceRowSize);
                }
                T* values = target.mutableData<T>() + row * targetRowSize;
                std::fill_n(values, targetRowSize, 0);
                withChannels(channels, [&](auto count) { filterRow(values, blended.data(), columns, count); });
            }
        });
    });
}

}  // namespace tensorscope::kernels
