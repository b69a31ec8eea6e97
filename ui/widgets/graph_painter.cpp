#include "ui/widgets/graph_painter.h"

#include <algorithm>

namespace tensorscope::ui {
namespace {

constexpr double arrowLength = 7;

class GraphPainter : private GraphBrush {
public:
    explicit GraphPainter(const GraphBrush& brush)
        : GraphBrush(brush),
          boxes_(picture.diagram.boxes),
          marked_(look.marked == noPart ? 0 : picture.diagram.boxOfPart[look.marked]) {}

    void paint() const {
        const auto [frames, cards] = visibleBoxes(picture, area.adjusted(-16, -16, 16, 16), zoom);
        painter.setRenderHint(QPainter::Antialiasing, zoom > 0.1);
        for (const BoxId box : frames) {
            paintFrame(box);
        }
        paintWires();
        if (zoom < readableZoom) {
            std::ranges::for_each(cards, [this](BoxId box) { paintPatch(box); });
            nameFrames(frames);
            paintMark();
            return;
        }
        paintMark();  // first, since a card's measure juts out over it
        std::ranges::for_each(cards, [this](BoxId box) { paintCard(box); });
        paintLabels();
        std::ranges::for_each(frames, [this](BoxId box) { paintFrameHeading(box); });
    }

private:
    void paintMark() const {
        if (marked_ != 0) {
            const double gap = 2.5 / std::min(zoom, 1.0);
            outline(picture.rectOf(marked_).adjusted(-gap, -gap, gap, gap), cardRadius + gap,
                    QPen(look.accent, gap * 0.8), Qt::NoBrush);
        }
    }

    /// From far out, as a map names its regions: in one size, and only where there is room.
    void nameFrames(const std::vector<BoxId>& frames) const {
        const QTransform toDevice = painter.transform();
        const QFont font = Card::titleFont(10);
        const QFontMetricsF metrics(font);
        painter.resetTransform();
        painter.setFont(font);
        std::vector<QRectF> taken;
        for (const BoxId box : frames) {
            const QRectF frame = toDevice.mapRect(picture.rectOf(box) & area);
            if (frame.width() < 44 || frame.height() < 36) {
                continue;
            }
            const QString title = metrics.elidedText(picture.cards[box].title, Qt::ElideLeft, frame.width() - 8);
            const QRectF tag(frame.left() + 3, std::max(frame.top() - 8, 1.0), metrics.horizontalAdvance(title) + 4,
                             13);
            if (std::ranges::none_of(taken, [&](const QRectF& other) { return other.intersects(tag); })) {
                taken.push_back(tag);
                painter.fillRect(tag, groundOf(box));
                write(tag, title, faded(look.muted, box), Qt::AlignHCenter);
            }
        }
        painter.setTransform(toDevice);
    }

    bool isMarked(const Wire& wire) const { return wire.from == marked_ || wire.to == marked_; }
    bool isFaded(const Wire& wire) const {
        return look.isFaded(boxes_[wire.from].part) || look.isFaded(boxes_[wire.to].part);
    }

    void paintWire(const Wire& wire, double width) const {
        const double strength = isFaded(wire) ? 0.15 : zoom < 0.2 ? 0.4 : 0.75;
        const QColor color = isMarked(wire) && !isFaded(wire) ? look.accent : mix(look.muted, look.canvas, strength);
        QPen pen(color, width, Qt::SolidLine, Qt::FlatCap);
        if (wire.isControl) {
            pen.setDashPattern({4, 3});
        }
        const bool hasArrow = zoom >= readableZoom;
        painter.strokePath(curveOf(wire.route, area, hasArrow ? arrowLength - 1 : 0), pen);
        const QPointF tip(wire.route.points.back().x, wire.route.points.back().y);
        if (hasArrow && area.adjusted(-8, -8, 8, 8).contains(tip)) {
            const QPointF corners[] = {tip, tip + QPointF(-3.5, -arrowLength), tip + QPointF(3.5, -arrowLength)};
            painter.setPen(Qt::NoPen);
            painter.setBrush(color);
            painter.drawConvexPolygon(corners, 3);
        }
    }

    void paintWires() const {
        std::vector<const Wire*> visible;
        for (std::size_t id = 0; id < picture.wireBounds.size(); ++id) {
            const QRectF& bounds = picture.wireBounds[id];
            if (bounds.height() * zoom >= 5 && bounds.intersects(area)) {
                visible.push_back(&picture.diagram.wires[id]);
            }
        }
        std::ranges::stable_sort(visible, {}, [this](const Wire* wire) {
            return isFaded(*wire) ? 0 : isMarked(*wire) ? 2 : 1;
        });
        // Hairlines are many times faster to draw.
        const bool isCrowded = zoom < 0.8 || (visible.size() > 100 && !area.contains(picture.bounds()));
        for (const Wire* wire : visible) {
            paintWire(*wire, isCrowded ? 0 : isMarked(*wire) ? 1.8 : 1.25);
        }
    }

    void paintLabels() const {
        painter.setFont(lineFont);
        for (const WireLabel& label : picture.labels) {
            if (!label.rect.intersects(area) || isFaded(picture.diagram.wires[label.wire])) {
                continue;
            }
            const Wire& wire = picture.diagram.wires[label.wire];
            BoxId frame = boxes_[wire.from].parent;
            while (frame > 0 && !picture.rectOf(frame).contains(label.rect.center())) {
                frame = boxes_[frame].parent;
            }
            painter.fillRect(label.rect, groundOf(frame));
            write(label.rect, label.text, isMarked(wire) ? look.accent : look.muted, Qt::AlignHCenter);
        }
    }

    const std::vector<Box>& boxes_;
    BoxId marked_;
};

}  // namespace

VisibleBoxes visibleBoxes(const GraphPicture& picture, const QRectF& area, double zoom) {
    const Diagram& diagram = picture.diagram;
    VisibleBoxes visible;
    QRect lastSpeck;
    for (BoxId box = 1; box < std::ssize(diagram.boxes);) {
        const QRectF rect = picture.rectOf(box);
        const bool isInArea = rect.intersects(area);
        const bool isSpeck = rect.height() * zoom < 4;
        const bool isFrame = isInArea && !isSpeck && diagram.boxes[box].isOpen;
        const QRect pixels = QRectF((rect.topLeft() - area.topLeft()) * zoom, rect.size() * zoom).toAlignedRect();
        if (isInArea && (!isSpeck || std::exchange(lastSpeck, pixels) != pixels)) {
            (isFrame ? visible.frames : visible.cards).push_back(box);
        }
        const PartId end = picture.partAt(box).end;
        const auto next = static_cast<BoxId>(end < std::ssize(diagram.boxOfPart) ? diagram.boxOfPart[end]
                                                                                 : std::ssize(diagram.boxes));
        box = isFrame ? box + 1 : next;
    }
    return visible;
}

void paintGraph(QPainter& painter, const GraphPicture& picture, const GraphLook& look, const QRectF& area,
                double zoom) {
    GraphPainter({painter, picture, look, area, zoom}).paint();
}

}  // namespace tensorscope::ui
