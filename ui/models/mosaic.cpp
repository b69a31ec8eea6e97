#include "ui/models/mosaic.h"

#include "core/base/checked_math.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

constexpr int noAxis = Mosaic::noAxis;
constexpr double largestFittedCell = 56;
/// A plain heat map that is longer than this, in proportion, gives up its square cells.
constexpr double longestSquareMap = 3;
/// Up to this many values are read in one go, however few of them are wanted.
constexpr Index longestRead = 1 << 15;

/// Those that are longer than 1, and neither the slice's rows nor its columns.
std::vector<int> otherAxes(const TensorSlice& slice) {
    std::vector<int> axes;
    for (int axis = 0; axis < slice.shape.rank(); ++axis) {
        if (slice.shape[axis] > 1 && axis != slice.rowAxis && axis != slice.columnAxis) {
            axes.push_back(axis);
        }
    }
    return axes;
}

Index sizeAlong(const Shape& shape, int axis) {
    return axis == noAxis ? 1 : shape[axis];
}

/// The rows, or the columns, of cells that the pixels show.
struct Lines {
    /// For each pixel, a position in the two below, or -1.
    std::vector<int> ofPixel;
    /// What each line adds to a cell's flat position, and to its tile's number.
    Indices offsets;
    Indices tiles;
};

Lines linesOf(const Ruler& ruler, int pixels, double pixelRatio, Index tileStride, Index cellStride) {
    Lines lines;
    for (int pixel = 0; pixel < pixels; ++pixel) {
        const std::optional<Ruler::Place> place = ruler.placeAt((pixel + 0.5) / pixelRatio);
        const Index offset = place ? place->tile * tileStride + place->cell * cellStride : 0;
        if (place && (lines.offsets.empty() || lines.offsets.back() != offset || lines.tiles.back() != place->tile)) {
            lines.offsets.push_back(offset);
            lines.tiles.push_back(place->tile);
        }
        lines.ofPixel.push_back(place ? static_cast<int>(lines.offsets.size()) - 1 : -1);
    }
    return lines;
}

/// Reads the value at each sum of a row's and a column's offset.
class Sampler {
public:
    Sampler(const TensorSource& source, const Progress& progress) : source_(source), progress_(progress) {}

    /// Row by row. Positions past the tensor's end give 0.
    std::vector<double> read(Index base, const Indices& rows, const Indices& columns) {
        width_ = std::ssize(columns);
        values_.assign(rows.size() * columns.size(), 0);
        if (!values_.empty()) {
            readBlock(sorted(rows, base), sorted(columns, 0));
        }
        return std::move(values_);
    }

private:
    struct Line {
        Index offset;
        Index number;
    };

    static std::vector<Line> sorted(const Indices& offsets, Index base) {
        std::vector<Line> lines;
        for (const Index offset : offsets) {
            lines.push_back({base + offset, std::ssize(lines)});
        }
        std::ranges::sort(lines, {}, &Line::offset);
        return lines;
    }

    /// Halves the block until its values lie close enough together.
    void readBlock(std::span<const Line> rows, std::span<const Line> columns) {
        progress_.check();
        const Index height = rows.back().offset - rows.front().offset;
        const Index width = columns.back().offset - columns.front().offset;
        if (height + width >= longestRead && height > width) {
            readBlock(rows.first(rows.size() / 2), columns);
            return readBlock(rows.subspan(rows.size() / 2), columns);
        }
        if (height + width >= longestRead) {
            readBlock(rows, columns.first(columns.size() / 2));
            return readBlock(rows, columns.subspan(columns.size() / 2));
        }
        const Index first = rows.front().offset + columns.front().offset;
        const Index count = std::min(height + width + 1, source_.shape().count() - first);
        if (count <= 0) {
            return;
        }
        const Tensor block = realsOf(source_.readRange(first, count));
        const std::span<const double> numbers = block.values<double>();
        for (const Line& row : rows) {
            for (const Line& column : columns) {
                if (const Index position = row.offset + column.offset - first; position < count) {
                    values_[row.number * width_ + column.number] = numbers[position];
                }
            }
        }
    }

