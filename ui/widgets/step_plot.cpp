#include "ui/widgets/step_plot.h"

#include "ui/style/theme.h"
#include "ui/style/wording.h"

#include <QHelpEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {

StepPlot::StepPlot(const QString& title) {
    setAccessibleName(title);
    setMinimumHeight(120);
}

void StepPlot::setPoints(std::vector<Point> points) {
    points_ = std::move(points);
    highest_ = 0;
    for (const Point& point : points_) {
        highest_ = std::max(highest_, point.value.value_or(0));
    }
    update();
}

QRectF StepPlot::plotArea() const {
    const int line = fontMetrics().height();
    return rect().adjusted(fontMetrics().horizontalAdvance(numberText(highest_)) + 24, 2 * line + 8, -24, -line - 16);
}

double StepPlot::xOf(const Point& point) const {
    const auto span = static_cast<double>(points_.back().step - points_.front().step);
    const double share = span > 0 ? static_cast<double>(point.step - points_.front().step) / span : 0.5;
    return std::lerp(plotArea().left(), plotArea().right(), share);
}

bool StepPlot::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip && !points_.empty()) {
        const int x = static_cast<QHelpEvent*>(event)->x();
        const Point nearest =
            std::ranges::min(points_, {}, [&](const Point& point) { return std::abs(xOf(point) - x); });
        setToolTip("Step " + countText(nearest.step) + ": " + (nearest.value ? numberText(*nearest.value) : "none") +
                   (nearest.isBroken ? ", without the values that are not finite" : ""));
    }
    return QWidget::event(event);
}

void StepPlot::paintEvent(QPaintEvent* /*event*/) {
    if (points_.empty()) {
        return;
    }
    QPainter painter(this);
    const QRectF area = plotArea();
    const int line = fontMetrics().height();
    painter.setPen(palette().mid().color());
    painter.drawLine(area.topLeft(), area.topRight());
    painter.drawLine(area.bottomLeft(), area.bottomRight());
    painter.setPen(colorOf(Tone::Muted));
    painter.drawText(rect().adjusted(12, 8, 0, 0), accessibleName());
    const QRectF scale(0, area.top() - line / 2.0, area.left() - 10, area.height() + line);
    painter.drawText(scale, Qt::AlignRight | Qt::AlignTop, numberText(highest_));
    painter.drawText(scale, Qt::AlignRight | Qt::AlignBottom, "0");
    const QRectF axis(area.left(), area.bottom() + 6, area.width(), line);
    painter.drawText(axis, Qt::AlignLeft, countText(points_.front().step));
    painter.drawText(axis, Qt::AlignHCenter, "step");
    painter.drawText(axis, Qt::AlignRight, countText(points_.back().step));

    painter.setRenderHint(QPainter::Antialiasing);
    std::optional<QPointF> before;
    for (const Point& point : points_) {
        const QColor colour = colorOf(point.isBroken ? Tone::Danger : Tone::Accent);
        const double share = highest_ > 0 ? point.value.value_or(0) / highest_ : 0;
        const QPointF place(xOf(point), std::lerp(area.bottom(), area.top(), share));
        if (point.isBroken) {
            painter.setPen(QPen(colour, 1, Qt::DashLine));
            painter.drawLine(QPointF(place.x(), area.top()), QPointF(place.x(), area.bottom()));
        }
        if (point.value) {
            painter.setPen(QPen(colour, 1.5));
            painter.setBrush(colour);
            painter.drawLine(before.value_or(place), place);
            painter.drawEllipse(place, 2.5, 2.5);
        }
        before = point.value ? std::optional(place) : std::nullopt;
    }
}

}  // namespace tensorscope::ui
