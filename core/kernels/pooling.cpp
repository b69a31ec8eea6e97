#include "core/kernels/pooling.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/kernels/lane_vector.h"
#include "core/kernels/rows.h"
#include "core/kernels/strided.h"
#include "core/tensor/dispatch.h"

#include <utility>

namespace tensorscope::kernels {
namespace {

Index lengthOf(IndexRange range) {
    return range.end - range.begin;
}

bool holds(IndexRange range, Index position) {
    return position >= range.begin && position < range.end;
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

/// The most taps that lie inside the input at once.
Index spanOf(const WindowAxis& axis) {
    return std::min(axis.size, axis.input);
}

Index costPerRow(const Window& window, Index channels) {
    const auto& [batch, depth, height, width] = window;
    return (spanOf(depth) * spanOf(height) * width.input + spanOf(width) * width.output) * channels;
}

/// Neighbouring windows along a row that have the same taps inside the input.
struct Stretch {
    Index firstWindow;
    Index windows;
    IndexRange taps;
};

std::vector<Stretch> stretchesOf(const WindowAxis& width) {
    requireMemory(width.output * Index{sizeof(Stretch)});
    std::vector<Stretch> stretches;
    for (Index x = 0; x < width.output; ++x) {
        const IndexRange taps = width.tapsInside(x);
        if (x == 0 || taps.begin != stretches.back().taps.begin || taps.end != stretches.back().taps.end) {
            stretches.push_back({x, 0, taps});
        }
        ++stretches.back().windows;
    }
    return stretches;
}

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

/// Where a tap of a stretch's first window finds its first channel.
struct Tap {
    Index inInput;
    Index inHeights;
};

/// The first maxima of a window, in `Width` neighbouring channels.
template <class T, int Width>
struct WindowMaxima {
    using Vector = LaneVector<T, Width>;

    /// The position of a tap's first lane in the input.
    Index positionOf(const Tap& tap) const { return tap.inInput + shift; }
    /// The position of a lane's maximum.
    Index positionIn(int lane) const { return positionOf(taps[0]) + offsets[lane] + lane; }
    /// It fits, since all taps lie in one image.
    auto offsetOf(const Tap& tap) const { return static_cast<typename Vector::Integer>(tap.inInput - taps[0].inInput); }

    std::span<const Tap> taps;
    Index shift;
    Index output;
    typename Vector::Values values = {};
    /// The offsetOf() the tap where each maximum lies.
    typename Vector::Integers offsets = {};
};

/// Finds the first maximum of each window and channel.
template <class T>
class MaximumFinder {
public:
    MaximumFinder(const Tensor& input, const Window& window, const Tensor& heights = {})
        : values_(input.data<T>()),
          heights_(heights ? heights.data<T>() : nullptr),
          window_(window),
          channels_(input.dim(-1)),
          stretches_(stretchesOf(window.width)) {
        require(std::in_range<typename LaneVector<T>::Integer>(window.inputPixels() * channels_),
                "the images of shape {} are too large", input.shape());
    }

    /// Calls `found` with all the WindowMaxima, in order, for a row of windows over these `rows`.
    /// It skips windows that lie all in the padding.
    [[gnu::flatten]] void search(Index outputRow, std::span<const SourceRow> rows, const auto found) const {
        const WindowAxis width = window_.width;
        const Index channels = channels_;
        std::vector<Tap> inside;
        for (const auto& [firstWindow, windows, taps] : stretches_) {
            inside.clear();
            for (const SourceRow& row : rows) {
                for (Index tap = taps.begin; tap < taps.end; ++tap) {
                    inside.push_back({(row.firstPixel + width.source(firstWindow, tap)) * channels,
                                      (row.firstTap + tap) * channels});
                }
            }
            for (Index x = 0; x < (inside.empty() ? 0 : windows); ++x) {
                const Index output = (outputRow * width.output + firstWindow + x) * channels;
                const Index shift = x * width.stride * channels;
                Index channel = 0;
                for (; channel + lanesInRegister<T> <= channels; channel += lanesInRegister<T>) {
                    found(searchWindow<lanesInRegister<T>>(inside, output, shift, channel));
                }
                for (; channel < channels; ++channel) {
                    found(searchWindow<1>(inside, output, shift, channel));
                }
            }
        }
    }

private:
    template <int Width>
    WindowMaxima<T, Width> searchWindow(std::span<const Tap> taps, Index output, Index shift, Index channel) const {
        using Vector = LaneVector<T, Width>;
        WindowMaxima<T, Width> maxima{taps, shift + channel, output + channel};
        const auto valuesAt = [&](const Tap& tap) {
            const auto values = Vector::load(values_ + maxima.positionOf(tap));
            return heights_ != nullptr ? values + Vector::load(heights_ + tap.inHeights + channel) : values;
        };
        maxima.values = valuesAt(taps[0]);
        for (const Tap& tap : taps.subspan(1)) {
            const auto values = valuesAt(tap);
            maxima.offsets = values > maxima.values ? maxima.offsetOf(tap) : maxima.offsets;
            maxima.values = values > maxima.values ? values : maxima.values;
        }
        return maxima;
    }

    const T* values_;
    const T* heights_;
    Window window_;
    Index channels_;
    std::vector<Stretch> stretches_;
};

/// Each worker clears a range of rows in `sums`, and calls `add(outputRow, sourceRows, range)` for every row of
/// windows that reaches into it, in order. `add` must write only to that range of positions.
template <class T>
void sumOverWindows(T* sums, const Window& window, Index channels,
                    Callback<void(Index, std::span<const SourceRow>, IndexRange)> add) {
    const auto& [batch, depth, height, width] = window;
    const Index imageSize = window.inputPixels() * channels;
    const Index count = batch * imageSize;
    // As high as a window, so that few windows are visited twice.
    const Index band = ((spanOf(depth) - 1) * height.input + spanOf(height)) * width.input * channels;
    const Index bands = divideRoundingUp(count, band);
    const Index outputRows = window.outputPixels() > 0 ? rowsPerImage(window) : 0;
    parallelFor(bands, band + batch * outputRows * costPerRow(window, channels) / bands, [&](Index begin, Index end) {
        const IndexRange own{begin * band, std::min(end * band, count)};
        // Each row is cleared just before its first use, while it can stay in the cache.
        Index cleared = own.begin;
        const auto clearUpTo = [&](Index position) {
            position = std::clamp(position, cleared, own.end);
            std::fill(sums + cleared, sums + position, T{0});
            cleared = position;
        };
        std::vector<SourceRow> rows;
        const Index endRow = divideRoundingUp(own.end, imageSize) * outputRows;
        for (Index row = own.begin / imageSize * outputRows; row < endRow; ++row) {
            findSourceRows(rows, window, row);
            if (std::ranges::any_of(rows, [&](SourceRow source) { return holds(own, source.firstPixel * channels); })) {
                checkCancelled();
                clearUpTo((rows.back().firstPixel + width.input) * channels);
                add(row, rows, own);
            }
        }
        clearUpTo(own.end);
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

/// Writes only to the `own` range of `sums`.
template <class T, int Width>
void addAtMaxima(T* sums, IndexRange own, const T* gradient, const WindowMaxima<T, Width>& maxima) {
    using Vector = LaneVector<T, Width>;
    const auto add = [&](Index position, typename Vector::Values values) {
        if (holds(own, position)) {
            Vector::store(sums + position, Vector::load(sums + position) + values);
        }
    };
    const auto given = Vector::load(gradient + maxima.output);
    if constexpr (Width == 1) {
        add(maxima.positionIn(0), given);
    } else {
        for (const Tap& tap : maxima.taps) {
            add(maxima.positionOf(tap), maxima.offsets == maxima.offsetOf(tap) ? given : 0);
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

void spreadToMaxima(Tensor& target, const Tensor& input, const Tensor& gradient, const Window& window) {
    if (target.count() == 0) {
        return;
    }
    const Index channels = target.dim(-1);
    dispatch(wideRealTypes, target.dtype(), [&]<class T>() {
        const MaximumFinder<T> finder(input, window);
        T* const sums = target.mutableData<T>();
        const T* const values = gradient.data<T>();
        sumOverWindows(sums, window, channels, [&](Index outputRow, std::span<const SourceRow> rows, IndexRange own) {
            finder.search(outputRow, rows, [=](const auto& maxima) { addAtMaxima(sums, own, values, maxima); });
        });
    });
}

Indices locateMaxima(Tensor& target, const Tensor& input, const Window& window, const Tensor& heights) {
    if (target.count() == 0) {
        return {};
    }
    requireMemory(target.count() * Index{sizeof(Index)});
    Indices positions(target.count(), noRow);
    dispatch(wideRealTypes, input.dtype(), [&]<class T>() {
        fill(target, Tensor::scalar(Maximum<T>::ofNothing));
        const MaximumFinder<T> finder(input, window, heights);
        const auto keep = [values = target.mutableData<T>(),
                           places = positions.data()]<int Width>(const WindowMaxima<T, Width>& maxima) {
            LaneVector<T, Width>::store(values + maxima.output, maxima.values);
            for (int lane = 0; lane < Width; ++lane) {
                places[maxima.output + lane] = maxima.positionIn(lane);
            }
        };
        parallelFor(window.batch * rowsPerImage(window), 4 * costPerRow(window, input.dim(-1)),
                    [&](Index begin, Index end) {
                        std::vector<SourceRow> rows;
                        for (Index row = begin; row < end; ++row) {
                            findSourceRows(rows, window, row);
                            finder.search(row, rows, keep);
                        }
                    });
    });
    return positions;
}

}  // namespace tensorscope::kernels
