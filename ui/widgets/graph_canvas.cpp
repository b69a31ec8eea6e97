#include "ui/widgets/graph_canvas.h"

#include "ui/models/graph_tips.h"
#include "ui/style/wording.h"
#include "ui/widgets/graph_painter.h"

#include <QApplication>
#include <QKeyEvent>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

constexpr double greatestZoom = 4;

}  // namespace

GraphCanvas::GraphCanvas() {
    setAccessibleName("Graph drawing");
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void GraphCanvas::setPicture(GraphPicturePointer picture, PartId anchor) {
    const auto anchorPoint = [&] {
        const QRectF rect = picture_->rectOf(picture_->diagram.boxOfPart[anchor]);
        return QPointF(rect.center().x(), rect.top());
    };
    const QPointF offset = anchor == noPart ? QPointF() : top_ - anchorPoint();
    picture_ = std::move(picture);
    look_.shading = {};
    mark(noPart, {});
    anchor == noPart ? goToStart() : moveTo(anchorPoint() + offset);
}

void GraphCanvas::setExcuse(const QString& text) {
    excuse_ = text;
    update();
}

void GraphCanvas::setShading(Shading shading) {
    look_.shading = std::move(shading);
    look_.shading.fitTo(*picture_);
    minimap_.outdate();
    update();
}

void GraphCanvas::mark(PartId part, std::vector<bool> traced) {
    if (part == noPart || !traced.empty() || !look_.traced.empty()) {
        minimap_.outdate();
    }
    look_.marked = part;
    look_.traced = std::move(traced);
    setAccessibleDescription(part == noPart ? QString() : picture_->parts->nameOf(part));
    update();
}

QTransform GraphCanvas::toWidget() const {
    // Whole pixels keep text sharp.
    return {
        zoom_, 0, 0, zoom_, std::round(width() / 2.0 - top_.x() * zoom_) + 0.5, std::round(-top_.y() * zoom_) + 0.5};
}

QRectF GraphCanvas::visibleArea() const {
    return {top_.x() - width() / zoom_ / 2, top_.y(), width() / zoom_, height() / zoom_};
}

QRectF GraphCanvas::placeOf(PartId part) const {
    return toWidget().mapRect(picture_->rectOf(picture_->diagram.boxOfPart[part]));
}

GraphCanvas::Hit GraphCanvas::hitAt(QPointF position) const {
    if (minimapRect().contains(position.toPoint())) {
        return {};
    }
    const QPointF point = visibleArea().topLeft() + position / zoom_;
    Hit hit{picture_->boxAt(point)};
    if (zoom_ < readableZoom) {
        return hit;
    }
    const QPointF corner = picture_->headingOf(hit.box, visibleArea()).topLeft() - QPointF(Card::margin, 0);
    hit.isOnArrow = hit.box != 0 && picture_->partAt(hit.box).isGroup() &&
                    QRectF(corner, QSizeF(Card::margin + Card::arrowWidth, Card::headingHeight)).contains(point);
    if (!picture_->diagram.boxes[hit.box].isOpen) {
        const std::vector<Card::Line>& lines = picture_->cards[hit.box].lines;
        for (std::size_t line = 0; line < lines.size(); ++line) {
            hit.link = Card::lineRect(picture_->rectOf(hit.box), line).contains(point) ? lines[line].link : hit.link;
        }
    } else if (const Wire* wire = hit.isOnArrow ? nullptr : picture_->wireAt(point, 4 / zoom_)) {
        hit = {wire->from, false, wire, Item::ofOp(picture_->parts->scene.shown->choice, wire->tensor)};
    }
    return hit;
}

PartId GraphCanvas::centralPart() const {
    const BoxId box = picture_->nearestTo(visibleArea().center());
    return picture_->diagram.boxes[box].part;
}

void GraphCanvas::moveTo(QPointF top) {
    const QRectF bounds = picture_->bounds();
    const double half = height() / zoom_ / 2;
    const double reach = std::max(width() / zoom_ / 2 - bounds.width(), 0.0);
    top_ = {std::clamp(top.x(), -reach, bounds.right() + reach),
            std::clamp(top.y(), -1.5 * half, bounds.bottom() - 0.5 * half)};
    update();
}

void GraphCanvas::centreOn(QPointF point) {
    moveTo(point - QPointF(0, height() / zoom_ / 2));
}

double GraphCanvas::fittingZoom() const {
    const QRectF bounds = picture_->bounds();
    return std::min({1.0, std::max(width() - 24, 1) / bounds.width(), std::max(height() - 24, 1) / bounds.height()});
}

void GraphCanvas::zoomAt(QPointF position, double factor) {
    const QPointF fromTop = position - QPointF(width() / 2.0, 0);
    const QPointF fixed = top_ + fromTop / zoom_;
    zoom_ = std::clamp(zoom_ * factor, std::min(fittingZoom(), 0.25), greatestZoom);
    moveTo(fixed - fromTop / zoom_);
}

void GraphCanvas::fit() {
    zoom_ = fittingZoom();
    centreOn(picture_->bounds().center());
}

void GraphCanvas::goToStart() {
    constexpr double leastZoom = 0.75;
    if (fittingZoom() >= leastZoom) {
        fit();
        return;
    }
    const QRectF page = picture_->bounds().adjusted(-4, -6, 4, 6);
    const double zoomAcross = width() / page.width();
    zoom_ = zoomAcross >= leastZoom ? std::min(zoomAcross, 1.0) : 0.9;
    // The start is as near to the middle of the top as it can be while no room is wasted, and nothing needlessly
    // hidden.
    const QRectF start = picture_->rectOf(picture_->start());
    const QSizeF view = visibleArea().size();
    const double reach = std::abs(page.width() - view.width()) / 2;
    const double lowest = page.bottom() - view.height();
    const double top = start.top() < view.height() / 3 ? page.top() : start.top() - 48;
    moveTo({std::clamp(start.center().x(), page.center().x() - reach, page.center().x() + reach),
            lowest < page.top() ? (page.top() + lowest) / 2 : std::min(top, lowest)});
}

void GraphCanvas::scrollTo(PartId part) {
    QRectF target = picture_->rectOf(picture_->diagram.boxOfPart[part]);
    const QRectF view = visibleArea();
    target.setHeight(std::min(target.height(), view.height() / 2));
    if (!view.contains(target)) {
        const bool fitsAcross = target.left() >= view.left() && target.right() <= view.right();
        centreOn({fitsAcross ? top_.x() : target.center().x(), target.center().y()});
    }
}

QRect GraphCanvas::minimapRect() const {
    return Minimap::placeIn(size(), *picture_, visibleArea());
}

void GraphCanvas::followMinimap(QPointF position) {
    if (const QRectF map = minimapRect(); !map.isEmpty()) {
        const QPointF within = position - map.topLeft();
        centreOn({within.x() / map.width() * picture_->bounds().width(),
                  within.y() / map.height() * picture_->bounds().height()});
    }
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), look_.canvas);
    if (!picture_ || picture_->diagram.boxes.size() == 1) {
        painter.setPen(look_.muted);
        painter.drawText(rect(), Qt::AlignCenter,
                         picture_ ? "There is no op to draw here, unless Machinery shows some." : excuse_);
        return;
    }
    painter.setTransform(toWidget());
    paintGraph(painter, *picture_, look_, visibleArea().adjusted(-2, -2, 2, 2), zoom_);
    painter.resetTransform();
    painter.setRenderHint(QPainter::Antialiasing);
    minimap_.paint(painter, minimapRect(), *picture_, look_, visibleArea());
    paintLegend(painter, size(), *picture_, look_, zoom_);
}

