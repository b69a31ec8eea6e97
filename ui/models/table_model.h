#pragma once

#include "ui/models/table.h"
#include "ui/state/tasks.h"

#include <QAbstractTableModel>

namespace tensorscope::ui {

/// Shows a Table. Sorting and filtering happen on a worker, and the old rows stay until that is done.
class TableModel : public QAbstractTableModel {
public:
    explicit TableModel(Workers& workers);
    ~TableModel() override;

    /// Where the columns and the rows' items stay the same, only the data changes, so a view keeps its place.
    void setTable(TablePointer table);
    /// At once, unlike setTable().
    void clear();
    void setFilter(Query query);
    /// Column -1 gives the table's own order.
    void sort(int column, Qt::SortOrder order) override;

    /// All of it, whatever the filter hides.
    const Table& table() const { return *shown_; }
    std::optional<Item> itemAt(int row) const { return shown_->itemAt(rows_[row]); }
    Cell cellAt(int row, int column) const { return shown_->cell(rows_[row], column); }
    /// -1 if no row shows it.
    int rowOf(const Item& item) const;
    /// Work for a worker, which gives these rows with tabs between their cells.
    std::function<QString(Progress&)> textOf(std::vector<int> rows) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void arrange();
    void show(TablePointer table, std::vector<int> rows);

    Workers& workers_;
    TablePointer wanted_;
    Query filter_;
    int sortColumn_ = -1;
    Qt::SortOrder sortOrder_ = Qt::AscendingOrder;
    TablePointer shown_;
    std::vector<int> rows_;
    Task arranging_;
};

}  // namespace tensorscope::ui
