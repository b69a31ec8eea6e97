#include "ui/widgets/mosaic_canvas.h"

#include "ui/style/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

constexpr double largestCell = 80;
/// Tiles open no smaller than this, even if some are then out of view.
constexpr double smallestTile = 24;

bool hasSameTiles(const Mosaic& a, const Mosaic& b) {
    const auto keyOf = [](const Mosaic& mosaic) {
        return std::tie(mosaic.slice.shape, mosaic.slice.rowAxis, mosaic.slice.columnAxis, mosaic.tileAxis,
                        mosaic.stackAxis, mosaic.colourAxis);
    };
    return keyOf(a) == keyOf(b);
}

/// Keeps the cells in view, and in the middle if there is room to spare.
void moveBy(Ruler& ruler, double pixels, double room) {
    const double beyond = ruler.length() - room / ruler.scale;
    ruler.origin = beyond > 0 ? std::clamp(ruler.origin - pixels / ruler.scale, 0.0, beyond) : beyond / 2;
}

void scaleBy(Ruler& ruler, double factor, double centre, const Ruler& fitted) {
    const double scale = std::clamp(ruler.scale * factor, fitted.scale, largestCell);
    ruler.origin += centre / ruler.scale - centre / scale;
    ruler.scale = scale;
}

/// The start and length of a bar that shows which part is in view; no length if all is.
std::pair<double, double> thumbOf(const Ruler& ruler, double room) {
    const double whole = ruler.length() * ruler.scale;
    const double length = std::max(room * room / whole, 16.0);
    return whole > room + 1 ? std::pair((room - length) * ruler.origin * ruler.scale / (whole - room), length)
                            : std::pair(0.0, 0.0);
}

}  // namespace

MosaicCanvas::MosaicCanvas(Workers& workers, Handlers handlers)
    : ZoomableView("Picture of the values"), handlers_(std::move(handlers)), drawing_(workers) {
    setAccessibleDescription("Arrows pick a cell, with Ctrl a tile. Plus and minus zoom, and 0 shows all.");
    setCursor(Qt::CrossCursor);
    setMinimumSize(40, 40);
}

void MosaicCanvas::setMosaic(TensorSourcePointer source, const Mosaic& mosaic, const ColourScale& colours,
                             std::vector<PlacedValue> marks) {
    const bool keepsView = hasSameTiles(mosaic, mosaic_);
    if (source != source_ || !keepsView) {
        clear();
    }
    source_ = std::move(source);
    colours_ = colours;
    marks_ = std::move(marks);
    if (keepsView) {
        mosaic_.slice = mosaic.slice;
        redraw();
    } else {
        mosaic_ = mosaic;
        resetView();
    }
}

void MosaicCanvas::clear() {
    drawing_.abandon();
    source_ = nullptr;
    image_ = {};
    update();
}

void MosaicCanvas::resetView() {
    mosaic_.fitInto(size());
    fitted_ = mosaic_;
    const double tile = static_cast<double>(std::max(mosaic_.across.cells, mosaic_.down.cells)) * mosaic_.down.scale;
    mosaic_.across.origin = mosaic_.down.origin = 0;
    zoom(mosaic_.tileAxis == Mosaic::noAxis ? 1 : std::max(smallestTile / tile, 1.0), {});
}

void MosaicCanvas::zoom(double factor, QPointF centre) {
    scaleBy(mosaic_.across, factor, centre.x(), fitted_.across);
    scaleBy(mosaic_.down, factor, centre.y(), fitted_.down);
    pan({});
}

void MosaicCanvas::pan(QPointF pixels) {
    moveBy(mosaic_.across, pixels.x(), width());
    moveBy(mosaic_.down, pixels.y(), height());
    redraw();
}

void MosaicCanvas::revealPick() {
    if (const QRectF cell = rectOf(mosaic_.slice.fixed); !rect().contains(cell.center().toPoint())) {
        pan(QRectF(rect()).center() - cell.center());
    }
}

void MosaicCanvas::nudge(int axis, int tileAxis, Index step, bool byTiles) {
    if (byTiles && tileAxis == Mosaic::noAxis) {
        tileAxis = mosaic_.tileAxis;
        step *= mosaic_.across.tiles;
    }
    if (const int moved = byTiles ? tileAxis : axis; moved != Mosaic::noAxis) {
        Indices index = mosaic_.slice.fixed;
        index[moved] = std::clamp<Index>(index[moved] + step, 0, mosaic_.slice.shape[moved] - 1);
        handlers_.picked(index);
        revealPick();
    }
}

void MosaicCanvas::redraw() {
    update();
    // Starting anew at every move of a drag would never finish a picture.
    isOutdated_ = drawing_.isRunning();
    if (isOutdated_ || !source_) {
        return;
    }
    drawing_.start([source = source_, mosaic = mosaic_, colours = colours_, marks = marks_, area = size(),
                    ratio = devicePixelRatioF()](
                       Progress& progress) { return mosaic.render(*source, colours, marks, area, ratio, progress); },
                   [this, mosaic = mosaic_](const Result<QImage>& image) {
                       drawn_ = mosaic;
                       image_ = image.value_or(QImage());
                       update();
                       if (!image) {
                           handlers_.failed(image.error());
                       } else if (isOutdated_) {
                           redraw();
                       }
                   });
}

