#include "core/kernels/packet.h"
#include "core/kernels/pooling.h"
#include "core/kernels/pooling/window_rows.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {
namespace {

template <class T>
struct Maximum {
    static constexpr T ofNothing = std::numeric_limits<T>::lowest();
    /// NaN never wins, as in TensorFlow.
    static auto combine(auto soFar, auto value) { return simd::pmax(soFar, value); }
    static T shareAmong(Index /*count*/) { return 1; }
    static auto finish(auto maximum, T /*share*/) { return maximum; }
};

template <class T>
struct Average {
    static constexpr T ofNothing = 0;
    static auto combine(auto soFar, auto value) { return soFar + value; }
    static T shareAmong(Index count) { return 1 / static_cast<T>(count); }
    static auto finish(auto sum, T share) { return sum * share; }
};

/// Combines the values at `first`, and at each offset from it, as `Count` vectors or numbers side by side.
template <class Pool, class Vector, int Count, class T>
[[gnu::always_inline]] inline void combineAt(T* target, const T* first, std::span<const Index> offsets, T share) {
    using namespace simd;
    constexpr Index step = unpacket_traits<Vector>::size;
    Vector results[Count];
    std::fill_n(results, Count, pset1<Vector>(Pool::ofNothing));
    for (const Index offset : offsets) {
        const T* const values = first + offset;
#pragma GCC unroll 4
        for (Index i = 0; i < Count; ++i) {
            results[i] = Pool::combine(results[i], ploadu<Vector>(values + i * step));
        }
    }
#pragma GCC unroll 4
    for (Index i = 0; i < Count; ++i) {
        pstoreu(target + i * step, Pool::finish(results[i], share));
    }
}

/// Combines runs of `length` values elementwise. Each value has that `share` in an average.
template <class Pool, class T>
[[gnu::flatten]] void combineRuns(T* target, const T* values, std::span<const Index> offsets, Index length, T share) {
    using Vector = PacketOf<T>;
    if (length < lanes<T>) {
        for (Index i = 0; i < length; ++i) {
            combineAt<Pool, T, 1>(target + i, values + i, offsets, share);
        }
        return;
    }
    Index next = 0;
    for (; next + 4 * lanes<T> <= length; next += 4 * lanes<T>) {
        combineAt<Pool, Vector, 4>(target + next, values + next, offsets, share);
    }
    for (; next < length; next += lanes<T>) {
        const Index i = std::min(next, length - lanes<T>);
        combineAt<Pool, Vector, 1>(target + i, values + i, offsets, share);
    }
}

/// Pools one row of windows, over the rows of pixels that start at `rowOffsets`. Each stands for `weight` rows.
template <class Pool, class T>
[[gnu::flatten]] void poolRow(T* target, const T* values, std::span<const Index> rowOffsets, Index weight,
                              const WindowAxis& width, std::span<const Stretch> stretches, Index channels) {
    Indices offsets;
    offsets.reserve(rowOffsets.size() * spanOf(width));
    for (const auto& [firstWindow, windows, taps] : stretches) {
        offsets.clear();
        for (const Index rowOffset : rowOffsets) {
            for (Index tap = taps.begin; tap < taps.end; ++tap) {
                offsets.push_back(rowOffset + width.source(firstWindow, tap) * channels);
            }
        }
        const T share = Pool::shareAmong(std::ssize(offsets) * weight);
        const Index together = width.stride == 1 ? windows : 1;
        const Index step = offsets.empty() ? 0 : width.stride;
        for (Index x = 0; x < windows; x += together) {
            combineRuns<Pool>(target + (firstWindow + x) * channels, values + x * step * channels, offsets,
                              together * channels, share);
        }
    }
}

template <class Pool, class T>
void pool(T* target, const T* input, const Window& window, Index channels) {
    const auto& [batch, depth, height, width] = window;
    const std::vector<Stretch> stretches = stretchesOf(width);
    const Index inputRowSize = width.input * channels;
    // Pooling down whole rows first saves large windows work, and makes vector loops of few channels.
    constexpr Index smallWindow = 9;
    const bool mergesRows = channels < lanes<T> || spanOf(depth) * spanOf(height) * spanOf(width) > smallWindow;
    parallelFor(batch * rowsPerImage(window), costPerRow(window, channels), [&](Index begin, Index end) {
        const auto merged = std::make_unique_for_overwrite<T[]>(mergesRows ? inputRowSize : 0);
        std::vector<SourceRow> rows;
        Indices rowOffsets;
        for (Index row = begin; row < end; ++row) {
            findSourceRows(rows, window, row);
            rowOffsets.resize(rows.size());
            std::ranges::transform(rows, rowOffsets.begin(),
                                   [&](SourceRow source) { return source.firstPixel * channels; });
            if (mergesRows) {
                combineRuns<Pool>(merged.get(), input, rowOffsets, inputRowSize, T{1});
                rowOffsets = {0};
            }
            poolRow<Pool>(target + row * window.width.output * channels, mergesRows ? merged.get() : input, rowOffsets,
                          mergesRows ? std::ssize(rows) : 1, window.width, stretches, channels);
        }
    });
}

/// Adds to one row of pixels its share of a row of windows, each of which covers `rowCount` such rows.
template <class T>
void spreadAlongRow(T* __restrict sums, const T* values, Index rowCount, const WindowAxis& width,
                    std::span<const Stretch> stretches, Index channels) {
    for (const auto& [firstWindow, windows, taps] : stretches) {
        const T share = Average<T>::shareAmong(lengthOf(taps) * rowCount);
        for (Index x = firstWindow; x < firstWindow + windows; ++x) {
            for (Index tap = taps.begin; tap < taps.end; ++tap) {
                T* const pixel = sums + width.source(x, tap) * channels;
                std::transform(pixel, pixel + channels, values + x * channels, pixel,
                               [=](T sum, T value) { return sum + value * share; });
            }
        }
    }
}

}  // namespace

void maxPool(Tensor& target, const Tensor& input, const Window& window) {
    dispatch(floatTypes + indexTypes, input.dtype(),
             [&]<class T>() { pool<Maximum<T>>(target.mutableData<T>(), input.data<T>(), window, input.dim(-1)); });
}

void averagePool(Tensor& target, const Tensor& input, const Window& window) {
    dispatch(floatTypes, input.dtype(),
             [&]<class T>() { pool<Average<T>>(target.mutableData<T>(), input.data<T>(), window, input.dim(-1)); });
}

void spreadAverages(Tensor& target, const Tensor& gradient, const Window& window) {
    if (target.count() == 0) {
        return;
    }
    const Index channels = target.dim(-1);
    const WindowAxis& width = window.width;
    const std::vector<Stretch> stretches = stretchesOf(width);
    dispatch(floatTypes, target.dtype(), [&]<class T>() {
        T* const sums = target.mutableData<T>();
        const T* const values = gradient.data<T>();
        sumOverWindows(sums, window, channels, [&](Index outputRow, std::span<const SourceRow> rows, IndexRange own) {
            for (const SourceRow& row : rows) {
                if (holds(own, row.firstPixel * channels)) {
                    spreadAlongRow(sums + row.firstPixel * channels, values + outputRow * width.output * channels,
                                   std::ssize(rows), width, stretches, channels);
                }
            }
        });
    });
}

}  // namespace tensorscope::kernels
