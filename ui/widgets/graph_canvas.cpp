#include "ui/widgets/graph_canvas.h"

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
/// Between a panel and the side of the view.
constexpr int panelMargin = 16;

}  // namespace

GraphCanvas::GraphCanvas() {
    setAccessibleName("Graph drawing");
    setFocusPolicy(Qt::StrongFocus);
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

void GraphCanvas::setShading(Shading shading) {
    look_.shading = std::move(shading);
    look_.shading.fitTo(*picture_);
    thumbnail_ = {};
    update();
}

void GraphCanvas::mark(PartId part, std::vector<bool> traced) {
    if (part == noPart || !traced.empty() || !look_.traced.empty()) {
        thumbnail_ = {};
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

BoxId GraphCanvas::boxAt(QPointF position) const {
    return picture_->boxAt(visibleArea().topLeft() + position / zoom_);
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
    constexpr double leastZoom = 0.8;
    if (fittingZoom() >= leastZoom) {
        fit();
        return;
    }
    const QRectF bounds = picture_->bounds();
    const QRectF start = picture_->rectOf(picture_->start());
    const double zoomAcross = (width() - 8) / bounds.width();
    zoom_ = zoomAcross >= leastZoom ? std::min(zoomAcross, 1.0) : 0.9;
    const double inset = std::min(width() / zoom_ / 4, bounds.width() / 2);
    const double x =
        zoomAcross >= leastZoom ? bounds.center().x() : std::clamp(start.center().x(), inset, bounds.width() - inset);
    moveTo({x, start.top() < height() / 3.0 ? -6 : start.top() - 48});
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
    const QRectF bounds = picture_->bounds();
    const QSizeF room(std::min(width() / 6, 130), std::min(height() - 2 * panelMargin, 260));
    if (visibleArea().contains(bounds) || room.width() < 48 || room.height() < 48) {
        return {};
    }
    // A network is far taller than wide, so each side has its own scale.
    const QSize size = (bounds.size() / 12).boundedTo(room).expandedTo({40, 40}).toSize();
    return {QPoint(width() - panelMargin - size.width(), height() - panelMargin - size.height()), size};
}

void GraphCanvas::followMinimap(QPointF position) {
    if (const QRectF map = minimapRect(); !map.isEmpty()) {
        const QPointF within = position - map.topLeft();
        centreOn({within.x() / map.width() * picture_->bounds().width(),
                  within.y() / map.height() * picture_->bounds().height()});
    }
}

void GraphCanvas::paintPanel(QPainter& painter, const QRectF& panel) const {
    painter.setPen(mix(look_.muted, look_.surface, 0.25));
    painter.setBrush(look_.surface);
    painter.drawRoundedRect(panel.adjusted(-5.5, -5.5, 5.5, 5.5), 7, 7);
}

void GraphCanvas::paintMinimap(QPainter& painter) {
    const QRectF map = minimapRect();
    if (map.isEmpty()) {
        return;
    }
    if (const QSize pixels = (map.size() * devicePixelRatioF()).toSize(); thumbnail_.size() != pixels) {
        thumbnail_ = thumbnailOf(*picture_, look_, pixels);
    }
    paintPanel(painter, map);
    painter.drawImage(map, thumbnail_);
    const QRectF bounds = picture_->bounds();
    const QRectF seen = QTransform::fromScale(map.width() / bounds.width(), map.height() / bounds.height())
                            .mapRect(visibleArea() & bounds);
    QColor wash = look_.accent;
    wash.setAlpha(36);
    painter.setPen(QPen(look_.accent, 1.2));
    painter.setBrush(wash);
    painter.drawRoundedRect(seen.translated(map.topLeft()).adjusted(-2, -2, 2, 2), 2, 2);
}

/// The scale of a shading; or the families, once the cards are too small to name them.
void GraphCanvas::paintLegend(QPainter& painter) const {
    constexpr double line = 17;
    const auto panelOf = [&](double panelWidth, double panelHeight) {
        const QRectF panel(panelMargin, height() - panelMargin - panelHeight, panelWidth, panelHeight);
        paintPanel(painter, panel);
        painter.setPen(look_.muted);
        return panel.adjusted(3, 0, -3, 0);
    };
    painter.setFont(Card::lineFont());
    if (const Shading& shading = look_.shading; !shading.values.empty()) {
        const QRectF panel = panelOf(150, 28);
        QLinearGradient ramp(panel.topLeft(), panel.topRight());
        for (int stop = 0; stop <= 12; ++stop) {
            ramp.setColorAt(stop / 12.0, look_.ofHeat(std::sqrt(stop / 12.0)));
        }
        painter.fillRect(panel.adjusted(0, 3, 0, -line), ramp);
        painter.drawText(panel, Qt::AlignBottom | Qt::AlignLeft, shading.text(shading.least));
        painter.drawText(panel, Qt::AlignBottom | Qt::AlignRight, shading.text(shading.most));
    } else if (zoom_ < readableZoom) {
        QRectF row = panelOf(116, line * opFamilyCount);
        for (int index = 0; index < opFamilyCount; ++index, row.translate(0, line)) {
            const auto family = static_cast<OpFamily>(index);
            painter.fillRect(QRectF(row.left(), row.top() + 4, 9, 9), look_.ofFamily(family));
            painter.drawText(QPointF(row.left() + 16, row.top() + 12.5), shown(nameOf(family)));
        }
    }
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), look_.canvas);
    if (!picture_ || picture_->diagram.boxes.size() == 1) {
        painter.setPen(look_.muted);
        painter.drawText(rect(), Qt::AlignCenter, picture_ ? "There is no op to draw here." : "");
        return;
    }
    painter.setTransform(toWidget());
    paintGraph(painter, *picture_, look_, visibleArea().adjusted(-2, -2, 2, 2), zoom_);
    painter.resetTransform();
    painter.setRenderHint(QPainter::Antialiasing);
    paintMinimap(painter);
    paintLegend(painter);
}

QString GraphCanvas::toolTipAt(QPointF position) const {
    const BoxId box = boxAt(position);
    if (box == 0 || minimapRect().contains(position.toPoint())) {
        return {};
    }
    const GraphParts& parts = *picture_->parts;
    const PartId id = picture_->diagram.boxes[box].part;
    const ShownGraph& graph = *parts.scene.shown;
    QStringList lines{
        parts[id].kind == Part::Kind::Section ? picture_->cards[box].title : parts.nameOf(id),
        parts[id].isGroup() ? countText(parts[id].ops, "op") : shown((*graph.graph)[parts[id].node].opName)};
    if (parts.parameters[id] > 0) {
        lines << countText(static_cast<Index>(parts.parameters[id]), "parameter");
    }
    if (parts.flops[id] > 0) {
        lines << "FLOPs: " + roughCountText(parts.flops[id]);
    }
    if (picture_->cards[box].hasProblem) {
        lines << sentence((*graph.facts)[parts[id].node].problem);
    }
    return plainToolTip(lines.join('\n'));
}

bool GraphCanvas::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) {
        look_.followTheme();
        thumbnail_ = {};
    }
    // This spares each handler a test for the picture.
    if (!picture_ && event->isInputEvent()) {
        return false;
    }
    if (picture_ && event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), toolTipAt(help->pos()), this);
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

