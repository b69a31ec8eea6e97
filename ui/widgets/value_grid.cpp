#include "ui/widgets/value_grid.h"

#include "core/base/checked_math.h"
#include "ui/style/theme.h"
#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QMimeData>
#include <QScrollBar>
#include <QSignalBlocker>

#include <algorithm>
#include <limits>

namespace tensorscope::ui {
namespace {

constexpr auto stringsFormat = "application/x-tensorscope-strings";
constexpr qsizetype mostCharacters = 60;
/// Cells beyond the screen that are loaded ahead of scrolling.
constexpr Index spareRows = 64;
constexpr Index spareColumns = 16;

/// Cells to one step of a scroll bar, whose range is an int.
Index scrollStep(Index count) {
    return std::max<Index>(divideRoundingUp(count, Index{1} << 30), 1);
}

void fitScrollBar(QScrollBar& bar, Index count, Index page, Index first) {
    const QSignalBlocker blocker(bar);
    const Index step = scrollStep(count);
    bar.setRange(0, static_cast<int>(divideRoundingUp(std::max<Index>(count - page, 0), step)));
    bar.setPageStep(static_cast<int>(divideRoundingUp(page, step)));
    bar.setValue(static_cast<int>(divideRoundingUp(first, step)));
}

Index within(Index value, Index last) {
    return std::max<Index>(std::min(value, last), 0);
}

}  // namespace

ValueGrid::ValueGrid(Workers& workers, std::function<void(const QString&)> describe)
    : describe_(std::move(describe)),
      editor_(new QLineEdit(viewport())),
      cellSize_(1, 1),
      loading_(workers),
      copying_(workers, "Copying") {
    setAccessibleName("Values");
    setFont(numberFont());
    // The bars are moved with their signals blocked, so they cannot show and hide themselves.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOn);

    editor_->setAccessibleName("New value");
    editor_->setFont(font());
    // By default, it would cut what is pasted.
    editor_->setMaxLength(std::numeric_limits<int>::max());
    editor_->setStyleSheet("padding: 0 3px; border-radius: 0");
    editor_->hide();
    connect(editor_, &QLineEdit::editingFinished, this, [this] {
        if (window()->focusWidget() != editor_) {
            editor_->hide();
        }
    });
}

void ValueGrid::setValues(TensorSourcePointer source, const TensorSlice& slice) {
    const GridPoint size = source ? slice.size() : GridPoint{};
    const bool isOther = source != source_ || size != size_;
    if (size != size_ && source) {
        first_ = current_ = anchor_ = {};
    }
    source_ = std::move(source);
    slice_ = slice;
    size_ = size;
    if (isOther) {
        resetCells();
    }
    requested_ = {};
    loading_.abandon();
    closeEditor();
    settle();
    describeCurrent();
}

void ValueGrid::resetCells() {
    block_ = {};
    const auto digitsOf = [](Index count) { return static_cast<int>(QString::number(count).size()); };
    const int digitWidth = fontMetrics().horizontalAdvance('0');
    cellSize_ = {std::max(digitsOf(size_.column), 4) * digitWidth + 2 * padding, fontMetrics().height() + 8};
    headerWidth_ = std::max(digitsOf(size_.row), 3) * digitWidth + 2 * padding;
}

void ValueGrid::setDigits(int digits) {
    digits_ = digits;
    resetCells();
    setValues(source_, slice_);
}

void ValueGrid::goTo(GridPoint point) {
    if (point != current_) {
        anchor_ = current_ = point;
        reveal();
    }
}

void ValueGrid::setShadeScale(double magnitude, bool hasNegatives) {
    hasNegatives_ = hasNegatives;
    shadeScale_ = magnitude;
    viewport()->update();
}

QString ValueGrid::textAt(GridPoint point) const {
    return block_.range.contains(point) ? block_.texts[block_.range.positionOf(point)] : QString();
}

QRect ValueGrid::rectOf(GridPoint point) const {
    const QPoint corner(headerWidth_ + static_cast<int>(point.column - first_.column) * cellSize_.width(),
                        static_cast<int>(point.row - first_.row + 1) * cellSize_.height());
    return {corner, cellSize_};
}

GridPoint ValueGrid::pageSize() const {
    return {std::max(viewport()->height() / cellSize_.height() - 1, 1),
            std::max((viewport()->width() - headerWidth_) / cellSize_.width(), 1)};
}

GridRange ValueGrid::visibleRange() const {
    const GridPoint page = pageSize();
    return {first_,
            {std::min(first_.row + page.row + 1, size_.row), std::min(first_.column + page.column + 1, size_.column)}};
}

GridRange ValueGrid::selectedRange() const {
    return {{std::min(anchor_.row, current_.row), std::min(anchor_.column, current_.column)},
            {std::max(anchor_.row, current_.row) + 1, std::max(anchor_.column, current_.column) + 1}};
}

GridPoint ValueGrid::pointAt(QPoint position) const {
    return {first_.row + position.y() / cellSize_.height() - 1,
            first_.column + (position.x() - headerWidth_ + cellSize_.width()) / cellSize_.width() - 1};
}

void ValueGrid::moveTo(GridPoint point, bool extendsSelection) {
    closeEditor();
    current_ = {within(point.row, size_.row - 1), within(point.column, size_.column - 1)};
    anchor_ = extendsSelection ? anchor_ : current_;
    reveal();
    emit moved(current_);
}

void ValueGrid::reveal() {
    const GridPoint page = pageSize();
    first_ = {std::clamp(first_.row, current_.row - page.row + 1, current_.row),
              std::clamp(first_.column, current_.column - page.column + 1, current_.column)};
    settle();
    describeCurrent();
}

/// Brings the scroll bars, the loaded cells and the picture into line with `first_`.
void ValueGrid::settle() {
    const GridPoint page = pageSize();
    first_ = {within(first_.row, size_.row - page.row), within(first_.column, size_.column - page.column)};
    fitScrollBar(*verticalScrollBar(), size_.row, page.row, first_.row);
    fitScrollBar(*horizontalScrollBar(), size_.column, page.column, first_.column);
    load();
    viewport()->update();
}

void ValueGrid::load() {
    if (!source_ || requested_.contains(visibleRange().grown(spareRows / 2, spareColumns / 2, size_))) {
        return;
    }
    requested_ = visibleRange().grown(spareRows, spareColumns, size_);
    loading_.start([source = source_, slice = slice_, range = requested_, digits = digits_](
                       Progress& progress) { return ValueBlock::read(*source, slice, range, digits, progress); },
                   [this](Result<ValueBlock>& block) {
                       if (!block) {
                           // Those that still show may be another slice's.
                           block_ = {};
                           viewport()->update();
                           return describe_(sentence(block.error().message));
                       }
                       block_ = std::move(*block);
                       const bool showedCurrent = visibleRange().contains(current_);
                       const int width =
                           fontMetrics().horizontalAdvance(QString(std::min(block_.longestText, mostCharacters), '0'));
                       const bool grows = width + 2 * padding + 1 > cellSize_.width();
                       cellSize_.setWidth(std::max(cellSize_.width(), width + 2 * padding + 1));
                       if (grows && showedCurrent) {
                           return reveal();
                       }
                       settle();
                       describeCurrent();
                   });
}

void ValueGrid::describeCurrent() {
    if (block_.range.contains(current_)) {
        setAccessibleDescription(indexText(slice_.indexOf(current_)) + " = " + block_.exactText(current_));
        describe_(accessibleDescription());
    }
}

void ValueGrid::selectAll() {
    moveTo({}, false);
    anchor_ = {size_.row - 1, size_.column - 1};
}

void ValueGrid::paste() {
    const QMimeData* data = QApplication::clipboard()->mimeData();
    const bool isEncoded =
        data != nullptr && data->hasFormat(stringsFormat) && source_ && source_->dtype() == DType::String;
    emit edited(selectedRange().begin, isEncoded ? data->data(stringsFormat) : QApplication::clipboard()->text(),
                isEncoded);
}

void ValueGrid::copySelection() {
    copying_.start([source = source_, slice = slice_, range = selectedRange()](
                       Progress& progress) { return CopiedCells::read(*source, slice, range, progress); },
                   [this](const Result<CopiedCells>& cells) {
                       if (!cells) {
                           return describe_(sentence(cells.error().message));
                       }
                       auto* data = new QMimeData;
                       data->setText(cells->text);
                       if (!cells->encodedStrings.isEmpty()) {
                           data->setData(stringsFormat, cells->encodedStrings);
                       }
                       QApplication::clipboard()->setMimeData(data);
                   });
}

bool ValueGrid::handleEditingKey(const QKeyEvent& event) {
    const bool confirms = event.key() == Qt::Key_Return || event.key() == Qt::Key_Enter;
    if (editor_->isVisible()) {
        // These are the keys that the editor has passed on.
        if (confirms || event.key() == Qt::Key_Escape) {
            closeEditor();
        }
        if (confirms && editor_->isModified()) {
            emit edited(current_, editor_->text());
        }
    } else if (event.matches(QKeySequence::Paste)) {
        paste();
    } else if (confirms || event.key() == Qt::Key_F2) {
        editCurrent();
    } else if (!event.text().isEmpty() && event.text().at(0).isPrint() &&
               !event.modifiers().testFlag(Qt::ControlModifier)) {
        openEditor({});
        editor_->insert(event.text());
    } else {
        return false;
    }
    return true;
}

void ValueGrid::editCurrent() {
    if (!block_.range.contains(current_)) {
        return openEditor({});
    }
    if (const QString why = block_.whyInexact(current_); !why.isEmpty()) {
        return describe_("This string " + why + ", so it can only be replaced: type or paste over it.");
    }
    openEditor(block_.exactText(current_));
}

void ValueGrid::openEditor(const QString& text) {
    reveal();
    QRect area = rectOf(current_);
    area.setWidth(std::max(area.width(), 110));
    area.moveRight(std::min(area.right(), viewport()->width() - 1));
    editor_->setGeometry(area);
    editor_->setText(text);
    editor_->selectAll();
    editor_->show();
    editor_->setFocus();
}

void ValueGrid::closeEditor() {
    if (window()->focusWidget() == editor_) {
        setFocus();
    }
    editor_->hide();
}

void ValueGrid::resizeEvent(QResizeEvent* /*event*/) {
    settle();
}

void ValueGrid::scrollContentsBy(int /*dx*/, int /*dy*/) {
    closeEditor();
    first_ = {verticalScrollBar()->value() * scrollStep(size_.row),
              horizontalScrollBar()->value() * scrollStep(size_.column)};
    settle();
}

void ValueGrid::contextMenuEvent(QContextMenuEvent* event) {
    QMenu* menu = makeMenu(*this);
    menu->addAction("Copy", QKeySequence::Copy, this, &ValueGrid::copySelection)->setEnabled(source_ != nullptr);
    menu->addAction("Paste", QKeySequence::Paste, this, &ValueGrid::paste)->setEnabled(isEditable_);
    menu->addAction("Select All", QKeySequence::SelectAll, this, &ValueGrid::selectAll);
    menu->popup(event->globalPos());
}

void ValueGrid::keyPressEvent(QKeyEvent* event) {
    if (source_ && isEditable_ && handleEditingKey(*event)) {
        return;
    }
    if (source_ && event->matches(QKeySequence::Copy)) {
        return copySelection();
    }
    if (event->matches(QKeySequence::SelectAll)) {
        return selectAll();
    }
    const bool jumps = event->modifiers().testFlag(Qt::ControlModifier);
    const auto [row, column] = current_;
    const GridPoint step = jumps ? size_ : GridPoint{1, 1};
    const std::pair<Qt::Key, GridPoint> moves[] = {
        {Qt::Key_Up, {row - step.row, column}},
        {Qt::Key_Down, {row + step.row, column}},
        {Qt::Key_Left, {row, column - step.column}},
        {Qt::Key_Right, {row, column + step.column}},
        {Qt::Key_PageUp, {row - pageSize().row, column}},
        {Qt::Key_PageDown, {row + pageSize().row, column}},
        {Qt::Key_Home, {jumps ? 0 : row, 0}},
        {Qt::Key_End, {jumps ? size_.row : row, size_.column}},
    };
    for (const auto& [key, target] : moves) {
        if (event->key() == key) {
            return moveTo(target, event->modifiers().testFlag(Qt::ShiftModifier));
        }
    }
    event->ignore();
}

void ValueGrid::mousePressEvent(QMouseEvent* event) {
    const GridPoint point = pointAt(event->pos());
    const bool asksAboutSelection = event->button() == Qt::RightButton && selectedRange().contains(point);
    if (visibleRange().contains(point) && !asksAboutSelection) {
        moveTo(point, event->modifiers().testFlag(Qt::ShiftModifier));
    }
}

void ValueGrid::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton)) {
        moveTo(pointAt(event->pos()), true);
    }
}

void ValueGrid::mouseDoubleClickEvent(QMouseEvent* event) {
    mousePressEvent(event);
    if (isEditable_ && pointAt(event->pos()) == current_) {
        editCurrent();
    }
}

}  // namespace tensorscope::ui