    const TensorSource& source_;
    const Progress& progress_;
    Index width_ = 0;
    std::vector<double> values_;
};

/// Gives each pixel the colour of its cell.
QImage spreadOut(const std::vector<QRgb>& cells, const Lines& rows, const Lines& columns) {
    QImage image(static_cast<int>(columns.ofPixel.size()), static_cast<int>(rows.ofPixel.size()),
                 QImage::Format_ARGB32_Premultiplied);
    for (int y = 0; y < image.height(); ++y) {
        auto* pixel = reinterpret_cast<QRgb*>(image.scanLine(y));
        const int row = rows.ofPixel[y];
        for (const int column : columns.ofPixel) {
            *pixel++ = row < 0 || column < 0 ? 0 : cells[row * columns.offsets.size() + column];
        }
    }
    return image;
}

}  // namespace

std::optional<Ruler::Place> Ruler::placeAt(double pixel) const {
    const double along = origin + pixel / scale;
    if (along < 0 || along >= length()) {
        return std::nullopt;
    }
    const double pitch = static_cast<double>(cells) + gap;
    const double tile = std::floor(along / pitch);
    const Place place{static_cast<Index>(tile), static_cast<Index>(along - tile * pitch)};
    return place.cell < cells && place.tile < tiles ? std::optional(place) : std::nullopt;
}

double Ruler::pixelOf(Place place) const {
    return (static_cast<double>(place.tile * cells + place.cell) + static_cast<double>(place.tile) * gap - origin) *
           scale;
}

Mosaic Mosaic::heatMap(const TensorSlice& slice) {
    return {slice};
}

Mosaic Mosaic::picture(const TensorSlice& slice) {
    Mosaic mosaic{slice};
    for (const int axis : otherAxes(slice)) {
        mosaic.colourAxis = slice.shape[axis] == 3 ? axis : mosaic.colourAxis;
    }
    return mosaic;
}

Mosaic Mosaic::tiles(const TensorSlice& slice) {
    Mosaic mosaic{slice};
    const std::vector<int> axes = otherAxes(slice);
    if (!axes.empty()) {
        mosaic.tileAxis = axes.back();
    }
    if (axes.size() > 1 && axes.end()[-2] > std::max(slice.rowAxis, slice.columnAxis)) {
        (slice.shape[axes.end()[-2]] == 3 ? mosaic.colourAxis : mosaic.stackAxis) = axes.end()[-2];
    }
    return mosaic;
}

void Mosaic::fitInto(QSizeF area) {
    const auto [rows, columns] = slice.size();
    const auto height = static_cast<double>(rows);
    const auto width = static_cast<double>(columns);
    const Index count = sizeAlong(slice.shape, tileAxis);
    const double gap = count > 1 ? std::max(0.05 * std::min(height, width), 0.5) : 0;
    const auto wrapped = [&](Index perRow) {
        across = {perRow, columns, gap};
        down = {stackAxis == noAxis ? divideRoundingUp(count, perRow) : slice.shape[stackAxis], rows, gap};
        return std::min(area.width() / across.length(), area.height() / down.length());
    };
    Index perRow = count;
    if (stackAxis == noAxis) {
        const double ideal = std::sqrt(static_cast<double>(count) * area.width() * height / (area.height() * width));
        const Index fewer = std::clamp<Index>(static_cast<Index>(ideal), 1, count);
        const Index more = std::min(fewer + 1, count);
        perRow = wrapped(fewer) >= wrapped(more) ? fewer : more;
    }
    across.scale = down.scale = std::min(wrapped(perRow), largestFittedCell);
    const bool isLargeMatrix = slice.shape.rank() == 2 && across.scale < 1;
    if (count == 1 && colourAxis == noAxis &&
        (isLargeMatrix || std::max(height / width, width / height) > longestSquareMap)) {
        across.scale = std::min(area.width() / width, largestFittedCell);
        down.scale = std::min(area.height() / height, largestFittedCell);
    }
    across.origin = (across.length() - area.width() / across.scale) / 2;
    down.origin = (down.length() - area.height() / down.scale) / 2;
}

