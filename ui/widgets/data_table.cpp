#include "ui/widgets/data_table.h"

#include "ui/widgets/cell_delegate.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>

#include <algorithm>

namespace tensorscope::ui {
namespace {

constexpr int sampledRows = 100;
constexpr int widestColumn = 200;
constexpr int narrowestSharedColumn = 150;

bool sharesSpareWidth(const Column& column) {
    return column.kind == Column::Kind::Name || column.kind == Column::Kind::LongText;
}

}  // namespace

DataTable::DataTable(Workers& workers, const QString& name) : model_(workers), copying_(workers) {
    setAccessibleName(name);
    setModel(&model_);
    setItemDelegate(new CellDelegate(this));
    setSelectionBehavior(SelectRows);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(CellDelegate::rowHeight(fontMetrics()));
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setSectionsClickable(false);

    connect(&model_, &QAbstractItemModel::modelReset, this, [this] {
        keepsWidths_ = keepsWidths_ && std::ssize(naturalWidths_) == model_.columnCount();
        measureColumns();
        showMark();
    });
    connect(&model_, &QAbstractItemModel::dataChanged, this, &DataTable::measureColumns);
    connect(horizontalHeader(), &QHeaderView::sectionResized, this, [this] {
        keepsWidths_ =
            keepsWidths_ || (horizontalHeader()->underMouse() && horizontalHeader()->cursor() == Qt::SplitHCursor);
    });
}

void DataTable::makeSortable() {
    horizontalHeader()->setSectionsClickable(true);
    horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    horizontalHeader()->setSortIndicatorClearable(true);
    setSortingEnabled(true);
}

void DataTable::setEmptyText(const QString& text) {
    emptyText_ = text;
    viewport()->update();
}

void DataTable::mark(const Item& item) {
    marked_ = item;
    showMark();
}

void DataTable::onActivated(const Handler& handler) {
    connect(this, &QTableView::activated, this, [this, handler](const QModelIndex& index) { call(handler, index); });
}

void DataTable::onFollowed(const Handler& handler) {
    onActivated(handler);
    connect(this, &QTableView::clicked, this, [this, handler](const QModelIndex& index) { call(handler, index); });
    setMouseTracking(true);
    connect(this, &QTableView::entered, this, [this](const QModelIndex& index) {
        viewport()->setCursor(model_.itemAt(index.row()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    });
}

void DataTable::call(const Handler& handler, const QModelIndex& index) const {
    if (const auto item = index.isValid() ? model_.itemAt(index.row()) : std::nullopt; item && handler) {
        handler(*item);
    }
}

void DataTable::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTableView::selectionChanged(selected, deselected);
    if (!isMarking_ && selectionModel()->isSelected(currentIndex())) {
        call(selected_, currentIndex());
    }
}

void DataTable::showMark() {
    const int row = marked_ ? model_.rowOf(*marked_) : -1;
    if (row == currentIndex().row() && selectionModel()->isSelected(currentIndex())) {
        return;
    }
    const QScopedValueRollback marking(isMarking_, true);
    selectionModel()->setCurrentIndex(model_.index(row, 0),
                                      QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    scrollTo(currentIndex());
}

void DataTable::measureColumns() {
    QStyleOptionViewItem option;
    initViewItemOption(&option);
    naturalWidths_.clear();
    for (int column = 0; column < model_.columnCount(); ++column) {
        int width = horizontalHeader()->isHidden()
                        ? 0
                        : fontMetrics().horizontalAdvance(model_.table().columns()[column].title) + 22;
        // An odd step, since kernels and biases alternate.
        for (int row = 0; row < model_.rowCount(); row += model_.rowCount() / sampledRows | 1) {
            width = std::max(width, itemDelegate()->sizeHint(option, model_.index(row, column)).width());
        }
        naturalWidths_.push_back(width);
    }
    fitColumns();
}

void DataTable::fitColumns() {
    const std::vector<Column>& columns = model_.table().columns();
    if (keepsWidths_ || columns.size() != naturalWidths_.size()) {
        return;
    }
    std::vector<int> widths;
    int spare = viewport()->width();
    for (std::size_t column = 0; column < columns.size(); ++column) {
        const int most = sharesSpareWidth(columns[column]) ? narrowestSharedColumn : widestColumn;
        spare -= widths.emplace_back(std::min({naturalWidths_[column], most, viewport()->width() / 2}));
    }
    const auto widen = [&](std::size_t column, int by) {
        const int granted = std::max(std::min(by, spare), 0);
        widths[column] += granted;
        spare -= granted;
    };
    // Names come first, then whatever else is cut. The rest goes to the last column, but never to numbers.
    for (const bool namesOnly : {true, false}) {
        for (std::size_t column = 0; column < columns.size(); ++column) {
            if (!namesOnly || columns[column].kind == Column::Kind::Name) {
                widen(column, std::min(naturalWidths_[column], 2 * widestColumn) - widths[column]);
            }
        }
    }
    if (!columns.empty()) {
        const auto shared = std::ranges::find_if(columns.rbegin(), columns.rend(), sharesSpareWidth);
        const bool endsInNumbers = columns.back().kind == Column::Kind::Number && shared != columns.rend();
        widen(endsInNumbers ? columns.rend() - shared - 1 : columns.size() - 1, spare);
    }
    for (std::size_t column = 0; column < columns.size(); ++column) {
        setColumnWidth(static_cast<int>(column), widths[column]);
    }
}

void DataTable::copySelection() {
    std::vector<int> rows;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row) {
            rows.push_back(row);
        }
    }
    std::ranges::sort(rows);
    copying_.start(model_.textOf(std::move(rows)),
                   [](const Result<QString>& text) { QApplication::clipboard()->setText(text.value_or(QString())); });
}

void DataTable::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) {
        copySelection();
    } else {
        QTableView::keyPressEvent(event);
    }
}

void DataTable::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model_.rowCount() == 0) {
        QPainter painter(viewport());
        painter.setPen(colorOf(Tone::Muted));
        painter.drawText(viewport()->rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap, emptyText_);
    }
}

void DataTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitColumns();
}

}  // namespace tensorscope::ui
