#include "ui/widgets/graph_painter.h"

#include "core/base/error.h"

#include <QBuffer>
#include <QPainterPath>
#include <QSvgGenerator>

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

constexpr double cornerRadius = 6;
constexpr double arrowLength = 7;

/// Tells the boxes that would only repaint the pixels of the one before, as thousands do from far out.
class PixelFilter {
public:
    bool isNew(const QRectF& pixels) {
        const QRect covered = pixels.toAlignedRect();
        return std::exchange(last_, covered) != covered;
    }

private:
    QRect last_;
};

class GraphPainter {
public:
    GraphPainter(QPainter& painter, const GraphPicture& picture, const GraphLook& look, const QRectF& area, double zoom)
        : painter_(painter),
          picture_(picture),
          boxes_(picture.diagram.boxes),
          look_(look),
          area_(area),
          zoom_(zoom),
          marked_(look.marked == noPart ? 0 : picture.diagram.boxOfPart[look.marked]) {}

    void paint() {
        std::vector<BoxId> frames;
        std::vector<BoxId> cards;
        findVisible(frames, cards);
        painter_.setRenderHint(QPainter::Antialiasing, zoom_ > 0.1);
        for (const BoxId box : frames) {
            paintFrame(box);
        }
        paintWires();
        for (const BoxId box : cards) {
            zoom_ < readableZoom ? paintPatch(box) : paintCard(box);
        }
        if (zoom_ >= readableZoom) {
            paintLabels();
            for (const BoxId box : frames) {
                paintFrameHeading(box);
            }
        }
        if (marked_ != 0) {
            const double gap = 2.5 / std::min(zoom_, 1.0);
            outline(picture_.rectOf(marked_).adjusted(-gap, -gap, gap, gap), cornerRadius + gap,
                    QPen(look_.accent, gap * 0.8), Qt::NoBrush);
        }
    }

private:
    void findVisible(std::vector<BoxId>& frames, std::vector<BoxId>& cards) const {
        const QRectF near = area_.adjusted(-16, -16, 16, 16);
        const auto count = static_cast<PartId>(picture_.diagram.boxOfPart.size());
        PixelFilter filter;
        for (BoxId box = 1; box < std::ssize(boxes_);) {
            const QRectF rect = picture_.rectOf(box);
            const bool isVisible = rect.intersects(near);
            const bool isSpeck = rect.height() * zoom_ < 4;
            if (isVisible &&
                (!isSpeck || filter.isNew({(rect.topLeft() - near.topLeft()) * zoom_, rect.size() * zoom_}))) {
                (boxes_[box].isOpen && !isSpeck ? frames : cards).push_back(box);
            }
            const PartId end = picture_.partAt(box).end;
            box = isVisible && !isSpeck ? box + 1
                  : end < count         ? picture_.diagram.boxOfPart[end]
                                        : static_cast<BoxId>(boxes_.size());
        }
    }

    QColor faded(const QColor& color, BoxId box) const {
        return look_.isFaded(boxes_[box].part) ? mix(color, look_.canvas, 0.2) : color;
    }

    void outline(const QRectF& rect, double radius, const QPen& pen, const QBrush& fill) {
        painter_.setPen(pen);
        painter_.setBrush(fill);
        // A frame may be millions of pixels tall.
        painter_.drawRoundedRect(rect & area_.adjusted(-50, -50, 50, 50), radius, radius);
    }

    void write(const QRectF& rect, const QString& text, const QColor& color, Qt::Alignment alignment) {
        painter_.setPen(color);
        painter_.drawText(rect, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextDontClip, text);
    }

    /// Nested frames take turns, so that each stands out from the one around it.
    QColor groundOf(BoxId frame) const {
        int depth = 0;
        for (; frame > 0; frame = boxes_[frame].parent) {
            ++depth;
        }
        return mix(look_.muted, look_.canvas, depth == 0 ? 0 : depth % 2 == 1 ? 0.06 : 0.015);
    }

    void paintFrame(BoxId box) {
        outline(picture_.rectOf(box), 10, QPen(faded(mix(look_.muted, look_.canvas, 0.32), box), 0), groundOf(box));
    }

