#include "ui/models/tensor_series.h"

#include "core/base/checked_math.h"
#include "core/tensor/value_text.h"
#include "ui/style/wording.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

/// About as many as a screen has pixels across.
constexpr Index mostPoints = 2048;
/// Fewer values would leave a fine histogram ragged.
constexpr Index fewestForFineBins = 20'000;

QString spreadText(const Spread& spread) {
    QStringList parts;
    if (spread.finite > 0) {
        parts << numberText(spread.min) + " to " + numberText(spread.max) << "mean " + numberText(spread.mean());
    }
    if (spread.nonFinite > 0) {
        parts << countText(spread.nonFinite) + " not finite";
    }
    return parts.join(", ");
}

}  // namespace

Series histogramSeries(const Reading& reading, const std::optional<ValueRange>& view, bool isLogarithmic,
                       Progress& progress) {
    const Measurements& measured = *reading.measurements;
    const Index finite = measured.statistics.finite;
    if (finite == 0) {
        return {};
    }
    Histogram histogram = finite < fewestForFineBins ? measured.histogram : measured.fineHistogram;
    Series series{.style = isLogarithmic ? Series::Style::LogBars : Series::Style::Bars,
                  .whole = {histogram.low, histogram.high}};
    series.narrowest = 1e-6 * std::max(std::abs(histogram.low), std::abs(histogram.high));
    if (view) {
        progress.begin("Counting the values", reading.source->shape().count());
        histogram =
            histogramOf(*reading.source, view->low, view->high, static_cast<int>(histogram.counts.size()), progress);
    }
    series.span = {histogram.low, histogram.high};
    for (const Index count : histogram.counts) {
        series.points.push_back({.min = 0, .max = static_cast<double>(count), .finite = count});
    }
    series.describe = [histogram](Index bin) { return binText(histogram, bin); };
    return series;
}

Series seriesAlong(const TensorSource& source, int axis, const std::optional<ValueRange>& view, Progress& progress) {
    const Index size = source.shape()[axis];
    const auto edge = [](Index index) { return static_cast<double>(index) - 0.5; };
    // One more at each side, to which the line runs on.
    const Index begin = view ? std::clamp<Index>(std::llround(view->low) - 1, 0, size - 1) : 0;
    const Index end = view ? std::clamp<Index>(std::llround(view->high) + 2, begin + 1, size) : size;
    const Index step = divideRoundingUp(end - begin, mostPoints);
    const bool isVector = size == source.shape().count();
    progress.begin("Reading the values", isVector ? end - begin : source.shape().count());
    Series series{isVector ? Series::Style::Line : Series::Style::Ranges,
                  spreadsAlong(source, {axis, begin, end, step}, progress)};
    series.span = {edge(begin), edge(begin + std::ssize(series.points) * step)};
    series.whole = {edge(0), edge(size)};
    series.narrowest = 8;
    const Tensor exact = isVector && step == 1 ? source.readRange(begin, end - begin) : Tensor();
    series.describe = [points = series.points, exact, begin, end, step](Index point) -> QString {
        const Index first = begin + point * step;
        const QString last = step > 1 ? QString(" to %1").arg(std::min(first + step, end) - 1) : QString();
        const QString where = '[' + QString::number(first) + last + ']';
        return exact ? where + " = " + shown(elementText(exact, point)) : where + ": " + spreadText(points[point]);
    };
    return series;
}

QString binText(const Histogram& histogram, Index bin) {
    const auto edge = [&](Index index) {
        const double share = static_cast<double>(index) / static_cast<double>(histogram.counts.size());
        return numberText(ValueRange{histogram.low, histogram.high}.at(share));
    };
    return countText(histogram.counts[bin], "value") + " from " + edge(bin) + " to " + edge(bin + 1);
}

}  // namespace tensorscope::ui
