#include "ui/models/table_model.h"

#include "core/formats/spreadsheet.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tensorscope::ui {
namespace {

/// Compares as people do: without letter case, and conv2 before conv10.
QString naturalKey(const QString& text) {
    QString key;
    for (qsizetype start = 0; start < text.size();) {
        qsizetype end = start;
        while (end < text.size() && text[end].isDigit()) {
            ++end;
        }
        if (end > start) {
            key.append('0')
                .append(QChar(static_cast<char16_t>(end - start)))
                .append(QStringView(text).sliced(start, end - start));
            start = end;
        } else {
            key.append(text[start++].toLower());
        }
    }
    return key;
}

std::vector<int> acceptedRows(const Table& table, const Query& filter, const Progress& progress) {
    std::vector<int> rows(table.rowCount());
    std::iota(rows.begin(), rows.end(), 0);
    if (!filter.isEmpty()) {
        std::erase_if(rows, [&](int row) {
            progress.check();
            return !filter.matches([&](SearchField field) { return table.searchText(row, field); });
        });
    }
    return rows;
}

void sortRows(std::vector<int>& rows, const Table& table, int column, Qt::SortOrder order, const Progress& progress) {
    std::vector<std::pair<double, QString>> keys(table.rowCount());
    for (const int row : rows) {
        progress.check();
        const Cell cell = table.cell(row, column);
        const bool hasNumber = cell.number && !std::isnan(*cell.number);
        keys[row] = {hasNumber ? *cell.number : -std::numeric_limits<double>::infinity(),
                     hasNumber ? QString() : naturalKey(cell.text)};
    }
    std::ranges::stable_sort(
        rows, [&](int a, int b) { return order == Qt::AscendingOrder ? keys[a] < keys[b] : keys[b] < keys[a]; });
}

/// With an apostrophe before a text that would run as a formula. Numbers, and lists of them, stay as they are.
QString forSpreadsheet(const QString& text) {
    static const QRegularExpression negativeNumbers(R"(^-(inf|nan|[-+\d.e, …])*$)");
    return looksLikeFormula(text.toStdString()) && !negativeNumbers.match(text).hasMatch() ? '\'' + text : text;
}

TablePointer emptyTable() {
    return std::make_shared<PlainTable>(std::vector<Column>{});
}

QVariant alignmentOf(const Column& column) {
    return static_cast<int>(Qt::AlignVCenter | (column.kind == Column::Kind::Number ? Qt::AlignRight : Qt::AlignLeft));
}

}  // namespace

TableModel::TableModel(Workers& workers)
    : workers_(workers), wanted_(emptyTable()), shown_(wanted_), arranging_(workers) {}

TableModel::~TableModel() {
    wanted_ = nullptr;
    workers_.discard(std::move(shown_));
}

void TableModel::setTable(TablePointer table) {
    wanted_ = std::move(table);
    arrange();
}

void TableModel::clear() {
    arranging_.abandon();
    wanted_ = emptyTable();
    show(wanted_, {});
}

void TableModel::setFilter(Query query) {
    filter_ = std::move(query);
    arrange();
}

void TableModel::sort(int column, Qt::SortOrder order) {
    sortColumn_ = column;
    sortOrder_ = order;
    arrange();
}

void TableModel::arrange() {
    const bool isSorted = sortColumn_ >= 0 && sortColumn_ < std::ssize(wanted_->columns());
    if (!isSorted && filter_.isEmpty()) {
        arranging_.abandon();
        return show(wanted_, acceptedRows(*wanted_, filter_, Progress()));
    }
    arranging_.start(
        [table = wanted_, filter = filter_, isSorted, column = sortColumn_, order = sortOrder_](Progress& progress) {
            std::vector<int> rows = acceptedRows(*table, filter, progress);
            if (isSorted) {
                sortRows(rows, *table, column, order, progress);
            }
            return rows;
        },
        [this](Result<std::vector<int>>& rows) {
            if (rows) {
                show(wanted_, std::move(*rows));
            }
        });
}

void TableModel::show(TablePointer table, std::vector<int> rows) {
    const bool keepsShape =
        !rows.empty() && rows == rows_ && table->columns() == shown_->columns() &&
        std::ranges::all_of(rows, [&](int row) { return table->itemAt(row) == shown_->itemAt(row); });
    if (!keepsShape) {
        beginResetModel();
    }
    workers_.discard(std::exchange(shown_, std::move(table)));
    rows_ = std::move(rows);
    if (keepsShape) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    } else {
        endResetModel();
    }
}

int TableModel::rowOf(const Item& item) const {
    const auto found = std::ranges::find_if(rows_, [&](int row) {
        const std::optional<Item> candidate = shown_->itemAt(row);
        return candidate && candidate->sharesRowWith(item);
    });
    return found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
}

std::function<QString(Progress&)> TableModel::textOf(std::vector<int> rows) const {
    std::ranges::transform(rows, rows.begin(), [&](int row) { return rows_[row]; });
    return [table = shown_, rows = std::move(rows)](Progress& /*progress*/) {
        QStringList lines;
        for (const int row : rows) {
            QStringList cells;
            for (int column = 0; column < std::ssize(table->columns()); ++column) {
                cells << forSpreadsheet(table->cell(row, column).text);
            }
            lines << cells.join('\t');
        }
        return lines.join('\n');
    };
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(shown_->columns().size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const Column& column = shown_->columns()[index.column()];
    if (role == Qt::TextAlignmentRole) {
        return alignmentOf(column);
    }
    if (role == ElisionRole) {
        return column.kind == Column::Kind::Name ? Qt::ElideMiddle : Qt::ElideRight;
    }
    return cellData(cellAt(index.row(), index.column()), role);
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Vertical || section < 0 || section >= columnCount()) {
        return {};
    }
    const Column& column = shown_->columns()[section];
    if (role == Qt::TextAlignmentRole) {
        return alignmentOf(column);
    }
    return role == Qt::DisplayRole ? column.title : QVariant();
}

}  // namespace tensorscope::ui
