#include "ui/style/theme.h"
#include "ui/widgets/value_grid.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {

void ValueGrid::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    painter.setFont(font());
    const GridRange visible = visibleRange();
    for (Index row = visible.begin.row; row < visible.end.row; ++row) {
        for (Index column = visible.begin.column; column < visible.end.column; ++column) {
            paintCell(painter, {row, column});
        }
    }
    paintHeaders(painter, visible);
    if (visible.contains(current_)) {
        painter.setPen(QPen(colorOf(hasFocus() ? Tone::Accent : Tone::Muted), hasFocus() ? 2 : 1));
        painter.drawRect(rectOf(current_).adjusted(1, 1, -2, -2));
    }
}

void ValueGrid::paintCell(QPainter& painter, GridPoint point) const {
    if (!block_.range.contains(point)) {
        return;
    }
    const QRect cell = rectOf(point).adjusted(0, 0, -1, -1);
    const double number = block_.numbers[block_.range.positionOf(point)];
    if (anchor_ != current_ && selectedRange().contains(point)) {
        painter.fillRect(rectOf(point), palette().highlight());
    } else if (shadeScale_ > 0 && std::isfinite(number)) {
        // The root keeps one outlier from leaving all the other cells blank.
        // As in the heat map, orange is above 0 where there are both signs.
        QColor shade = number > 0 && hasNegatives_ ? QColor(0xf08a3c) : colorOf(Tone::Accent);
        shade.setAlphaF(static_cast<float>(0.5 * std::sqrt(std::min(std::abs(number) / shadeScale_, 1.0))));
        painter.fillRect(cell, shade);
    }
    const bool isNumber = isPlain(source_->dtype());
    const QRect area = cell.adjusted(padding, 0, -padding, 0);
    painter.setPen(colorOf(!std::isfinite(number) ? Tone::Danger : textAt(point) == "0" ? Tone::Muted : Tone::Normal));
    painter.drawText(
        area, Qt::AlignVCenter | (isNumber ? Qt::AlignRight : Qt::AlignLeft),
        isNumber ? textAt(point) : fontMetrics().elidedText(textAt(point), Qt::ElideRight, area.width() + 1));
}

void ValueGrid::paintHeaders(QPainter& painter, const GridRange& visible) const {
    const auto paintIndex = [&](const QRect& area, Index index, Index current) {
        painter.setPen(colorOf(index == current ? Tone::Accent : Tone::Muted));
        painter.drawText(area.adjusted(0, 0, -padding - 1, -1), Qt::AlignVCenter | Qt::AlignRight,
                         QString::number(index));
    };
    painter.fillRect(0, 0, viewport()->width(), cellSize_.height(), palette().alternateBase());
    painter.fillRect(0, 0, headerWidth_, viewport()->height(), palette().alternateBase());
    for (Index row = visible.begin.row; row < visible.end.row && slice_.rowAxis != TensorSlice::noAxis; ++row) {
        paintIndex({0, rectOf({row, first_.column}).top(), headerWidth_, cellSize_.height()}, row, current_.row);
    }
    for (Index column = visible.begin.column; column < visible.end.column && slice_.columnAxis != TensorSlice::noAxis;
         ++column) {
        paintIndex({QPoint(rectOf({first_.row, column}).left(), 0), cellSize_}, column, current_.column);
    }
}

}  // namespace tensorscope::ui