bool GraphCanvas::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) {
        look_.followTheme();
        minimap_.outdate();
    }
    // This spares each handler a test for the picture.
    if (!picture_ && event->isInputEvent()) {
        return false;
    }
    if (picture_ && event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const Hit hit = hitAt(help->pos());
        const QString text = hit.wire != nullptr ? describeWire(*picture_, *hit.wire) : describeBox(*picture_, hit.box);
        QToolTip::showText(help->globalPos(), hit.box == 0 ? QString() : plainToolTip(text), this);
        return true;
    }
    if (const auto* gesture = dynamic_cast<QNativeGestureEvent*>(event);
        gesture != nullptr && gesture->gestureType() == Qt::ZoomNativeGesture) {
        zoomAt(gesture->position(), 1 + gesture->value());
        return true;
    }
    return QWidget::event(event);
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        zoomAt(event->position(), std::pow(1.0015, event->angleDelta().y()));
        return;
    }
    const QPointF way = event->pixelDelta().isNull() ? event->angleDelta() : event->pixelDelta();
    moveTo(top_ - (event->modifiers().testFlag(Qt::ShiftModifier) ? way.transposed() : way) / zoom_);
}

void GraphCanvas::step(Qt::Edge side) {
    const BoxId next = look_.marked == noPart ? picture_->start()
                                              : picture_->neighbourOf(picture_->diagram.boxOfPart[look_.marked], side);
    if (next != 0) {
        const PartId part = picture_->diagram.boxes[next].part;
        scrollTo(part);
        emit picked(part, {});
    }
}

