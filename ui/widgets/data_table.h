#pragma once

#include "ui/models/table_model.h"

#include <QTableView>

#include <functional>

namespace tensorscope::ui {

/// A view of a Table whose columns fit themselves to its width, and whose rows copy as text.
/// Its context menu begins with its actions().
class DataTable : public QTableView {
public:
    using Handler = std::function<void(const Item&)>;

    DataTable(Workers& workers, const QString& name);

    TableModel& rows() { return model_; }
    void makeSortable();
    /// Shown in place of the rows when there are none.
    void setEmptyText(const QString& text);
    /// Highlights the item's row, now and whenever the rows change. It calls no handler.
    void mark(const Item& item);

    /// For a row that the user selects, by mouse or by key.
    void onSelected(Handler handler) { selected_ = std::move(handler); }
    /// For a double click or Enter.
    void onActivated(const Handler& handler);
    /// Makes links of the rows that have an item: one click or Enter follows them.
    void onFollowed(const Handler& handler);

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;

private:
    void call(const Handler& handler, const QModelIndex& index) const;
    void measureColumns();
    void fitColumns();
    void showMark();
    void copySelection();

    TableModel model_;
    QString emptyText_;
    Handler selected_;
    std::optional<Item> marked_;
    bool isMarking_ = false;
    /// What each column's content asks for.
    std::vector<int> naturalWidths_;
    /// The user has dragged a column's edge, so the widths are theirs.
    bool keepsWidths_ = false;
    bool showsAllColumns_ = false;
    Task copying_;
};

}  // namespace tensorscope::ui
