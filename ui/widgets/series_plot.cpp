#include "ui/widgets/series_plot.h"

#include "ui/style/theme.h"
#include "ui/style/wording.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

using Style = Series::Style;

bool hasBars(Style style) {
    return style == Style::Bars || style == Style::LogBars;
}

/// About `count` round numbers in a range.
std::vector<double> ticksIn(const ValueRange& range, double count, bool areWhole) {
    const double rough = range.high / count - range.low / count;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = std::max(power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2), areWhole ? 1.0 : 0.0);
    std::vector<double> ticks;
    for (int tick = 0; tick <= count && step > 0; ++tick) {
        if (const double value = (std::ceil(range.low / step) + tick) * step; value <= range.high) {
            ticks.push_back(value);
        }
    }
    return ticks;
}

QString tickText(double value, bool isWhole) {
    return !isWhole ? numberText(value) : value < 1e7 ? countText(std::llround(value)) : roughCountText(value);
}

}  // namespace

SeriesPlot::SeriesPlot(std::function<void(const QString&)> described) : described_(std::move(described)) {
    setAccessibleName("Plot of the values");
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setFont(numberFont());
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void SeriesPlot::setSeries(Series series) {
    series_ = std::move(series);
    current_ = -1;
    Spread all;
    for (const Spread& point : series_.points) {
        all.min = std::min(all.min, point.min);
        all.max = std::max(all.max, point.max);
    }
    if (series_.style == Style::LogBars) {
        extent_ = {-0.3, std::log10(std::max(all.max, 1.0))};
    } else if (all.min < all.max) {
        extent_ = {hasBars(series_.style) ? 0 : all.min, all.max};
    } else {
        extent_ = all.min == all.max && all.min != 0 ? ValueRange{std::min(all.min, 0.0), std::max(all.max, 0.0)}
                                                     : ValueRange{};
    }
    update();
}

QRectF SeriesPlot::plotRect() const {
    return QRectF(rect()).adjusted(fontMetrics().horizontalAdvance("-0.0001234") + 8, 14, -24,
                                   -fontMetrics().height() - 14);
}

double SeriesPlot::leftOf(double point) const {
    return plotRect().left() + plotRect().width() * point / static_cast<double>(series_.points.size());
}

double SeriesPlot::heightOf(double value) const {
    const double share = extent_.shareOf(series_.style == Style::LogBars ? std::log10(value) : value);
    return plotRect().bottom() - plotRect().height() * std::clamp(share, 0.0, 1.0);
}

void SeriesPlot::singleOut(Index point) {
    if (!series_.points.empty()) {
        current_ = std::clamp<Index>(point, 0, std::ssize(series_.points) - 1);
        setAccessibleDescription(series_.describe(current_));
        described_(accessibleDescription());
        update();
    }
}

void SeriesPlot::paintEvent(QPaintEvent* /*event*/) {
    if (series_.points.empty() || !plotRect().isValid()) {
        return;
    }
    QPainter painter(this);
    if (const auto point = static_cast<double>(current_); current_ >= 0) {
        painter.fillRect(
            QRectF(QPointF(leftOf(point) - 1, plotRect().top()), QPointF(leftOf(point + 1) + 1, plotRect().bottom())),
            palette().highlight());
    }
    paintAxes(painter);
    paintPoints(painter);
}

void SeriesPlot::paintAxes(QPainter& painter) const {
    const QRectF area = plotRect();
    const bool countsValues = hasBars(series_.style);
    painter.setPen(colorOf(Tone::Muted));
    for (const double tick : ticksIn(extent_, std::max(area.height() / 36, 2.0), countsValues)) {
        const double value = series_.style == Style::LogBars ? std::pow(10, tick) : tick;
        const double y = heightOf(value);
        painter.fillRect(QRectF(area.left(), y, area.width(), 1), palette().mid());
        painter.drawText(QRectF(0, y - 10, area.left() - 6, 20), Qt::AlignRight | Qt::AlignVCenter,
                         tickText(value, countsValues));
    }
    for (const double tick : ticksIn(series_.span, std::max(area.width() / 80, 2.0), !countsValues)) {
        const double x = area.left() + area.width() * series_.span.shareOf(tick);
        painter.fillRect(QRectF(x, area.bottom(), 1, 5), colorOf(Tone::Muted));
        painter.drawText(QRectF(x - 50, area.bottom() + 6, 100, 20), Qt::AlignHCenter, tickText(tick, !countsValues));
    }
}

void SeriesPlot::paintPoints(QPainter& painter) const {
    const QRectF area = plotRect();
    const double pitch = area.width() / static_cast<double>(series_.points.size());
    const double barWidth =
        pitch > 4 && series_.style != Style::Line ? pitch - std::max(1.0, pitch / 6) : std::max(pitch, 1.0);
    const QColor strong = colorOf(Tone::Accent);
    QColor weak = strong;
    weak.setAlphaF(0.35F);
    std::vector<QLineF> line;
    bool isBroken = true;
    double middle = area.left() - pitch / 2;
    for (const Spread& point : series_.points) {
        middle += pitch;
        const auto fill = [&](double top, double bottom, const QColor& colour) {
            painter.fillRect(QRectF(middle - barWidth / 2, top, barWidth, bottom - top), colour);
        };
        if (point.nonFinite > 0) {
            painter.fillRect(QRectF(middle - 1, area.top(), 2, area.height()), QColor(ColourScale::nan));
        }
        if (point.finite == 0) {
            isBroken = true;
        } else if (hasBars(series_.style)) {
            // A lone outlier stays visible.
            fill(std::min(heightOf(point.max), area.bottom() - (point.max > 0 ? 1 : 0)), area.bottom(), strong);
        } else {
            const QPointF mean(middle, heightOf(point.mean()));
            fill(heightOf(point.max), heightOf(point.min), weak);
            if (series_.style == Style::Ranges) {
                fill(mean.y() - 1, mean.y() + 1, strong);
            } else {
                line.emplace_back(std::exchange(isBroken, false) ? mean : line.back().p2(), mean);
            }
        }
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(strong, pitch > 2 ? 1.5 : 1, Qt::SolidLine, Qt::RoundCap));
    painter.drawLines(line.data(), static_cast<int>(line.size()));
}

void SeriesPlot::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right) {
        singleOut(current_ + (event->key() == Qt::Key_Left ? -1 : 1));
    } else {
        event->ignore();
    }
}

void SeriesPlot::mouseMoveEvent(QMouseEvent* event) {
    const double share = (event->position().x() - plotRect().left()) / std::max(plotRect().width(), 1.0);
    singleOut(static_cast<Index>(share * static_cast<double>(series_.points.size())));
}

}  // namespace tensorscope::ui
