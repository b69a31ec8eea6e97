#include "ui/widgets/series_plot.h"

#include "ui/style/theme.h"
#include "ui/style/wording.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <limits>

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

/// With as many digits as tell it from the next.
QString tickText(double value, const ValueRange& range, bool isWhole) {
    if (isWhole) {
        return value < 1e7 || range.low > value / 2 ? countText(std::llround(value)) : roughCountText(value);
    }
    const double closeness = std::log10(std::abs(value) / (range.high - range.low));
    return closeness > 2 ? QString::number(value, 'g', static_cast<int>(std::min(closeness, 9.0)) + 3)
                         : numberText(value);
}

/// Upright bars, gathered by columns of pixels. QPainter takes half a second for thousands of thin ones.
class Bars {
public:
    explicit Bars(const QRect& area) : area_(area), columns_(area.width()) {}

    /// Each covers at least one pixel.
    void add(double left, double right, double top, double bottom) {
        const auto pixel = [](double place) { return static_cast<int>(std::lround(std::clamp(place, -1e6, 1e6))); };
        const int first = pixel(left) - area_.left();
        const int end = std::min(std::max(pixel(right) - area_.left(), first + 1), area_.width());
        for (int x = std::max(first, 0); x < end; ++x) {
            columns_[x] = {std::min(columns_[x].top, pixel(top)),
                           std::max({columns_[x].bottom, pixel(bottom), pixel(top) + 1})};
        }
    }

    void paintOn(QImage& image, const QColor& colour) const {
        const QRgb ink = qPremultiply(colour.rgba());
        const int end = columns_.empty() ? 0 : std::ranges::max(columns_, {}, &Column::bottom).bottom - area_.top();
        for (int row = 0; row < std::min(end, area_.height()); ++row) {
            auto* pixel = reinterpret_cast<QRgb*>(image.scanLine(row));
            const int y = area_.top() + row;
            for (const Column& column : columns_) {
                *pixel = y >= column.top && y < column.bottom ? ink : *pixel;
                ++pixel;
            }
        }
    }

private:
    struct Column {
        int top = std::numeric_limits<int>::max();
        int bottom = 0;
    };

    QRect area_;
    std::vector<Column> columns_;
};

}  // namespace

SeriesPlot::SeriesPlot(std::function<void(const QString&)> described, std::function<void()> moved)
    : ZoomableView("Plot of the values"), described_(std::move(described)), moved_(std::move(moved)) {
    setFont(numberFont());
    setContentsMargins(fontMetrics().horizontalAdvance("-0.0001234") + 8, 14, 24, fontMetrics().height() + 14);
}

void SeriesPlot::clear() {
    view_.reset();
    setSeries({});
}

void SeriesPlot::setSeries(Series series) {
    // The point that was singled out stays so.
    const double place =
        series_.span.at((static_cast<double>(current_) + 0.5) / static_cast<double>(series_.points.size()));
    series_ = std::move(series);
    const double share = current_ < 0 ? -1 : series_.span.shareOf(place);
    current_ = share >= 0 && share < 1 && !series_.points.empty()
                   ? static_cast<Index>(share * static_cast<double>(series_.points.size()))
                   : -1;
    Spread all;
    for (const Spread& point : series_.points) {
        all.min = std::min(all.min, point.min);
        all.max = std::max(all.max, point.max);
    }
    if (series_.style == Style::LogBars) {
        extent_ = {-0.3, std::log10(std::max(all.max, 1.0))};
    } else if (all.min < all.max) {
        const ValueRange values{all.min, all.max};
        const ValueRange padded{values.at(-0.03), values.at(1.03)};
        extent_ = hasBars(series_.style) || !std::isfinite(padded.high - padded.low) ? values : padded;
    } else {
        extent_ = all.min == all.max && all.min != 0 ? ValueRange{std::min(all.min, 0.0), std::max(all.max, 0.0)}
                                                     : ValueRange{};
    }
    update();
}

QRectF SeriesPlot::plotRect() const {
    return contentsRect();
}

double SeriesPlot::leftOf(double point) const {
    const double share = point / static_cast<double>(series_.points.size());
    return plotRect().left() +
           plotRect().width() *
               (view_ || series_.span != series_.whole ? shownSpan().shareOf(series_.span.at(share)) : share);
}

double SeriesPlot::heightOf(double value) const {
    const double share = extent_.shareOf(series_.style == Style::LogBars ? std::log10(value) : value);
    return plotRect().bottom() - plotRect().height() * std::clamp(share, 0.0, 1.0);
}

void SeriesPlot::moveView(double low, double width) {
    const ValueRange& whole = series_.whole;
    std::optional<ValueRange> view;
    if (width < whole.high - whole.low) {
        low = std::max(std::min(low, whole.high - width), whole.low);
        view = ValueRange{low, low + width};
    }
    if (!series_.points.empty() && std::exchange(view_, view) != view) {
        update();
        moved_();
    }
}