void GraphCanvas::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const std::pair<Qt::Edge, QPointF> arrows[] = {
        {Qt::LeftEdge, {-1, 0}}, {Qt::TopEdge, {0, -1}}, {Qt::RightEdge, {1, 0}}, {Qt::BottomEdge, {0, 1}}};
    if (key >= Qt::Key_Left && key <= Qt::Key_Down) {
        const auto [side, way] = arrows[key - Qt::Key_Left];
        event->modifiers().testFlag(Qt::ShiftModifier) ? moveTo(top_ + way * 80 / zoom_) : step(side);
    } else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
        moveTo(top_ + QPointF(0, (key == Qt::Key_PageUp ? -0.85 : 0.85) * visibleArea().height()));
    } else if (key == Qt::Key_End) {
        moveTo({top_.x(), picture_->bounds().bottom() - visibleArea().height()});
    } else if ((key == Qt::Key_Return || key == Qt::Key_Enter) && look_.marked != noPart) {
        emit activated(look_.marked);
    } else {
        QWidget::keyPressEvent(event);
    }
}

void GraphCanvas::pick(const Hit& hit) {
    emit picked(hit.box == 0 ? noPart : picture_->diagram.boxes[hit.box].part, hit.link);
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
    dragFrom_ = event->position();
    if (event->button() == Qt::RightButton) {
        // The menu is about the op, so this follows no link.
        pick({hitAt(dragFrom_).box});
    } else if (minimapRect().contains(dragFrom_.toPoint())) {
        drag_ = Drag::OnMinimap;
        followMinimap(dragFrom_);
    } else {
        drag_ = event->button() == Qt::LeftButton ? Drag::Pressed : Drag::Panning;
    }
}

void GraphCanvas::mouseMoveEvent(QMouseEvent* event) {
    const QPointF way = event->position() - dragFrom_;
    if (drag_ == Drag::Pressed && way.manhattanLength() >= QApplication::startDragDistance() / 2.0) {
        drag_ = Drag::Panning;
        setCursor(Qt::ClosedHandCursor);
    }
    if (drag_ == Drag::Panning) {
        dragFrom_ = event->position();
        moveTo(top_ - way / zoom_);
    } else if (drag_ == Drag::OnMinimap) {
        followMinimap(event->position());
    } else if (drag_ == Drag::None) {
        const Hit hit = hitAt(event->position());
        setCursor(hit.link || hit.isOnArrow ? Qt::PointingHandCursor : Qt::ArrowCursor);
    }
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
    unsetCursor();
    if (std::exchange(drag_, Drag::None) == Drag::Pressed) {
        const Hit hit = hitAt(event->position());
        pick(hit);
        if (hit.isOnArrow) {
            emit activated(picture_->diagram.boxes[hit.box].part);
        }
    }
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
    const Hit hit = hitAt(event->position());
    if (event->button() == Qt::LeftButton && hit.box != 0 && !hit.isOnArrow && hit.wire == nullptr) {
        emit activated(picture_->diagram.boxes[hit.box].part);
    }
}

}  // namespace tensorscope::ui
