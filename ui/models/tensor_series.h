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
    /// What there is to see, of which `span` may be a part, and the least width that is worth a look.
    ValueRange whole = {};
    double narrowest = 0;
    /// A line about one point.
    std::function<QString(Index)> describe = {};
};

/// "12 values from 0.1 to 0.2".
QString binText(const Histogram& histogram, Index bin);

// These cover `view`, or without one everything. They may read from the source, so they belong on a worker.
Series histogramSeries(const Reading& reading, const std::optional<ValueRange>& view, bool isLogarithmic,
                       Progress& progress);
/// A line for a vector, else the range at each index of the axis. Along a long axis, a point stands for several
/// indices.
Series seriesAlong(const TensorSource& source, int axis, const std::optional<ValueRange>& view, Progress& progress);

}  // namespace tensorscope::ui