void SeriesPlot::zoom(double factor, QPointF centre) {
    const ValueRange old = shownSpan();
    const double share = std::clamp((centre.x() - plotRect().left()) / std::max(plotRect().width(), 1.0), 0.0, 1.0);
    const double width = factor > 0 ? std::max((old.high - old.low) / factor, series_.narrowest) : INFINITY;
    moveView(old.at(share) - share * width, width);
}

void SeriesPlot::pan(QPointF pixels) {
    if (view_) {
        moveView(view_->at(-pixels.x() / std::max(plotRect().width(), 1.0)), view_->high - view_->low);
    }
}

void SeriesPlot::hover(QPointF position) {
    if (!series_.points.empty() && leftOf(1) > leftOf(0)) {
        singleOut(static_cast<Index>((std::clamp(position.x(), plotRect().left(), plotRect().right()) - leftOf(0)) /
                                     (leftOf(1) - leftOf(0))));
    }
}

QPointF SeriesPlot::focusPoint() const {
    return current_ < 0 ? plotRect().center() : QPointF(leftOf(static_cast<double>(current_) + 0.5), 0);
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
    paintAxes(painter);
    painter.setClipRect(plotRect().adjusted(0, -4, 0, 4));
    if (const auto point = static_cast<double>(current_); current_ >= 0) {
        painter.fillRect(
            QRectF(QPointF(leftOf(point) - 1, plotRect().top()), QPointF(leftOf(point + 1) + 1, plotRect().bottom())),
            palette().highlight());
    }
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
                         tickText(value, extent_, countsValues));
    }
    for (const double tick : ticksIn(shownSpan(), std::max(area.width() / (view_ ? 110 : 80), 2.0), !countsValues)) {
        const double x = area.left() + area.width() * shownSpan().shareOf(tick);
        painter.fillRect(QRectF(x, area.bottom(), 1, 5), colorOf(Tone::Muted));
        painter.drawText(QRectF(x - 50, area.bottom() + 6, 100, 20), Qt::AlignHCenter,
                         tickText(tick, shownSpan(), !countsValues));
    }
}

void SeriesPlot::paintPoints(QPainter& painter) const {
    const QRect area = plotRect().toRect().adjusted(0, -1, 0, 1);
    const double pitch = leftOf(1) - leftOf(0);
    const double reach = (pitch > 4 && series_.style != Style::Line ? pitch - std::max(1.0, pitch / 6) : pitch) / 2;
    Bars bands(area);
    Bars marks(area);
    Bars faults(area);
    std::vector<QLineF> line;
    std::optional<QPointF> last;
    double middle = leftOf(-0.5);
    for (const Spread& point : series_.points) {
        middle += pitch;
        if (middle < area.left() - 2 * pitch || middle > area.right() + 2 * pitch) {
            continue;
        }
        const auto add = [&](Bars& bars, double top, double bottom) {
            bars.add(middle - reach, middle + reach, top, bottom);
        };
        if (point.nonFinite > 0) {
            faults.add(middle - 1, middle + 1, area.top(), area.bottom());
        }
        if (point.finite == 0) {
            last.reset();
        } else if (hasBars(series_.style)) {
            // A lone outlier stays visible.
            add(marks, std::min(heightOf(point.max), area.bottom() - 1.0), area.bottom());
        } else {
            const QPointF mean(middle, heightOf(point.mean()));
            const QPointF from = std::exchange(last, mean).value_or(mean);
            if (point.min < point.max) {
                add(bands, heightOf(point.max), heightOf(point.min));
            }
            if (series_.style == Style::Ranges) {
                add(marks, mean.y() - 1, mean.y() + 1);
            } else if (pitch < 2) {
                add(marks, std::min(from.y(), mean.y()), std::max(from.y(), mean.y()));
            } else {
                line.emplace_back(from, mean);
            }
        }
    }
    const QColor strong = colorOf(Tone::Accent);
    QImage image(area.size(), QImage::Format_ARGB32_Premultiplied);
    image.fill(0);
    bands.paintOn(image, QColor(strong.red(), strong.green(), strong.blue(), 90));
    marks.paintOn(image, strong);
    faults.paintOn(image, QColor(ColourScale::nan));
    painter.drawImage(area.topLeft(), image);

    painter.setRenderHint(QPainter::Antialiasing);
    // Hairlines are many times faster to draw.
    painter.setPen(QPen(strong, pitch > 10 ? 1.5 : 0, Qt::SolidLine, Qt::RoundCap));
    painter.drawLines(line.data(), static_cast<int>(line.size()));
    painter.setBrush(strong);
    for (const QLineF& stretch : pitch > 10 ? line : std::vector<QLineF>()) {
        painter.drawEllipse(stretch.p2(), 2, 2);
    }
}

void SeriesPlot::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right) {
        const int step = event->key() == Qt::Key_Left ? -1 : 1;
        if (event->modifiers().testFlag(Qt::ShiftModifier)) {
            return pan({-step * plotRect().width() / 4, 0});
        }
        singleOut(current_ + step);
        if (const double x = focusPoint().x(); x < plotRect().left() || x > plotRect().right()) {
            pan({plotRect().center().x() - x, 0});
        }
    } else {
        event->ignore();
    }
}

}  // namespace tensorscope::ui
