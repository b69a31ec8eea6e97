#include "ui/models/table.h"

#include "ui/style/icons.h"
#include "ui/style/wording.h"

namespace tensorscope::ui {
namespace {

SearchField fieldOf(const Column& column) {
    return column.kind == Column::Kind::Name ? SearchField::Name
           : column.title == "Type"          ? SearchField::Op
           : column.title == "Dtype"         ? SearchField::DType
           : column.title == "Shape"         ? SearchField::Shape
                                             : SearchField::Other;
}

}  // namespace

QIcon iconOf(const Cell& cell) {
    return cell.icon != nullptr ? themedIcon(cell.icon, cell.tone == Tone::Normal ? Tone::Muted : cell.tone) : QIcon();
}

QVariant cellData(const Cell& cell, int role) {
    switch (role) {
        case Qt::DisplayRole:
            return cell.text;
        case Qt::ToolTipRole: {
            QStringList lines{cell.text, cell.note, cell.detail};
            lines.removeAll(QString());
            return plainToolTip(lines.join('\n'));
        }
        case Qt::AccessibleDescriptionRole:
            return cell.note;
        case Qt::DecorationRole:
            return iconOf(cell);
        case CellRole:
            return QVariant::fromValue(cell);
        default:
            return {};
    }
}

std::string Table::searchText(int row, SearchField field) const {
    QStringList lines;
    for (int index = 0; index < std::ssize(columns_); ++index) {
        const bool isWanted = fieldOf(columns_[index]) == field;
        if (columns_[index].kind != Column::Kind::Number && (isWanted || field == SearchField::Other)) {
            const Cell found = cell(row, index);
            lines << (isWanted ? found.text : QString()) << (field == SearchField::Other ? found.note : QString());
        }
    }
    lines.removeAll(QString());
    return lines.join('\n').toStdString();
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

}  // namespace tensorscope::ui
