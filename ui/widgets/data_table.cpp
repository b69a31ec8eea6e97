#include "ui/widgets/data_table.h"

#include "ui/widgets/cell_delegate.h"
#include "ui/widgets/parts.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>

#include <algorithm>
#include <array>

namespace tensorscope::ui {
namespace {

constexpr int sampledRows = 100;
constexpr int widestColumn = 200;
constexpr int narrowestSharedColumn = 150;

bool sharesSpareWidth(const Column& column) {
    return column.kind == Column::Kind::Name || column.kind == Column::Kind::LongText;
}

/// A width for each column, or 0 for one that makes way.
std::vector<int> fittedWidths(const std::vector<Column>& columns, const std::vector<int>& natural, int room) {
    std::vector<int> widths;
    std::vector<std::size_t> dispensable;
    int spare = room;
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const int most = sharesSpareWidth(columns[index]) ? narrowestSharedColumn : widestColumn;
        spare -= widths.emplace_back(std::min({natural[index], most, std::max(room / 2, 1)}));
        if (columns[index].dispensability > 0) {
            dispensable.push_back(index);
        }
    }
    std::ranges::sort(dispensable, std::greater(), [&](std::size_t index) { return columns[index].dispensability; });
    for (const std::size_t index : dispensable) {
        // The less a column tells, the longer the names that it makes way for.
        const int forNames = std::min(natural[0], narrowestSharedColumn + 25 * columns[index].dispensability);
        spare += spare < std::max(forNames - widths[0], 0) ? std::exchange(widths[index], 0) : 0;
    }
    const auto widen = [&](std::size_t index, int by) {
        const int granted = widths[index] > 0 ? std::max(std::min(by, spare), 0) : 0;
        widths[index] += granted;
        spare -= granted;
    };
    // Names come first, then whatever else is cut. The rest goes to the last column, but never to numbers.
    std::size_t stretching = columns.size() - 1;
    for (const bool namesOnly : {true, false}) {
        for (std::size_t index = 0; index < columns.size(); ++index) {
            if (!namesOnly || columns[index].kind == Column::Kind::Name) {
                widen(index, std::min(natural[index], 2 * widestColumn) - widths[index]);
            }
            stretching = sharesSpareWidth(columns[index]) && widths[index] > 0 ? index : stretching;
        }
    }
    if (!columns.empty()) {
        widen(columns.back().kind == Column::Kind::Number ? stretching : columns.size() - 1, spare);
    }
    return widths;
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
    horizontalHeader()->setMinimumSectionSize(2 * CellDelegate::padding);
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
    const bool isInSight = viewport()->rect().contains(0, rowViewportPosition(row));
    scrollTo(currentIndex(), isInSight ? EnsureVisible : PositionAtCenter);
}

void DataTable::measureColumns() {
    naturalWidths_.clear();
    for (const Column& column : model_.table().columns()) {
        // Measuring text is slow, so only the cell and the heading with the most letters are. The step is odd, since
        // kernels and biases alternate.
        std::array<Cell, 2> longest;
        const auto length = [](const Cell& cell) { return cell.text.size() + cell.note.size(); };
        for (int row = 0; row < model_.rowCount(); row += model_.rowCount() / sampledRows | 1) {
            if (const Cell cell = model_.cellAt(row, static_cast<int>(naturalWidths_.size()));
                length(cell) > length(longest[cell.isHeading])) {
                longest[cell.isHeading] = cell;
            }
        }
        const bool isNumber = column.kind == Column::Kind::Number;
        const int width = std::max(CellDelegate::widthOf(longest[0], isNumber, font()),
                                   CellDelegate::widthOf(longest[1], isNumber, font()));
        const int title = horizontalHeader()->isHidden() ? 0 : fontMetrics().horizontalAdvance(column.title) + 22;
        // A text with fewer letters may still be a little wider.
        naturalWidths_.push_back(std::max(isNumber ? width : width + width / 16, title));
    }
    fitColumns();
}

void DataTable::fitColumns() {
    std::vector<Column> columns = model_.table().columns();
    if (keepsWidths_ || columns.size() != naturalWidths_.size()) {
        return;
    }
    for (Column& column : columns) {
        column.dispensability = showsAllColumns_ ? 0 : column.dispensability;
    }
    const std::vector<int> widths = fittedWidths(columns, naturalWidths_, viewport()->width());
    for (int column = 0; column < std::ssize(widths); ++column) {
        setColumnHidden(column, widths[column] == 0);
        if (widths[column] > 0) {
            setColumnWidth(column, widths[column]);
        }
    }
}

void DataTable::contextMenuEvent(QContextMenuEvent* event) {
    if (model_.rowCount() == 0) {
        return;
    }
    QMenu* menu = makeMenu(*this);
    menu->addActions(actions());
    menu->addSeparator();
    const QString text = currentIndex().data().toString();
    menu->addAction("Copy Cell", [text] { QApplication::clipboard()->setText(text); })->setEnabled(!text.isEmpty());
    menu->addAction("Copy Rows", QKeySequence::Copy, this, &DataTable::copySelection)
        ->setEnabled(selectionModel()->hasSelection());
    if (selectionMode() != SingleSelection) {
        menu->addAction("Select All", QKeySequence::SelectAll, this, &DataTable::selectAll);
    }
    if (showsAllColumns_ || horizontalHeader()->hiddenSectionCount() > 0) {
        menu->addSeparator();
        menu->addAction(showsAllColumns_ ? "Show the Columns That Fit" : "Show All Columns", this, [this] {
            showsAllColumns_ = !showsAllColumns_;
            keepsWidths_ = false;
            fitColumns();
        });
    }
    menu->popup(event->globalPos());
}

void DataTable::copySelection() {
    if (!selectionModel()->hasSelection()) {
        return;
    }
    std::vector<int> rows;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row) {
            rows.push_back(row);
        }
    }
    // Hidden columns cut a row into several ranges.
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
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