bool GraphCanvas::isOnArrow(BoxId box, QPointF position) const {
    const QPointF corner = picture_->headingOf(box, visibleArea()).topLeft() - QPointF(Card::margin, 0);
    const QRectF arrow(corner, QSizeF(Card::margin + Card::arrowWidth, Card::headingHeight));
    return box != 0 && zoom_ >= readableZoom && picture_->partAt(box).isGroup() &&
           toWidget().mapRect(arrow).contains(position);
}

void GraphCanvas::click(QPointF position) {
    const BoxId box = boxAt(position);
    const std::vector<Card::Line>& lines = picture_->cards[box].lines;
    Output weight;
    for (std::size_t line = 0; line < lines.size() && zoom_ >= readableZoom; ++line) {
        if (toWidget().mapRect(Card::lineRect(picture_->rectOf(box), line)).contains(position)) {
            weight = lines[line].tensor;
        }
    }
    emit picked(box == 0 ? noPart : picture_->diagram.boxes[box].part, weight);
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
    dragFrom_ = event->position();
    if (event->button() == Qt::RightButton) {
        click(dragFrom_);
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
    }
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
    unsetCursor();
    if (std::exchange(drag_, Drag::None) == Drag::Pressed) {
        const BoxId box = boxAt(event->position());
        click(event->position());
        if (isOnArrow(box, event->position())) {
            emit activated(picture_->diagram.boxes[box].part);
        }
    }
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
    const BoxId box = boxAt(event->position());
    if (event->button() == Qt::LeftButton && box != 0 && !isOnArrow(box, event->position()) &&
        !minimapRect().contains(event->position().toPoint())) {
        emit activated(picture_->diagram.boxes[box].part);
    }
}

}  // namespace tensorscope::ui
