#include "core/kernels/pooling.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/kernels/packet.h"
#include "core/kernels/rows.h"
#include "core/kernels/strided.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {
namespace {

Index lengthOf(IndexRange range) {
    return range.end - range.begin;
}

Index rowsPerImage(const Window& window) {
    return window.depth.output * window.height.output;
}

/// A row of the input that lies under a row of windows.
struct SourceRow {
    Index firstPixel;
    /// The number, within the whole window, of the first tap on this row.
    Index firstTap;
};

/// Output rows are numbered through the batch, the depth and the height.
void findSourceRows(std::vector<SourceRow>& rows, const Window& window, Index outputRow) {
    const auto& [batch, depth, height, width] = window;
    const Index image = outputRow / rowsPerImage(window);
    const Index z = outputRow / height.output % depth.output;
    const Index y = outputRow % height.output;
    const IndexRange layers = depth.tapsInside(z);
    const IndexRange lines = height.tapsInside(y);
    rows.clear();
    for (Index layer = layers.begin; layer < layers.end; ++layer) {
        for (Index line = lines.begin; line < lines.end; ++line) {
            const Index row = (image * depth.input + depth.source(z, layer)) * height.input + height.source(y, line);
            rows.push_back({row * width.input, (layer * height.size + line) * width.size});
        }
    }
}

Index costPerRow(const Window& window, Index channels) {
    const auto span = [](const WindowAxis& axis) { return std::min(axis.size, axis.input); };
    return (span(window.depth) * span(window.height) * window.width.input + span(window.width) * window.width.output) *
           channels;
}

/// The input pixels that each window along a row covers, without dilation.
std::vector<IndexRange> coveredColumns(const WindowAxis& width) {
    requireMemory(width.output * Index{sizeof(IndexRange)});
    std::vector<IndexRange> columns(width.output);
    for (Index x = 0; x < width.output; ++x) {
        const IndexRange taps = width.tapsInside(x);
        if (lengthOf(taps) > 0) {
            columns[x] = {width.source(x, taps.begin), width.source(x, taps.end)};
        }
    }
    return columns;
}

template <class T>
struct Maximum {
    static constexpr T ofNothing = std::numeric_limits<T>::lowest();
    /// NaN never wins, as in TensorFlow.
    static auto combine(auto soFar, auto value) { return simd::pmax(soFar, value); }
    static auto finish(auto maximum, auto /*count*/) { return maximum; }
};

template <class T>
struct Average {
    static constexpr T ofNothing = 0;
    static auto combine(auto soFar, auto value) { return soFar + value; }
    static auto finish(auto sum, auto count) { return sum / count; }
};

/// Combines the values at `first`, and at each offset from it, as `Count` vectors or numbers side by side.
template <class Pool, class Vector, int Count, class T>
[[gnu::always_inline]] inline void combineAt(T* target, const T* first, std::span<const Index> offsets, T count) {
    using namespace simd;
    constexpr Index step = unpacket_traits<Vector>::size;
    Vector results[Count];
    std::fill_n(results, Count, pset1<Vector>(Pool::ofNothing));
    for (const Index offset : offsets) {
#pragma GCC unroll 4
        for (Index i = 0; i < Count; ++i) {
            results[i] = Pool::combine(results[i], ploadu<Vector>(first + offset + i * step));
        }
    }
#pragma GCC unroll 4
    for (Index i = 0; i < Count; ++i) {
        pstoreu(target + i * step, count == 1 ? results[i] : Pool::finish(results[i], pset1<Vector>(count)));
    }
}

/// Combines runs of `length` values elementwise. An average is of `count` values.
template <class Pool, class T>
[[gnu::flatten]] void combineRuns(T* target, const T* values, std::span<const Index> offsets, Index length,
                                  Index count) {
    using Vector = PacketOf<T>;
    if (length < lanes<T>) {
        for (Index i = 0; i < length; ++i) {
            combineAt<Pool, T, 1>(target + i, values + i, offsets, static_cast<T>(count));
        }
        return;
    }
    Index next = 0;
    for (; next + 4 * lanes<T> <= length; next += 4 * lanes<T>) {
        combineAt<Pool, Vector, 4>(target + next, values + next, offsets, static_cast<T>(count));
    }
    for (; next < length; next += lanes<T>) {
        const Index i = std::min(next, length - lanes<T>);
        combineAt<Pool, Vector, 1>(target + i, values + i, offsets, static_cast<T>(count));
    }
}

/// Pools down whole rows first, which makes long vector loops whatever the number of channels, and then across.
template <class Pool, class T>
void pool(T* target, const T* input, const Window& window, Index channels) {
    const std::vector<IndexRange> columns = coveredColumns(window.width);
    const Index inputRowSize = window.width.input * channels;
    Indices pixelOffsets(std::min(window.width.size, window.width.input));
    for (Index i = 0; i < std::ssize(pixelOffsets); ++i) {
        pixelOffsets[i] = i * channels;
    }
    parallelFor(window.batch * rowsPerImage(window), costPerRow(window, channels), [&](Index begin, Index end) {
        const auto merged = std::make_unique_for_overwrite<T[]>(inputRowSize);
        std::vector<SourceRow> rows;
        Indices rowOffsets;
        T* pixel = target + begin * window.width.output * channels;
        for (Index row = begin; row < end; ++row) {
            findSourceRows(rows, window, row);
            rowOffsets.resize(rows.size());
            std::ranges::transform(rows, rowOffsets.begin(),
                                   [&](SourceRow source) { return source.firstPixel * channels; });
            combineRuns<Pool>(merged.get(), input, rowOffsets, inputRowSize, 1);
            for (const IndexRange& covered : columns) {
                combineRuns<Pool>(pixel, merged.get() + covered.begin * channels,
                                  std::span(pixelOffsets).first(lengthOf(covered)), channels,
                                  lengthOf(covered) * std::ssize(rows));
                pixel += channels;
            }
        }
    });
}

/// Calls `visit(outputPixel, inputPixel, tap, tapCount)` for the taps inside the input, of one row of windows.
void forEachTap(const Window& window, Index outputRow, Callback<void(Index, Index, Index, Index)> visit) {
    std::vector<SourceRow> rows;
    findSourceRows(rows, window, outputRow);
    for (Index x = 0; x < window.width.output; ++x) {
        const IndexRange taps = window.width.tapsInside(x);
        for (const SourceRow& row : rows) {
            for (Index tap = taps.begin; tap < taps.end; ++tap) {
                visit(outputRow * window.width.output + x, row.firstPixel + window.width.source(x, tap),
                      row.firstTap + tap, lengthOf(taps) * std::ssize(rows));
            }
        }
    }
}

template <class T>
void keepLarger(T* __restrict maxima, Index* __restrict positions, const T* values, const T* heights, Index first,
                Index channels) {
    for (Index i = 0; i < channels; ++i) {
        const T value = values[first + i] + heights[i];
        const bool isLarger = (value > maxima[i]) | (positions[i] == noRow);
        maxima[i] = isLarger ? value : maxima[i];
        positions[i] = isLarger ? first + i : positions[i];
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
    const Index channels = target.dim(-1);
    const Index rows = rowsPerImage(window);
    dispatch(floatTypes, target.dtype(), [&]<class T>() {
        fill(target, Tensor::scalar(T{0}));
        const T* values = gradient.data<T>();
        T* sums = target.mutableData<T>();
        parallelFor(gradient.count() > 0 ? window.batch : 0, rows * costPerRow(window, channels),
                    [&](Index begin, Index end) {
                        for (Index row = begin * rows; row < end * rows; ++row) {
                            checkCancelled();
                            forEachTap(window, row, [&](Index output, Index input, Index /*tap*/, Index tapCount) {
                                const T share = 1 / static_cast<T>(tapCount);
                                for (Index i = 0; i < channels; ++i) {
                                    sums[input * channels + i] += values[output * channels + i] * share;
                                }
                            });
                        }
                    });
    });
}

Indices locateMaxima(Tensor& target, const Tensor& input, const Window& window, const Tensor& heights) {
    if (target.count() == 0) {
        return {};
    }
    const Index channels = input.dim(-1);
    requireMemory(target.count() * Index{sizeof(Index)});
    Indices positions(target.count(), noRow);
    const Tensor added = heights ? heights : Tensor::zeros(input.dtype(), {channels});
    const Index addedStride = heights ? channels : 0;
    dispatch(wideRealTypes, input.dtype(), [&]<class T>() {
        fill(target, Tensor::scalar(Maximum<T>::ofNothing));
        T* maxima = target.mutableData<T>();
        const T* values = input.data<T>();
        const T* additions = added.data<T>();
        parallelFor(window.batch * rowsPerImage(window), 4 * costPerRow(window, channels), [&](Index begin, Index end) {
            for (Index row = begin; row < end; ++row) {
                forEachTap(window, row, [&](Index output, Index source, Index tap, Index /*tapCount*/) {
                    keepLarger(maxima + output * channels, &positions[output * channels], values,
                               additions + tap * addedStride, source * channels, channels);
                });
            }
        });
    });
    return positions;
}

}  // namespace tensorscope::kernels
