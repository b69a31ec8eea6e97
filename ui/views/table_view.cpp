#include "ui/views/table_view.h"

#include "ui/style/wording.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/search_box.h"

namespace tensorscope::ui {

TableView::TableView(Document& document, const QString& plural)
    : document_(document),
      table_(new DataTable(document.workers(), "Table of " + plural)),
      count_(makeLabel({}, "muted")) {
    auto* filter =
        new SearchBox("Filter " + plural, *table_, [this](const Query& query) { table_->rows().setFilter(query); });
    filter->setMinimumWidth(220);
    bar_ = makeRow({filter, nullptr, count_}, 8, {8, 8, 12, 8});
    setLayout(makeColumn({makeFrame("", bar_), filter->mistakeLabel(), table_}));

    setFocusProxy(table_);
    table_->makeSortable();
    table_->onSelected([this](const Item& item) { document_.select(item); });
    connect(&document, &Document::selectionChanged, this, [this] { table_->mark(document_.selected()); });
    // Sorted rows arrive later, and meanwhile the old ones would mean nothing in the new contents.
    connect(&document, &Document::contentsChanged, this, [this] { table_->rows().clear(); });
    connect(&table_->rows(), &QAbstractItemModel::modelReset, this, &TableView::showCount);
}

void TableView::setRows(TablePointer rows, const QString& whyNone) {
    whyNone_ = whyNone;
    table_->rows().setTable(std::move(rows));
}

void TableView::showCount() {
    const int all = table_->rows().table().rowCount();
    const int shown = table_->rows().rowCount();
    count_->setText((shown == all ? QString() : countText(shown) + " of ") + countText(all, "row"));
    table_->setEmptyText(all == 0 ? whyNone_ : "Nothing here matches the filter.");
}

}  // namespace tensorscope::ui