/// In their corners, once they are large enough to spare those.
void MosaicCanvas::numberTiles(QPainter& painter) const {
    const Ruler& across = drawn_.across;
    const Ruler& down = drawn_.down;
    constexpr double smallestNumbered = 72;
    if (drawn_.tileAxis == Mosaic::noAxis || drawn_.stackAxis != Mosaic::noAxis ||
        std::min(static_cast<double>(across.cells) * across.scale, static_cast<double>(down.cells) * down.scale) <
            smallestNumbered) {
        return;
    }
    QFont small = font();
    small.setPixelSize(10);
    painter.setFont(small);
    painter.setPen(Qt::white);
    const auto firstOf = [](const Ruler& ruler) {
        return static_cast<Index>(std::max(ruler.origin, 0.0) / (static_cast<double>(ruler.cells) + ruler.gap));
    };
    for (Index row = firstOf(down); row < down.tiles && down.pixelOf({row, 0}) < height(); ++row) {
        for (Index column = firstOf(across); column < across.tiles && across.pixelOf({column, 0}) < width(); ++column) {
            if (const Index tile = row * across.tiles + column; tile < drawn_.slice.shape[drawn_.tileAxis]) {
                const QString number = QString::number(tile);
                const QRectF tag(across.pixelOf({column, 0}), down.pixelOf({row, 0}),
                                 painter.fontMetrics().horizontalAdvance(number) + 6, 13);
                painter.fillRect(tag, QColor(0, 0, 0, 130));
                painter.drawText(tag, Qt::AlignCenter, number);
            }
        }
    }
}

void MosaicCanvas::paintEvent(QPaintEvent* /*event*/) {
    if (image_.isNull()) {
        return;
    }
    QPainter painter(this);
    if (drawn_.stackAxis != Mosaic::noAxis) {
        // Filters are mostly as pale as the window, which would hide the gaps between them.
        const QPointF corner(drawn_.across.pixelOf({0, 0}), drawn_.down.pixelOf({0, 0}));
        const QSizeF whole(drawn_.across.length() * drawn_.across.scale, drawn_.down.length() * drawn_.down.scale);
        painter.fillRect((QRectF(corner, whole) & QRectF(rect())).toRect(), palette().mid().color().darker(125));
    }
    painter.drawImage(0, 0, image_);
    numberTiles(painter);
    const auto [left, across] = thumbOf(mosaic_.across, width());
    const auto [top, down] = thumbOf(mosaic_.down, height());
    painter.fillRect(QRectF(left, height() - 4, across, 4), colorOf(Tone::Muted));
    painter.fillRect(QRectF(width() - 4, top, 4, down), colorOf(Tone::Muted));

    const Indices& pick = mosaic_.slice.fixed;
    if (hasFocus() || std::ranges::any_of(pick, [](Index index) { return index > 0; })) {
        const QRectF cell = rectOf(pick);
        const double grow = std::max(3 - std::min(cell.width(), cell.height()) / 2, 0.0);
        for (const auto& [colour, thickness] : {std::pair(Qt::black, 3), std::pair(Qt::white, 1)}) {
            painter.setPen(QPen(colour, thickness));
            painter.drawRect(cell.adjusted(-grow, -grow, grow, grow));
        }
    }
}

void MosaicCanvas::resizeEvent(QResizeEvent* /*event*/) {
    resetView();
}

void MosaicCanvas::keyPressEvent(QKeyEvent* event) {
    const bool byTiles = event->modifiers().testFlag(Qt::ControlModifier);
    switch (source_ ? event->key() : Qt::Key_unknown) {
        case Qt::Key_Left:
        case Qt::Key_Right:
            return nudge(mosaic_.slice.columnAxis, mosaic_.tileAxis, event->key() == Qt::Key_Left ? -1 : 1, byTiles);
        case Qt::Key_Up:
        case Qt::Key_Down:
            return nudge(mosaic_.slice.rowAxis, mosaic_.stackAxis, event->key() == Qt::Key_Up ? -1 : 1, byTiles);
        case Qt::Key_Return:
        case Qt::Key_Enter:
            return handlers_.activated();
        default:
            event->ignore();
    }
}

void MosaicCanvas::hover(QPointF position) {
    if (source_) {
        handlers_.hovered(mosaic_.indexAt(position));
    }
}

void MosaicCanvas::click(QPointF position) {
    if (const std::optional<Indices> index = mosaic_.indexAt(position); source_ && index) {
        handlers_.picked(*index);
    }
}

QPointF MosaicCanvas::focusPoint() const {
    const QPointF pick = rectOf(mosaic_.slice.fixed).center();
    return rect().contains(pick.toPoint()) ? pick : QPointF(rect().center());
}

void MosaicCanvas::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    handlers_.activated();
}

void MosaicCanvas::leaveEvent(QEvent* /*event*/) {
    handlers_.hovered(std::nullopt);
}

}  // namespace tensorscope::ui
