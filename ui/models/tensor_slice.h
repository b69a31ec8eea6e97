#pragma once

#include "core/base/progress.h"
#include "core/tensor/tensor_source.h"

#include <QStringList>

#include <vector>

namespace tensorscope::ui {

/// Between an index for each axis and a flat position.
Index positionOfIndex(const Shape& shape, const Indices& index);
Indices indexOfPosition(const Shape& shape, Index position);

/// "[2, 0, 5]", with a colon for `wholeAxis`.
QString indexText(const Indices& index, int wholeAxis = -1);
/// An index for each axis, where a negative one counts from the end, or one flat position. Throws if it is neither.
Indices typedIndex(const QString& text, const Shape& shape);
QStringList axisTitles(const Shape& shape);

struct GridPoint {
    Index row = 0;
    Index column = 0;

    bool operator==(const GridPoint&) const = default;
};

/// The cells from `begin` up to, but not including, `end`.
struct GridRange {
    GridPoint begin;
    GridPoint end;

    Index rows() const { return end.row - begin.row; }
    Index columns() const { return end.column - begin.column; }
    bool contains(GridPoint point) const;
    bool contains(const GridRange& other) const;
    /// The row-major position of a cell within the range.
    Index positionOf(GridPoint point) const {
        return (point.row - begin.row) * columns() + point.column - begin.column;
    }
    /// Grown by so many cells on each side, as far as `limit` allows.
    GridRange grown(Index byRows, Index byColumns, GridPoint limit) const;
};

/// Two axes of a tensor as a grid, at one index along each of the others.
struct TensorSlice {
    static constexpr int noAxis = -1;

    /// The height and width of what looks like images or convolution filters; else the last two axes that are longer
    /// than 1.
    explicit TensorSlice(const Shape& whole = {}, bool isWeight = false);

    /// Rows and columns.
    GridPoint size() const;
    Indices indexOf(GridPoint point) const;
    /// The cell's flat position in the tensor.
    Index positionOf(GridPoint point) const;
    /// The cell at `fixed`.
    GridPoint cursor() const;
    /// The values in `range`, row by row. It reads little more than those.
    Tensor read(const TensorSource& source, const GridRange& range, const Progress& progress) const;

    bool operator==(const TensorSlice&) const = default;

    Shape shape;
    int rowAxis = noAxis;
    int columnAxis = noAxis;
    /// An index for every axis. Those of the two above only mark where the user's cursor is.
    Indices fixed;
};

}  // namespace tensorscope::ui