    void paintArrow(QPointF centre, bool isOpen, const QColor& color) {
        const auto turned = [&](double x, double y) { return centre + (isOpen ? QPointF(y, x) : QPointF(x, y)); };
        const QPointF corners[] = {turned(-1.7, -3.4), turned(1.7, 0), turned(-1.7, 3.4)};
        painter_.setPen(QPen(color, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter_.drawPolyline(corners, 3);
    }

    void paintTitle(BoxId box, const QColor& color) {
        const QRectF heading = picture_.headingOf(box, area_);
        const bool isGroup = picture_.partAt(box).isGroup();
        const bool isCentred = picture_.cards[box].lines.empty();
        if (isGroup) {
            paintArrow({heading.left() + 4, heading.center().y()}, boxes_[box].isOpen, color);
        }
        painter_.setFont(titleFont_);
        write(heading.adjusted(isGroup ? Card::arrowWidth : 0, 0, 0, 0), picture_.cards[box].title, color,
              isCentred ? Qt::AlignHCenter : Qt::AlignLeft);
    }

    /// The words lie over the wires that come in.
    void paintFrameHeading(BoxId box) {
        const Card& card = picture_.cards[box];
        const QRectF heading = picture_.headingOf(box, area_).adjusted(0, 4, 0, -4);
        if (!heading.intersects(area_)) {
            return;
        }
        const Card::Line& line = card.lines.front();
        const QString counts = line.value.isEmpty() ? line.label : line.label + " · " + line.value;
        const double titleWidth = QFontMetricsF(titleFont_).horizontalAdvance(card.title) + Card::arrowWidth + 2;
        const double countsWidth = QFontMetricsF(lineFont_).horizontalAdvance(counts) + 2;
        painter_.fillRect(heading.adjusted(0, 0, titleWidth - heading.width(), 0), groundOf(box));
        painter_.fillRect(heading.adjusted(heading.width() - countsWidth, 0, 0, 0), groundOf(box));
        paintTitle(box, faded(mix(look_.text, look_.muted, 0.5), box));
        painter_.setFont(lineFont_);
        write(heading, counts, faded(look_.muted, box), Qt::AlignRight);
    }

    static QColor inkOn(const QColor& ground) {
        return qGray(ground.rgb()) > 160 ? QColor(0x1c, 0x23, 0x30) : QColor(Qt::white);
    }

    void paintPatch(BoxId box) {
        const QColor color = look_.ofBox(picture_, box);
        const QRectF rect = picture_.rectOf(box);
        if (zoom_ < 0.25) {
            painter_.fillRect(QRectF(rect.topLeft(), rect.size().expandedTo({1 / zoom_, 1 / zoom_})),
                              faded(color, box));
            return;
        }
        outline(rect, cornerRadius, Qt::NoPen, faded(color, box));
        painter_.setFont(patchFont_);
        // Scopes differ at their ends.
        const Qt::TextElideMode elision = picture_.partAt(box).isGroup() ? Qt::ElideLeft : Qt::ElideRight;
        const QString title =
            QFontMetricsF(patchFont_).elidedText(picture_.cards[box].title, elision, rect.width() - 8);
        write(rect, title, faded(inkOn(color), box), Qt::AlignHCenter);
    }

    void paintCard(BoxId box) {
        const Card& card = picture_.cards[box];
        const Part& part = picture_.partAt(box);
        const QRectF rect = picture_.rectOf(box);
        const QColor color = look_.ofBox(picture_, box);
        const bool isShaded = !look_.shading.values.empty();
        // The ops that do the work are the ones that catch the eye.
        const bool isSolid =
            isShaded || card.role != Card::Role::Inner || (part.heavyOps > 0 && part.kind != Part::Kind::Section);
        const QColor heading = isSolid ? color : mix(color, look_.surface, look_.isDark ? 0.3 : 0.16);
        const QColor rim = card.hasProblem ? look_.danger : mix(color, look_.surface, isSolid ? 1 : 0.6);
        const QPen border(faded(rim, box), card.hasProblem ? 2 : 1);
        const QColor surface = faded(look_.surface, box);

        if (part.isGroup()) {
            outline(rect.adjusted(4, 4, -4, 3), cornerRadius, QPen(mix(border.color(), surface, 0.55), 1), surface);
        }
        outline(rect, cornerRadius, Qt::NoPen, faded(heading, box));
        if (!card.lines.empty()) {
            const QRectF body = rect.adjusted(0, Card::headingHeight, 0, 0);
            outline(body, cornerRadius, Qt::NoPen, surface);
            painter_.fillRect(body.adjusted(0, 0, 0, -cornerRadius), surface);
        }
        outline(rect, cornerRadius, border, Qt::NoBrush);
        paintTitle(box, faded(isSolid ? inkOn(color) : mix(color, look_.text, 0.4), box));

        painter_.setFont(lineFont_);
        for (std::size_t i = 0; i < card.lines.size(); ++i) {
            const Card::Line& line = card.lines[i];
            const bool isCount = part.isGroup() && i + 1 == card.lines.size();
            write(Card::lineRect(rect, i), line.label, faded(look_.muted, box), Qt::AlignLeft);
            write(Card::lineRect(rect, i), line.value, faded(isCount ? look_.muted : look_.text, box), Qt::AlignRight);
        }
        if (isShaded) {
            paintValue(box, border);
        }
    }

    /// A tag on the card's corner, which needs no room in the layout.
    void paintValue(BoxId box, const QPen& border) {
        const double value = look_.shading.values[boxes_[box].part];
        if (value == 0 || std::isnan(value)) {
            return;
        }
        const QString text = look_.shading.text(value);
        QRectF tag(0, 0, QFontMetricsF(lineFont_).horizontalAdvance(text) + 10, 16);
        tag.moveBottomRight(picture_.rectOf(box).topRight() + QPointF(14, 4));
        outline(tag, 8, border, faded(look_.surface, box));
        write(tag, text, faded(look_.text, box), Qt::AlignHCenter);
    }

    bool isMarked(const Wire& wire) const { return wire.from == marked_ || wire.to == marked_; }
    bool isFaded(const Wire& wire) const {
        return look_.isFaded(boxes_[wire.from].part) || look_.isFaded(boxes_[wire.to].part);
    }

    /// Only the stretches that show.
    QPainterPath pathOf(const Wire& wire) const {
        const std::vector<Point>& points = wire.route.points;
        const QRectF near = area_.adjusted(-turnDepth, -turnDepth, turnDepth, turnDepth);
        QPainterPath path;
        double heading = 1;
        for (std::size_t i = 1; i < points.size(); ++i) {
            QPointF from(points[i - 1].x, points[i - 1].y);
            QPointF to(points[i].x, points[i].y);
            const bool turns = std::abs(to.y() - from.y()) < 0.01;
            const double reach = turns ? heading * turnDepth : (to.y() - from.y()) * 0.55;
            heading = turns ? -heading : heading;
            if (!QRectF(from, to).normalized().adjusted(-1, -1, 1, 1).intersects(near)) {
                continue;
            }
            const bool isStraight = std::abs(to.x() - from.x()) < 0.01;
            if (isStraight) {
                from.setY(std::clamp(from.y(), near.top(), near.bottom()));
                to.setY(std::clamp(to.y(), near.top(), near.bottom()));
            }
            if (i + 1 == points.size() && !turns && zoom_ >= readableZoom) {
                to.ry() -= arrowLength - 1;
            }
            if (path.isEmpty() || path.currentPosition() != from) {
                path.moveTo(from);
            }
            isStraight ? path.lineTo(to)
                       : path.cubicTo(from + QPointF(0, reach), to + QPointF(0, turns ? reach : -reach), to);
        }
        return path;
    }

    void paintWire(const Wire& wire, double width) {
        const QColor color = isMarked(wire) && !isFaded(wire) ? look_.accent
                                                              : mix(look_.muted, look_.canvas,
                                                                    isFaded(wire) ? 0.15
                                                                    : zoom_ < 0.2 ? 0.4
                                                                                  : 0.75);
        QPen pen(color, width, Qt::SolidLine, Qt::FlatCap);
        if (wire.isControl) {
            pen.setDashPattern({4, 3});
        }
        painter_.strokePath(pathOf(wire), pen);
        const QPointF tip(wire.route.points.back().x, wire.route.points.back().y);
        if (zoom_ >= readableZoom && area_.adjusted(-8, -8, 8, 8).contains(tip)) {
            const QPointF corners[] = {tip, tip + QPointF(-3.5, -arrowLength), tip + QPointF(3.5, -arrowLength)};
            painter_.setPen(Qt::NoPen);
            painter_.setBrush(color);
            painter_.drawConvexPolygon(corners, 3);
        }
    }

    void paintWires() {
        std::vector<const Wire*> visible;
        for (std::size_t id = 0; id < picture_.wireBounds.size(); ++id) {
            const QRectF& bounds = picture_.wireBounds[id];
            if (bounds.height() * zoom_ >= 5 && bounds.intersects(area_)) {
                visible.push_back(&picture_.diagram.wires[id]);
            }
        }
        std::ranges::stable_sort(visible, {}, [this](const Wire* wire) {
            return isFaded(*wire) ? 0 : isMarked(*wire) ? 2 : 1;
        });
        // Hairlines are many times faster to draw.
        const bool isCrowded = zoom_ < 0.8 || (visible.size() > 100 && !area_.contains(picture_.bounds()));
        for (const Wire* wire : visible) {
            paintWire(*wire, isCrowded ? 0 : isMarked(*wire) ? 1.8 : 1.25);
        }
    }

    void paintLabels() {
        painter_.setFont(lineFont_);
        for (const WireLabel& label : picture_.labels) {
            const Wire& wire = picture_.diagram.wires[label.wire];
            if (label.rect.intersects(area_) && !isFaded(wire)) {
                BoxId frame = boxes_[wire.from].parent;
                while (frame > 0 && !picture_.rectOf(frame).contains(label.rect.center())) {
                    frame = boxes_[frame].parent;
                }
                outline(label.rect, 4, Qt::NoPen, groundOf(frame));
                write(label.rect, label.text, isMarked(wire) ? look_.accent : look_.muted, Qt::AlignHCenter);
            }
        }
    }

    static QFont enlarged(QFont font) {
        font.setPixelSize(19);
        return font;
    }

    QPainter& painter_;
    const GraphPicture& picture_;
    const std::vector<Box>& boxes_;
    const GraphLook& look_;
    QRectF area_;
    double zoom_;
    BoxId marked_;
    QFont titleFont_ = Card::titleFont();
    QFont lineFont_ = Card::lineFont();
    QFont patchFont_ = enlarged(titleFont_);
};

QRectF pageOf(const GraphPicture& picture) {
    return picture.bounds().adjusted(-16, -16, 16, 16);
}

void paintPage(QPaintDevice& device, const GraphPicture& picture, const GraphLook& look, double zoom) {
    const QRectF page = pageOf(picture);
    QPainter painter(&device);
    painter.scale(zoom, zoom);
    painter.translate(-page.topLeft());
    painter.fillRect(page, look.canvas);
    paintGraph(painter, picture, look, page, zoom);
}

}  // namespace

void paintGraph(QPainter& painter, const GraphPicture& picture, const GraphLook& look, const QRectF& area,
                double zoom) {
    GraphPainter(painter, picture, look, area, zoom).paint();
}

QImage thumbnailOf(const GraphPicture& picture, const GraphLook& look, QSize size) {
    QImage image(size, QImage::Format_RGB32);
    image.fill(look.surface);
    QPainter painter(&image);
    const QTransform toPixels =
        QTransform::fromScale(size.width() / picture.bounds().width(), size.height() / picture.bounds().height());
    PixelFilter filter;
    for (BoxId box = 1; box < std::ssize(picture.diagram.boxes); ++box) {
        const Box& placed = picture.diagram.boxes[box];
        const QRectF rect = toPixels.mapRect(picture.rectOf(box));
        if (!placed.isOpen && filter.isNew(rect)) {
            painter.fillRect(QRect(rect.topLeft().toPoint(), rect.size().toSize().expandedTo({1, 1})),
                             mix(look.ofBox(picture, box), look.surface, look.isFaded(placed.part) ? 0.15 : 0.8));
        }
    }
    return image;
}

std::string svgOf(const GraphPicture& picture, const GraphLook& look) {
    const QSize size = pageOf(picture).size().toSize();
    QBuffer file;
    QSvgGenerator svg;
    svg.setOutputDevice(&file);
    svg.setTitle("Graph");
    svg.setDescription({});
    svg.setResolution(96);
    svg.setSize(size);
    svg.setViewBox(QRect({}, size));
    paintPage(svg, picture, look, 1);
    return file.data().toStdString();
}

std::string pngOf(const GraphPicture& picture, const GraphLook& look) {
    constexpr double longestSide = 32000;
    constexpr double mostPixels = 64e6;
    const QSizeF page = pageOf(picture).size();
    const double zoom = std::min({2.0, longestSide / std::max(page.width(), page.height()),
                                  std::sqrt(mostPixels / page.width() / page.height())});
    QImage image((page * zoom).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
    image.fill(look.canvas);
    paintPage(image, picture, look, zoom);
    QBuffer file;
    require(image.save(&file, "png"), "the picture could not be encoded");
    return file.data().toStdString();
}

}  // namespace tensorscope::ui
