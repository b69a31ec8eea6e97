#include "ui/widgets/cell_delegate.h"

#include "ui/models/table.h"
#include "ui/widgets/histogram_plot.h"

#include <QPainter>
#include <QTreeView>

#include <algorithm>

namespace tensorscope::ui {
namespace {

void paintShare(QPainter& painter, const QRect& cell, double share) {
    QRectF bar = cell.adjusted(4, 4, -4, -4);
    bar.setLeft(bar.right() - bar.width() * std::min(share, 1.0));
    QColor color = colorOf(Tone::Accent);
    color.setAlphaF(0.22F);
    painter.fillRect(bar, color);
}

/// Gives the width that it took. A long note gives way to the text; the tool tip still has it.
int paintNote(QPainter& painter, const QStyleOptionViewItem& option, const QRect& area, const QString& note,
              int textWidth) {
    const int width = option.fontMetrics.horizontalAdvance(note) + CellDelegate::padding;
    if (width > std::max(area.width() - textWidth, area.width() / 6)) {
        return 0;
    }
    painter.setFont(option.font);
    painter.setPen(colorOf(Tone::Muted));
    painter.drawText(area, Qt::AlignRight | Qt::AlignVCenter, note);
    return width - 1;
}

}  // namespace

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    QStyleOptionViewItem cell = option;
    initStyleOption(&cell, index);
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected)) {
        painter->fillRect(option.rect, option.palette.highlight());
    }
    if (const double share = index.data(ShareRole).toDouble(); share > 0) {
        paintShare(*painter, option.rect, share);
    }
    if (const QVariant bars = index.data(BarsRole); bars.isValid()) {
        paintBars(*painter, option.rect.adjusted(padding, 4, -padding, -4), bars.value<Indices>());
    }
    // A tree has its own indentation.
    QRect area =
        option.rect.adjusted(qobject_cast<const QTreeView*>(option.widget) != nullptr ? 2 : padding, 0, -padding, 0);
    if (!cell.icon.isNull()) {
        cell.icon.paint(painter, area.left(), area.center().y() - 7, 16, 16);
        area.setLeft(area.left() + iconWidth);
    }
    if (const QString note = index.data(NoteRole).toString(); !note.isEmpty()) {
        area.setRight(area.right() -
                      paintNote(*painter, option, area, note, cell.fontMetrics.horizontalAdvance(cell.text)));
    }
    const auto elision = static_cast<Qt::TextElideMode>(index.data(ElisionRole).toInt());
    painter->setFont(cell.font);
    painter->setPen(cell.palette.color(QPalette::Text));
    painter->drawText(area, static_cast<int>(cell.displayAlignment),
                      cell.fontMetrics.elidedText(cell.text, elision, area.width()));
    painter->restore();
}

QSize CellDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    QStyleOptionViewItem cell = option;
    initStyleOption(&cell, index);
    const QString note = index.data(NoteRole).toString();
    const int extras = (cell.icon.isNull() ? 0 : iconWidth) +
                       (note.isEmpty() ? 0 : option.fontMetrics.horizontalAdvance(note) + padding);
    return {cell.fontMetrics.horizontalAdvance(cell.text) + extras + 2 * padding + 2, rowHeight(option.fontMetrics)};
}

}  // namespace tensorscope::ui
