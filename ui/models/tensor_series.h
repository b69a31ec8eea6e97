#pragma once

#include "core/analysis/extremes.h"
#include "ui/state/probe.h"
#include "ui/style/colour_scale.h"

#include <functional>

namespace tensorscope::ui {

/// What a plot shows.
struct Series {
    enum class Style {
        /// Through the means, in a band from the least to the greatest values.
        Line,
        /// For each point a bar from its least to its greatest value, with a mark at its mean.
        Ranges,
        /// From 0 to each point's greatest value.
        Bars,
        LogBars,
    };

    Style style = Style::Line;
    std::vector<Spread> points = {};
    /// From the first point's left edge to the last one's right edge.
    ValueRange span = {};
    /// A line about one point.
    std::function<QString(Index)> describe = {};
};

/// "12 values from 0.1 to 0.2".
QString binText(const Histogram& histogram, Index bin);

Series histogramSeries(const Measurements& measurements, bool isLogarithmic);
/// A line for a vector, else the range at each index of the axis. Along a long axis, a point stands for several
/// indices. It reads from the source, so it belongs on a worker.
Series seriesAlong(const TensorSourcePointer& source, int axis, Progress& progress);

}  // namespace tensorscope::ui
