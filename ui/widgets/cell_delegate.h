#pragma once

#include "ui/models/table.h"

#include <QStyledItemDelegate>

namespace tensorscope::ui {

/// Draws a Cell: its icon and text, its note at the right edge, and the bar for its share.
class CellDelegate : public QStyledItemDelegate {
public:
    static constexpr int padding = 8;
    static constexpr int iconWidth = 22;

    using QStyledItemDelegate::QStyledItemDelegate;

    static int rowHeight(const QFontMetrics& metrics) { return metrics.height() + 10; }
    static int widthOf(const Cell& cell, bool isNumber, const QFont& font);

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

}  // namespace tensorscope::ui
