#pragma once

#include "ui/models/value_block.h"
#include "ui/state/tasks.h"

#include <QAbstractScrollArea>
#include <QLineEdit>

#include <functional>

namespace tensorscope::ui {

/// A table of one slice of a tensor. QTableView keeps a record for every row, which rules out 100 million of them;
/// this holds only the cells near the screen, and fetches them on a worker.
class ValueGrid : public QAbstractScrollArea {
    Q_OBJECT

public:
    static constexpr int usualDigits = 4;

    /// `describe` gets a line about the current cell, or about what went wrong.
    ValueGrid(Workers& workers, std::function<void(const QString&)> describe);

    /// It keeps its place if the slice has the same size as the one before.
    void setValues(TensorSourcePointer source, const TensorSlice& slice);
    /// Cells are shaded by their share of this magnitude; with 0, not at all.
    void setShadeScale(double magnitude, bool hasNegatives = true);
    /// Significant digits; with 0, all that tell a value from its neighbours.
    void setDigits(int digits);
    /// Lets the user type over a cell and paste. The grid changes nothing itself: it emits edited().
    void setEditable(bool isEditable) { isEditable_ = isEditable; }
    /// Does nothing if the cursor is there, so that a selection stays.
    void goTo(GridPoint point);
    /// As the user does.
    void moveTo(GridPoint point, bool extendsSelection);

    const TensorSourcePointer& source() const { return source_; }
    const TensorSlice& slice() const { return slice_; }
    GridRange selectedRange() const;

    /// As it is drawn; empty while the cell is not loaded.
    QString textAt(GridPoint point) const;
    /// In the viewport.
    QRect rectOf(GridPoint point) const;

signals:
    /// The user moved the cursor.
    void moved(tensorscope::ui::GridPoint point);
    /// What was typed into a cell, or a pasted block with tabs and line breaks whose first cell goes there.
    /// Strings that come from such a grid are percent-encoded.
    void edited(tensorscope::ui::GridPoint point, const QString& text, bool isEncoded = false);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    static constexpr int padding = 7;

    /// The rows and columns that fit whole.
    GridPoint pageSize() const;
    GridRange visibleRange() const;
    GridPoint pointAt(QPoint position) const;

    void reveal();
    void resetCells();
    void settle();
    void load();
    void describeCurrent();
    void selectAll();
    void copySelection();
    void paste();
    bool handleEditingKey(const QKeyEvent& event);
    void editCurrent();
    void openEditor(const QString& text);
    void closeEditor();
    void paintCell(QPainter& painter, GridPoint point) const;
    void paintHeaders(QPainter& painter, const GridRange& visible) const;

    std::function<void(const QString&)> describe_;
    TensorSourcePointer source_;
    TensorSlice slice_;
    /// The slice's, or nothing without a source.
    GridPoint size_;
    double shadeScale_ = 0;
    bool hasNegatives_ = false;
    int digits_ = usualDigits;
    bool isEditable_ = false;
    QLineEdit* editor_;

    GridPoint first_;
    GridPoint current_;
    GridPoint anchor_;
    QSize cellSize_;
    int headerWidth_ = 0;

    ValueBlock block_;
    GridRange requested_;
    Task loading_;
    Task copying_;
};

}  // namespace tensorscope::ui