std::optional<Indices> Mosaic::indexAt(QPointF position) const {
    const auto row = down.placeAt(position.y());
    const auto column = across.placeAt(position.x());
    if (!row || !column) {
        return std::nullopt;
    }
    Indices index = slice.indexOf({row->cell, column->cell});
    if (stackAxis != noAxis) {
        index[stackAxis] = row->tile;
    }
    if (tileAxis != noAxis) {
        index[tileAxis] = column->tile + (stackAxis == noAxis ? row->tile * across.tiles : 0);
    }
    return tileAxis == noAxis || index[tileAxis] < slice.shape[tileAxis] ? std::optional(index) : std::nullopt;
}

QRectF Mosaic::rectOf(const Indices& index) const {
    const std::vector<int> shown = shownAxes();
    for (int axis = 0; axis < slice.shape.rank(); ++axis) {
        if (index[axis] != slice.fixed[axis] && std::ranges::find(shown, axis) == shown.end()) {
            return {};
        }
    }
    const auto along = [&](int axis) { return axis == noAxis ? 0 : index[axis]; };
    const Index tile = along(tileAxis);
    return {across.pixelOf({tile % across.tiles, along(slice.columnAxis)}),
            down.pixelOf({tile / across.tiles + along(stackAxis), along(slice.rowAxis)}), across.scale, down.scale};
}

std::vector<int> Mosaic::shownAxes() const {
    std::vector axes{slice.rowAxis, slice.columnAxis, tileAxis, stackAxis, colourAxis};
    std::erase(axes, noAxis);
    return axes;
}

QImage Mosaic::render(const TensorSource& source, const ColourScale& colours, std::span<const PlacedValue> marks,
                      QSize area, double pixelRatio, const Progress& progress) const {
    const Indices strides = slice.shape.strides();
    const auto stride = [&](int axis) { return axis == noAxis ? 0 : strides[axis]; };
    const Index tilesPerRow = stackAxis == noAxis ? across.tiles : 0;
    const QSize pixels = area * pixelRatio;
    const Lines rows = linesOf(down, pixels.height(), pixelRatio, stride(stackAxis) + tilesPerRow * stride(tileAxis),
                               stride(slice.rowAxis));
    const Lines columns = linesOf(across, pixels.width(), pixelRatio, stride(tileAxis), stride(slice.columnAxis));

    TensorSlice corner = slice;
    for (const int axis : shownAxes()) {
        corner.fixed[axis] = 0;
    }
    std::vector<std::vector<double>> planes;
    for (Index colour = 0; colour < sizeAlong(slice.shape, colourAxis); ++colour) {
        const Index base = corner.positionOf({}) + colour * stride(colourAxis);
        planes.push_back(Sampler(source, progress).read(base, rows.offsets, columns.offsets));
    }
    const Index tileCount = sizeAlong(slice.shape, tileAxis);
    std::vector<QRgb> cells;
    cells.reserve(planes[0].size());
    for (const Index rowOfTiles : rows.tiles) {
        for (const Index tile : columns.tiles) {
            const std::size_t cell = cells.size();
            cells.push_back(rowOfTiles * tilesPerRow + tile >= tileCount ? 0
                            : planes.size() == 1                         ? colours.colourOf(planes[0][cell])
                                                 : colours.colourOf(planes[0][cell], planes[1][cell], planes[2][cell]));
        }
    }

    QImage image = spreadOut(cells, rows, columns);
    image.setDevicePixelRatio(pixelRatio);
    constexpr double smallestMark = 4;
    if (std::min(across.scale, down.scale) < smallestMark) {
        QPainter painter(&image);
        for (const PlacedValue& mark : marks) {
            if (const QRectF cell = rectOf(indexOfPosition(slice.shape, mark.position)); !cell.isEmpty()) {
                painter.fillRect(QRectF(cell.topLeft(), cell.size().expandedTo({smallestMark, smallestMark})),
                                 QColor(colours.colourOf(mark.value)));
            }
        }
    }
    return image;
}

}  // namespace tensorscope::ui
