#include "core/base/memory.h"
#include "core/kernels/lane_vector.h"
#include "core/kernels/pooling.h"
#include "core/kernels/pooling/window_rows.h"
#include "core/kernels/rows.h"
#include "core/kernels/strided.h"
#include "core/tensor/dispatch.h"

#include <utility>

namespace tensorscope::kernels {
namespace {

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
        fill(target, Tensor::scalar(std::numeric_limits<T>::lowest()));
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
