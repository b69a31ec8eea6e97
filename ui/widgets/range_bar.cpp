#include "ui/widgets/range_bar.h"

#include "ui/style/theme.h"
#include "ui/style/wording.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

constexpr int barWidth = 12;
constexpr int lineHeight = 17;
constexpr double keyStep = 0.02;

}  // namespace

RangeBar::RangeBar(std::function<void(const std::optional<ValueRange>&)> chosen) : chosen_(std::move(chosen)) {
    setAccessibleName("Colour range");
    setToolTip("Drag either end of the range, or use the arrows. Double-click or press Escape to reset it.");
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::SizeVerCursor);
    setFont(numberFont());
    QSizePolicy policy = sizePolicy();
    policy.setRetainSizeWhenHidden(true);
    setSizePolicy(policy);
    setFixedWidth(fontMetrics().horizontalAdvance("-0.0001234"));
}

void RangeBar::setScale(const Measurements& measurements, const ColourScale& colours, Display display) {
    const Statistics& statistics = measurements.statistics;
    histogram_ = measurements.histogram;
    colours_ = colours;
    const ValueRange suited = suitedRange(measurements, display);
    extent_ = {std::fmin(suited.low, statistics.min), std::fmax(suited.high, statistics.max)};
    keys_.clear();
    if (statistics.nans > 0) {
        keys_.emplace_back(ColourScale::nan, "NaN");
    }
    if (statistics.infinities > 0) {
        keys_.emplace_back(ColourScale::positiveInfinity, "inf");
        keys_.emplace_back(ColourScale::negativeInfinity, "-inf");
    }
    setAccessibleDescription(numberText(colours.range.low) + " to " + numberText(colours.range.high));
    update();
}

QRect RangeBar::barRect() const {
    return {0, lineHeight, barWidth, std::max(height() - static_cast<int>(keys_.size() + 2) * lineHeight, 1)};
}

double RangeBar::heightOf(double value) const {
    return barRect().top() + barRect().height() * (1 - extent_.shareOf(value));
}

double RangeBar::valueAt(double y) const {
    return extent_.at(std::clamp(1 - (y - barRect().top()) / barRect().height(), 0.0, 1.0));
}

void RangeBar::moveHandle(double value) {
    ValueRange range = colours_.range;
    range.*handle_ = value;
    if (range.low < range.high) {
        chosen_(range);
    }
}

void RangeBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QRect bar = barRect();
    for (int y = bar.top(); y <= bar.bottom(); ++y) {
        painter.fillRect(0, y, barWidth, 1, QColor(colours_.colourOf(valueAt(y + 0.5))));
    }
    paintHistogram(painter);
    paintHandle(painter, &ValueRange::low);
    paintHandle(painter, &ValueRange::high);
    painter.setPen(colorOf(Tone::Muted));
    QRect line(barWidth + 6, bar.bottom() + 1, width(), lineHeight);
    for (const auto& [colour, text] : keys_) {
        line.translate(0, lineHeight);
        painter.fillRect(0, line.top() + 2, barWidth, barWidth, QColor(colour));
        painter.drawText(line, Qt::AlignVCenter, text);
    }
}

void RangeBar::paintHistogram(QPainter& painter) const {
    const Indices& counts = histogram_.counts;
    const ValueRange covered{histogram_.low, histogram_.high};
    const auto edge = [&](std::size_t bin) {
        return heightOf(covered.at(static_cast<double>(bin) / static_cast<double>(counts.size())));
    };
    QColor colour = colorOf(Tone::Muted);
    colour.setAlphaF(0.28F);
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        if (counts[bin] > 0) {
            // The root keeps the tails visible.
            const double share =
                std::sqrt(static_cast<double>(counts[bin]) / static_cast<double>(std::ranges::max(counts)));
            painter.fillRect(QRectF(QPointF(barWidth + 3, edge(bin + 1)),
                                    QPointF(barWidth + 4 + share * (width() - barWidth - 4), edge(bin))),
                             colour);
        }
    }
}

void RangeBar::paintHandle(QPainter& painter, double ValueRange::* end) const {
    const double y = heightOf(colours_.range.*end);
    const QColor colour = colorOf(hasFocus() && end == handle_ ? Tone::Accent : Tone::Normal);
    painter.fillRect(QRectF(0, y - 0.5, width(), 1), colour);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colour);
    painter.setBrush(palette().base());
    painter.drawRoundedRect(QRectF(0.5, y - 3, barWidth + 2, 6), 3, 3);
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.drawText(QRectF(0, end == &ValueRange::high ? y - lineHeight : y, width(), lineHeight),
                     Qt::AlignRight | Qt::AlignVCenter, numberText(colours_.range.*end));
}

void RangeBar::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_Up || key == Qt::Key_Down) {
        const double share = extent_.shareOf(colours_.range.*handle_) + (key == Qt::Key_Up ? keyStep : -keyStep);
        moveHandle(extent_.at(std::clamp(share, 0.0, 1.0)));
    } else if (key == Qt::Key_Left || key == Qt::Key_Right) {
        handle_ = handle_ == &ValueRange::low ? &ValueRange::high : &ValueRange::low;
        update();
    } else if (key == Qt::Key_Escape) {
        chosen_(std::nullopt);
    } else {
        event->ignore();
    }
}

void RangeBar::mousePressEvent(QMouseEvent* event) {
    handle_ = event->position().y() < heightOf(colours_.range.at(0.5)) ? &ValueRange::high : &ValueRange::low;
    update();
}

void RangeBar::mouseMoveEvent(QMouseEvent* event) {
    moveHandle(valueAt(event->position().y()));
}

void RangeBar::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    chosen_(std::nullopt);
}

}  // namespace tensorscope::ui
