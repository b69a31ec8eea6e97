#pragma once

#include "core/base/parallel.h"
#include "core/kernels/window.h"

/// How pooling goes through its input, a row of windows at a time.
namespace tensorscope::kernels {

inline Index lengthOf(IndexRange range) {
    return range.end - range.begin;
}

inline bool holds(IndexRange range, Index position) {
    return position >= range.begin && position < range.end;
}

inline Index rowsPerImage(const Window& window) {
    return window.depth.output * window.height.output;
}

/// A row of the input that lies under a row of windows.
struct SourceRow {
    Index firstPixel;
    /// The number, within the whole window, of the first tap on this row.
    Index firstTap;
};

/// Output rows are numbered through the batch, the depth and the height.
void findSourceRows(std::vector<SourceRow>& rows, const Window& window, Index outputRow);

/// The most taps that lie inside the input at once.
Index spanOf(const WindowAxis& axis);
Index costPerRow(const Window& window, Index channels);

/// Neighbouring windows along a row that have the same taps inside the input.
struct Stretch {
    Index firstWindow;
    Index windows;
    IndexRange taps;
};

std::vector<Stretch> stretchesOf(const WindowAxis& width);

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

}  // namespace tensorscope::kernels
