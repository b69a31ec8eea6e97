#include "ui/widgets/cell_delegate.h"

#include "ui/style/wording.h"
#include "ui/widgets/histogram_plot.h"

#include <QPainter>
#include <QTreeView>

#include <algorithm>

namespace tensorscope::ui {
namespace {

void paintShare(QPainter& painter, const QRect& cell, double share) {
    QRectF bar = cell.adjusted(CellDelegate::padding, cell.height() - 4, -CellDelegate::padding, -1);
    bar.setLeft(bar.right() - bar.width() * std::min(share, 1.0));
    QColor color = colorOf(Tone::Accent);
    color.setAlphaF(0.6F);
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

/// A number loses digits, since with its end cut off it would pass for another.
QString shortened(const Cell& cell, Qt::TextElideMode elision, const QFontMetrics& metrics, int width) {
    for (int digits = 3; digits > 0 && cell.number && cell.text == numberText(*cell.number); --digits) {
        if (QString text = QString::number(*cell.number, 'g', digits); metrics.horizontalAdvance(text) <= width) {
            return text;
        }
    }
    return metrics.elidedText(cell.text, elision, width);
}

QFont fontFor(const Cell& cell, bool isNumber, QFont font) {
    if (cell.isHeading) {
        font.setWeight(QFont::DemiBold);
    }
    return isNumber ? numberFont() : font;
}

}  // namespace

int CellDelegate::widthOf(const Cell& cell, bool isNumber, const QFont& font) {
    const int note = cell.note.isEmpty() ? 0 : QFontMetrics(font).horizontalAdvance(cell.note) + padding;
    return QFontMetrics(fontFor(cell, isNumber, font)).horizontalAdvance(cell.text) + note +
           (cell.icon != nullptr ? iconWidth : 0) + 2 * padding + 2;
}

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const auto cell = index.data(CellRole).value<Cell>();
    const bool isNumber = (index.data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight) != 0;
    const QFont font = fontFor(cell, isNumber, option.font);
    const QFontMetrics metrics(font);
    const int textWidth = metrics.horizontalAdvance(cell.text);
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected)) {
        painter->fillRect(option.rect, option.palette.highlight());
    } else if (option.state.testFlag(QStyle::State_HasFocus)) {
        painter->fillRect(option.rect, option.palette.alternateBase());
    }
    // A bar of less than a pixel looks like dirt.
    if (cell.share * option.rect.width() >= 1.5) {
        paintShare(*painter, option.rect, cell.share);
    }
    if (!cell.bars.empty()) {
        paintBars(*painter, option.rect.adjusted(padding, 4, -padding, -4), cell.bars);
    }
    // A tree has its own indentation.
    QRect area =
        option.rect.adjusted(qobject_cast<const QTreeView*>(option.widget) != nullptr ? 2 : padding, 0, -padding, 0);
    if (cell.icon != nullptr) {
        iconOf(cell).paint(painter, area.left(), area.center().y() - 7, 16, 16);
        area.setLeft(area.left() + iconWidth);
    }
    if (!cell.note.isEmpty()) {
        area.setRight(area.right() - paintNote(*painter, option, area, cell.note, textWidth));
    }
    const auto elision = static_cast<Qt::TextElideMode>(index.data(ElisionRole).toInt());
    painter->setFont(font);
    painter->setPen(colorOf(cell.tone));
    painter->drawText(area, Qt::AlignVCenter | Qt::TextSingleLine | (isNumber ? Qt::AlignRight : Qt::AlignLeft),
                      textWidth <= area.width() ? cell.text : shortened(cell, elision, metrics, area.width()));
    painter->restore();
}

QSize CellDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    return {widthOf(index.data(CellRole).value<Cell>(), false, option.font), rowHeight(option.fontMetrics)};
}

}  // namespace tensorscope::ui
