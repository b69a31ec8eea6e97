#include "ui/models/tensor_series.h"

#include "core/base/checked_math.h"
#include "core/tensor/value_text.h"
#include "ui/style/wording.h"

#include <algorithm>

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

Series histogramSeries(const Measurements& measurements, bool isLogarithmic) {
    const Index finite = measurements.statistics.finite;
    const Histogram& histogram = finite < fewestForFineBins ? measurements.histogram : measurements.fineHistogram;
    if (finite == 0) {
        return {};
    }
    Series series{.style = isLogarithmic ? Series::Style::LogBars : Series::Style::Bars,
                  .span = {histogram.low, histogram.high}};
    for (const Index count : histogram.counts) {
        series.points.push_back({.min = 0, .max = static_cast<double>(count), .finite = count});
    }
    series.describe = [histogram](Index bin) { return binText(histogram, bin); };
    return series;
}

Series seriesAlong(const TensorSourcePointer& source, int axis, Progress& progress) {
    const Index size = source->shape()[axis];
    const Index step = divideRoundingUp(size, mostPoints);
    const bool isVector = size == source->shape().count();
    Series series{isVector ? Series::Style::Line : Series::Style::Ranges, spreadsAlong(*source, axis, step, progress)};
    series.span = {-0.5, static_cast<double>(std::ssize(series.points) * step) - 0.5};
    const Tensor exact = isVector && step == 1 ? source->read() : Tensor();
    series.describe = [points = series.points, exact, size, step](Index point) -> QString {
        const QString last = step > 1 ? QString(" to %1").arg(std::min((point + 1) * step, size) - 1) : QString();
        const QString where = '[' + QString::number(point * step) + last + ']';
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
