#include "ui/models/tensor_slice.h"

#include "core/base/error.h"
#include "core/kernels/strided.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <numeric>

namespace tensorscope::ui {
namespace {

/// Up to this many values are read in one go, however few of them are wanted.
constexpr Index longestRead = 1 << 18;

struct Block {
    /// Flat positions in the source and in the result.
    Index from;
    Index to;
    std::array<Index, 2> sizes;
};

/// Halves the block until its values lie close enough together.
void copyBlock(Tensor& result, const TensorSource& source, const Indices& strides, Block block,
               const Progress& progress) {
    progress.check();
    const std::array<Index, 2> spans{(block.sizes[0] - 1) * strides[0], (block.sizes[1] - 1) * strides[1]};
    const Indices resultStrides{result.dim(1), 1};
    // Strings have no place that can be computed, so each read of some costs as much as one of all.
    if (spans[0] + spans[1] < longestRead || !isPlain(source.dtype())) {
        const Tensor values = source.readRange(block.from, spans[0] + spans[1] + 1);
        return kernels::copyStrided(result, {block.to, resultStrides}, values, {0, strides}, block.sizes);
    }
    const int axis = spans[0] > spans[1] ? 0 : 1;
    const Index half = block.sizes[axis] / 2;
    Block rest{block.from + half * strides[axis], block.to + half * resultStrides[axis], block.sizes};
    rest.sizes[axis] -= half;
    block.sizes[axis] = half;
    copyBlock(result, source, strides, block, progress);
    copyBlock(result, source, strides, rest, progress);
}

/// The first of the two neighbouring axes that look like a height and a width.
int heightAxisOf(const Shape& shape, bool isWeight) {
    constexpr Index widestFilter = 11;
    constexpr Index smallestPicture = 8;
    if (shape.rank() == 3) {
        return shape[2] == 3 && std::min(shape[0], shape[1]) >= smallestPicture ? 0 : TensorSlice::noAxis;
    }
    if (shape.rank() != 4 || shape[1] == 1) {
        return TensorSlice::noAxis;
    }
    const bool looksLikeFilter =
        shape[1] <= widestFilter && (shape[0] == shape[1] || (shape[1] != shape[2] && shape[2] != shape[3]));
    if (shape[0] > 1 && (isWeight || looksLikeFilter)) {
        return 0;
    }
    return shape[2] > 1 && (shape[1] == shape[2] || shape[2] != shape[3]) ? 1 : TensorSlice::noAxis;
}

}  // namespace

Index positionOfIndex(const Shape& shape, const Indices& index) {
    return std::inner_product(index.begin(), index.end(), shape.strides().begin(), Index{0});
}

Indices indexOfPosition(const Shape& shape, Index position) {
    Indices index(shape.rank());
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        index[axis] = position % shape[axis];
        position /= shape[axis];
    }
    return index;
}

QString indexText(const Indices& index, int wholeAxis) {
    QStringList parts;
    for (const Index each : index) {
        parts << (parts.size() == wholeAxis ? ":" : QString::number(each));
    }
    return '[' + parts.join(", ") + ']';
}

Indices typedIndex(const QString& text, const Shape& shape) {
    const QStringList words = text.split(QRegularExpression(R"([\s,()\[\]]+)"), Qt::SkipEmptyParts);
    const bool isFlat = words.size() == 1;
    require(isFlat || words.size() == shape.rank(), "an index into {} is {} numbers, or one flat position", shape,
            shape.rank());
    Indices index;
    for (const QString& word : words) {
        const Index size = isFlat ? shape.count() : shape[std::ssize(index)];
        bool isNumber = false;
        const Index number = word.toLongLong(&isNumber);
        require(isNumber && number >= -size && number < size, "'{}' is no index from 0 to {}", word.toStdString(),
                size - 1);
        index.push_back(number < 0 ? number + size : number);
    }
    return isFlat ? indexOfPosition(shape, index[0]) : index;
}

QStringList axisTitles(const Shape& shape) {
    QStringList titles;
    for (const Index size : shape) {
        titles << QString("Axis %1 (%2)").arg(titles.size()).arg(size);
    }
    return titles;
}

bool GridRange::contains(GridPoint point) const {
    return contains(GridRange{point, {point.row + 1, point.column + 1}});
}

bool GridRange::contains(const GridRange& other) const {
    return begin.row <= other.begin.row && other.end.row <= end.row && begin.column <= other.begin.column &&
           other.end.column <= end.column;
}

GridRange GridRange::grown(Index byRows, Index byColumns, GridPoint limit) const {
    return {{std::max<Index>(begin.row - byRows, 0), std::max<Index>(begin.column - byColumns, 0)},
            {std::min(end.row + byRows, limit.row), std::min(end.column + byColumns, limit.column)}};
}

TensorSlice::TensorSlice(const Shape& whole, bool isWeight) : shape(whole), fixed(whole.rank()) {
    std::vector<int> axes(shape.rank());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::stable_partition(axes, [&](int axis) { return shape[axis] == 1; });
    if (shape.rank() == 1) {
        rowAxis = 0;
    } else if (const int height = heightAxisOf(shape, isWeight); height != noAxis) {
        rowAxis = height;
        columnAxis = height + 1;
    } else if (shape.rank() > 1) {
        std::tie(rowAxis, columnAxis) = std::minmax(axes.end()[-2], axes.end()[-1]);
    }
}

GridPoint TensorSlice::size() const {
    return {rowAxis == noAxis ? 1 : shape[rowAxis], columnAxis == noAxis ? 1 : shape[columnAxis]};
}

Indices TensorSlice::indexOf(GridPoint point) const {
    Indices index = fixed;
    if (rowAxis != noAxis) {
        index[rowAxis] = point.row;
    }
    if (columnAxis != noAxis) {
        index[columnAxis] = point.column;
    }
    return index;
}

Index TensorSlice::positionOf(GridPoint point) const {
    return positionOfIndex(shape, indexOf(point));
}

GridPoint TensorSlice::cursor() const {
    return {rowAxis == noAxis ? 0 : fixed[rowAxis], columnAxis == noAxis ? 0 : fixed[columnAxis]};
}

Tensor TensorSlice::read(const TensorSource& source, const GridRange& range, const Progress& progress) const {
    const Indices strides = shape.strides();
    const auto strideOf = [&](int axis) { return axis == noAxis ? 0 : strides[axis]; };
    Tensor result(source.dtype(), {range.rows(), range.columns()});
    if (result.count() > 0) {
        copyBlock(result, source, {strideOf(rowAxis), strideOf(columnAxis)},
                  {positionOf(range.begin), 0, {range.rows(), range.columns()}}, progress);
    }
    return result;
}

}  // namespace tensorscope::ui
