#include "ui/widgets/mosaic_canvas.h"

#include "ui/style/theme.h"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

constexpr double largestCell = 80;
/// Tiles open no smaller than this, even if some are then out of view.
constexpr double smallestTile = 14;
constexpr double zoomStep = 1.4;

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

MosaicCanvas::MosaicCanvas(Workers& workers, Handlers handlers) : handlers_(std::move(handlers)), drawing_(workers) {
    setAccessibleName("Picture of the values");
    setAccessibleDescription("Arrows pick a cell, with Ctrl a tile. Plus and minus zoom, and 0 shows all.");
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setCursor(Qt::CrossCursor);
    setMinimumSize(40, 40);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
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
                   [this](const Result<QImage>& image) {
                       image_ = image.value_or(QImage());
                       update();
                       if (!image) {
                           handlers_.failed(image.error());
                       } else if (isOutdated_) {
                           redraw();
                       }
                   });
}

void MosaicCanvas::paintEvent(QPaintEvent* /*event*/) {
    if (image_.isNull()) {
        return;
    }
    QPainter painter(this);
    painter.drawImage(0, 0, image_);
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

void MosaicCanvas::wheelEvent(QWheelEvent* event) {
    zoom(std::pow(zoomStep, event->angleDelta().y() / 120.0), event->position());
}

void MosaicCanvas::keyPressEvent(QKeyEvent* event) {
    const bool byTiles = event->modifiers().testFlag(Qt::ControlModifier);
    const QPointF pick = rectOf(mosaic_.slice.fixed).center();
    switch (source_ ? event->key() : Qt::Key_unknown) {
        case Qt::Key_Left:
        case Qt::Key_Right:
            return nudge(mosaic_.slice.columnAxis, mosaic_.tileAxis, event->key() == Qt::Key_Left ? -1 : 1, byTiles);
        case Qt::Key_Up:
        case Qt::Key_Down:
            return nudge(mosaic_.slice.rowAxis, mosaic_.stackAxis, event->key() == Qt::Key_Up ? -1 : 1, byTiles);
        case Qt::Key_Plus:
        case Qt::Key_Equal:
            return zoom(zoomStep, pick);
        case Qt::Key_Minus:
            return zoom(1 / zoomStep, pick);
        case Qt::Key_0:
            return zoom(0, pick);
        case Qt::Key_Return:
        case Qt::Key_Enter:
            return handlers_.activated();
        default:
            event->ignore();
    }
}

void MosaicCanvas::mousePressEvent(QMouseEvent* event) {
    pointer_ = event->position();
    dragged_ = 0;
}

void MosaicCanvas::mouseMoveEvent(QMouseEvent* event) {
    const QPointF step = event->position() - std::exchange(pointer_, event->position());
    if (event->buttons().testFlag(Qt::LeftButton)) {
        dragged_ += step.manhattanLength();
        pan(step);
    } else if (source_) {
        handlers_.hovered(mosaic_.indexAt(pointer_));
    }
}

void MosaicCanvas::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<Indices> index = mosaic_.indexAt(event->position());
    if (source_ && index && dragged_ < QApplication::startDragDistance()) {
        handlers_.picked(*index);
    }
}

void MosaicCanvas::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    handlers_.activated();
}

void MosaicCanvas::leaveEvent(QEvent* /*event*/) {
    handlers_.hovered(std::nullopt);
}

}  // namespace tensorscope::ui
