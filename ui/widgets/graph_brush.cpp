#include "ui/widgets/graph_brush.h"

#include <cmath>

namespace tensorscope::ui {
namespace {

QColor inkOn(const QColor& ground) {
    return qGray(ground.rgb()) > 160 ? QColor(0x1c, 0x23, 0x30) : QColor(Qt::white);
}

void paintArrow(QPainter& painter, QPointF centre, bool isOpen, const QColor& color) {
    const auto turned = [&](double x, double y) { return centre + (isOpen ? QPointF(y, x) : QPointF(x, y)); };
    const QPointF corners[] = {turned(-1.7, -3.4), turned(1.7, 0), turned(-1.7, 3.4)};
    painter.setPen(QPen(color, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(corners, 3);
}

/// A tag on the card's corner, which needs no room in the layout.
void paintValue(const GraphBrush& brush, BoxId box, const QPen& border) {
    const GraphLook& look = brush.look;
    const PartId part = brush.picture.diagram.boxes[box].part;
    const double value = look.shading.values[part];
    constexpr double negligible = 0.06;
    if (std::isnan(value) || value == 0 || (value > 0 && look.shading.heatOf(part) < negligible)) {
        return;
    }
    const QString text = look.shading.text(value);
    QRectF tag(0, 0, QFontMetricsF(brush.lineFont).horizontalAdvance(text) + 10, 16);
    const QRectF card = brush.picture.rectOf(box);
    tag.moveBottomLeft({std::max(card.right() + 14 - tag.width(), card.center().x() + 10), card.top() + 5});
    brush.outline(tag, 8, border, brush.faded(look.surface, box));
    brush.write(tag, text, brush.faded(look.text, box), Qt::AlignHCenter);
}

void paintLine(const GraphBrush& brush, BoxId box, std::size_t index) {
    using Kind = Card::Line::Kind;
    const GraphLook& look = brush.look;
    const Card::Line& line = brush.picture.cards[box].lines[index];
    const QRectF rect = Card::lineRect(brush.picture.rectOf(box), index);
    const QColor value = line.kind == Kind::Function ? look.accent : line.kind == Kind::Counts ? look.muted : look.text;
    brush.write(rect, line.label, brush.faded(line.kind == Kind::Name ? look.text : look.muted, box), Qt::AlignLeft);
    brush.write(rect, line.value, brush.faded(value, box), Qt::AlignRight);
}

}  // namespace

QColor GraphBrush::faded(const QColor& color, BoxId box) const {
    return look.isFaded(picture.diagram.boxes[box].part) ? mix(color, look.canvas, 0.2) : color;
}

QColor GraphBrush::groundOf(BoxId frame) const {
    int depth = 0;
    for (; frame > 0; frame = picture.diagram.boxes[frame].parent) {
        ++depth;
    }
    // Nested frames take turns, so that each stands out from the one around it.
    return mix(look.muted, look.canvas, depth == 0 ? 0 : depth % 2 == 1 ? 0.06 : 0.015);
}

void GraphBrush::outline(const QRectF& rect, double radius, const QPen& pen, const QBrush& fill) const {
    painter.setPen(pen);
    painter.setBrush(fill);
    // A frame may be millions of pixels tall.
    painter.drawRoundedRect(rect & area.adjusted(-50, -50, 50, 50), radius, radius);
}

void GraphBrush::write(const QRectF& rect, const QString& text, const QColor& color, Qt::Alignment alignment) const {
    if (!text.isEmpty()) {
        painter.setPen(color);
        painter.drawText(rect, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextDontClip, text);
    }
}

void GraphBrush::paintFrame(BoxId box) const {
    outline(picture.rectOf(box), 10, QPen(faded(mix(look.muted, look.canvas, 0.32), box), 0), groundOf(box));
}

void GraphBrush::paintTitle(BoxId box, const QColor& color) const {
    const QRectF heading = picture.headingOf(box, area);
    const bool isGroup = picture.partAt(box).isGroup();
    const Card& card = picture.cards[box];
    if (isGroup) {
        paintArrow(painter, {heading.left() + 4, heading.center().y()}, picture.diagram.boxes[box].isOpen, color);
    }
    painter.setFont(titleFont);
    write(heading.adjusted(isGroup ? Card::arrowWidth : 0, 0, 0, 0), card.title, color,
          card.lines.empty() ? Qt::AlignHCenter : Qt::AlignLeft);
}

void GraphBrush::paintFrameHeading(BoxId box) const {
    const Card& card = picture.cards[box];
    const QRectF heading = picture.headingOf(box, area).adjusted(0, 4, 0, -4);
    if (!heading.intersects(area)) {
        return;
    }
    const Card::Line& line = card.lines.front();
    const QString counts = line.value.isEmpty() ? line.label : line.label + " · " + line.value;
    const double titleWidth = QFontMetricsF(titleFont).horizontalAdvance(card.title) + Card::arrowWidth + 2;
    const double countsWidth = QFontMetricsF(lineFont).horizontalAdvance(counts) + 2;
    painter.fillRect(heading.adjusted(0, 0, titleWidth - heading.width(), 0), groundOf(box));
    painter.fillRect(heading.adjusted(heading.width() - countsWidth, 0, 0, 0), groundOf(box));
    paintTitle(box, faded(mix(look.text, look.muted, 0.5), box));
    painter.setFont(lineFont);
    write(heading, counts, faded(look.muted, box), Qt::AlignRight);
}

void GraphBrush::paintPatch(BoxId box) const {
    const QColor color = look.ofBox(picture, box);
    const QRectF rect = picture.rectOf(box);
    if (zoom < 0.3) {
        return painter.fillRect(QRectF(rect.topLeft(), rect.size().expandedTo({1 / zoom, 1 / zoom})),
                                faded(color, box));
    }
    outline(rect, cardRadius, Qt::NoPen, faded(color, box));
    painter.setFont(patchFont);
    // Scopes differ at their ends.
    const Qt::TextElideMode elision = picture.partAt(box).isGroup() ? Qt::ElideLeft : Qt::ElideRight;
    const QString title = QFontMetricsF(patchFont).elidedText(picture.cards[box].title, elision, rect.width() - 6);
    write(rect, title, faded(inkOn(color), box), Qt::AlignHCenter);
}

void GraphBrush::paintCard(BoxId box) const {
    const Card& card = picture.cards[box];
    const Part& part = picture.partAt(box);
    const QRectF rect = picture.rectOf(box);
    const QColor color = look.ofBox(picture, box);
    const bool isShaded = !look.shading.values.empty();
    // The ops that do the work are the ones that catch the eye.
    const bool isSolid = isShaded || card.isEnd || (part.heavyOps > 0 && part.kind != Part::Kind::Section);
    const QColor heading = isSolid ? color : mix(color, look.surface, look.isDark ? 0.3 : 0.16);
    const QColor rim = card.hasProblem ? look.danger : mix(color, look.surface, isSolid ? 1 : 0.6);
    const QPen border(faded(rim, box), card.hasProblem ? 2 : zoom < 1 ? 0 : 1);
    const QColor surface = faded(look.surface, box);

    if (part.isGroup()) {
        const QRectF sheetBelow(rect.bottomLeft() + QPointF(4, -12), rect.bottomRight() + QPointF(-4, 3));
        outline(sheetBelow, cardRadius, QPen(mix(border.color(), surface, 0.55), zoom < 1 ? 0 : 1), surface);
    }
    outline(rect, cardRadius, Qt::NoPen, faded(heading, box));
    if (!card.lines.empty()) {
        const QRectF body = rect.adjusted(0, Card::headingHeight, 0, 0);
        outline(body, cardRadius, Qt::NoPen, surface);
        painter.fillRect(QRectF(body.topLeft(), QSizeF(body.width(), cardRadius)), surface);
    }
    outline(rect, cardRadius, border, Qt::NoBrush);
    paintTitle(box, faded(isSolid ? inkOn(color) : mix(color, look.text, 0.4), box));
    painter.setFont(lineFont);
    for (std::size_t line = 0; line < card.lines.size(); ++line) {
        paintLine(*this, box, line);
    }
    if (isShaded) {
        paintValue(*this, box, border);
    }
}

}  // namespace tensorscope::ui
