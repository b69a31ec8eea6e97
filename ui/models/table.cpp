#include "ui/models/table.h"

#include "ui/style/icons.h"
#include "ui/style/wording.h"

#include <algorithm>

namespace tensorscope::ui {

QVariant cellData(const Cell& cell, int role) {
    switch (role) {
        case Qt::DisplayRole:
            return cell.text;
        case Qt::ToolTipRole: {
            QStringList lines{cell.text, cell.note, cell.detail};
            lines.removeAll(QString());
            return plainToolTip(lines.join('\n'));
        }
        case Qt::ForegroundRole:
            return colorOf(cell.tone);
        case Qt::DecorationRole:
            return cell.icon != nullptr ? themedIcon(cell.icon, cell.tone == Tone::Normal ? Tone::Muted : cell.tone)
                                        : QVariant();
        case Qt::FontRole: {
            QFont font;
            font.setWeight(QFont::DemiBold);
            return cell.isHeading ? font : QVariant();
        }
        case NoteRole:
            return cell.note;
        case ShareRole:
            return cell.share;
        case BarsRole:
            return cell.bars.empty() ? QVariant() : QVariant::fromValue(cell.bars);
        default:
            return {};
    }
}

void PlainTable::add(std::vector<Cell> cells, std::optional<Item> item) {
    cells.resize(columns().size());
    rows_.push_back({std::move(cells), item});
}

Cell shapeCell(const Shape& shape) {
    double count = shape.hasRank() ? 1 : 0;
    for (const Index size : shape) {
        count *= size == unknownSize ? 1 : static_cast<double>(size);
    }
    return {.text = shown(shape), .number = count};
}

Cell amountCell(double amount, double total) {
    return {.text = amount > 0 ? roughCountText(amount) : QString(),
            .number = amount,
            .share = total > 0 ? amount / total : 0};
}

bool WordFilter::accepts(const QString& text) const {
    return std::ranges::all_of(words_, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

}  // namespace tensorscope::ui
