#pragma once

#include "ui/models/value_block.h"
#include "ui/state/tasks.h"

#include <QAbstractScrollArea>

#include <functional>

namespace tensorscope::ui {

/// A table of one slice of a tensor. QTableView keeps a record for every row, which rules out 100 million of them;
/// this holds only the cells near the screen, and fetches them on a worker.
class ValueGrid : public QAbstractScrollArea {
public:
    /// `describe` gets a line about the current cell, or about what went wrong.
    ValueGrid(Workers& workers, std::function<void(const QString&)> describe);

    /// It keeps its place if the slice has the same size as the one before.
    void setValues(TensorSourcePointer source, const TensorSlice& slice);
    /// Cells are shaded by their share of this magnitude; with 0, not at all.
    void setShadeScale(double magnitude);

    /// As it is drawn; empty while the cell is not loaded.
    QString textAt(GridPoint point) const;
    /// In the viewport.
    QRect rectOf(GridPoint point) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    /// The rows and columns that fit whole.
    GridPoint pageSize() const;
    GridRange visibleRange() const;
    GridRange selectedRange() const;
    GridPoint pointAt(QPoint position) const;

    void moveTo(GridPoint point, bool extendsSelection);
    void settle();
    void load();
    void describeCurrent();
    void copySelection();
    void paintCell(QPainter& painter, GridPoint point) const;
    void paintHeaders(QPainter& painter, const GridRange& visible) const;

    std::function<void(const QString&)> describe_;
    TensorSourcePointer source_;
    TensorSlice slice_;
    /// The slice's, or nothing without a source.
    GridPoint size_;
    double shadeScale_ = 0;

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
