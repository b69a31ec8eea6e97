#include "ui/models/graph_picture.h"

#include "ui/models/graph_cards.h"

#include <QGuiApplication>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace tensorscope::ui {
namespace {

/// Without hinting, text keeps its width at every zoom.
QFont cardFont(int pixels, QFont::Weight weight) {
    QFont font = QGuiApplication::font();
    font.setPixelSize(pixels);
    font.setWeight(weight);
    font.setKerning(false);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

QRectF boundsOf(const Route& route) {
    const auto [left, right] = std::ranges::minmax(route.points, {}, &Point::x);
    const auto [top, bottom] = std::ranges::minmax(route.points, {}, &Point::y);
    return QRectF(QPointF(left.x, top.y), QPointF(right.x, bottom.y)).adjusted(-5, -turnDepth, 5, turnDepth);
}

/// A label for each tensor, on the straightest of its wires, but for those that would cover another.
std::vector<WireLabel> labelsOf(const GraphPicture& picture, const CardWriter& writer) {
    const std::vector<Wire>& wires = picture.diagram.wires;
    std::map<Output, int> chosen;
    for (int id = 0; id < std::ssize(wires); ++id) {
        if (!wires[id].isControl && !wires[id].isBundle) {
            int& best = chosen.try_emplace(wires[id].tensor, id).first->second;
            best = picture.wireBounds[id].width() < picture.wireBounds[best].width() ? id : best;
        }
    }
    std::vector<WireLabel> labels;
    // For each height, the right ends of its labels by their left ends.
    std::map<double, std::map<double, double>> rows;
    for (const auto& [tensor, id] : chosen) {
        const QString text = writer.labelOf(tensor);
        const Point spot = wires[id].route.labelSpot;
        QRectF rect({}, writer.sizeOf(text));
        rect.moveCenter({spot.x, spot.y - 2});
        std::map<double, double>& row = rows[std::round(spot.y)];
        const auto next = row.lower_bound(rect.right());
        if (!text.isEmpty() && (next == row.begin() || std::prev(next)->second < rect.left())) {
            row.emplace(rect.left(), rect.right());
            labels.push_back({id, rect, text});
        }
    }
    return labels;
}

/// The box of the least cost, which is infinite for those that do not count; 0 if none does.
BoxId cheapest(const GraphPicture& picture, Callback<double(BoxId)> costOf) {
    std::pair best{std::numeric_limits<double>::infinity(), 0};
    for (BoxId id = 1; id < std::ssize(picture.diagram.boxes); ++id) {
        if (!picture.diagram.boxes[id].isOpen) {
            best = std::min(best, {costOf(id), id});
        }
    }
    return best.second;
}

}  // namespace

QFont Card::titleFont(int pixels) {
    return cardFont(pixels, QFont::DemiBold);
}

QFont Card::lineFont() {
    return cardFont(11, QFont::Normal);
}

QRectF Card::lineRect(const QRectF& card, std::size_t line) {
    return {card.left() + margin, card.top() + headingHeight + 3 + static_cast<double>(line) * lineHeight,
            card.width() - 2 * margin, lineHeight};
}

GraphPicture::GraphPicture(std::shared_ptr<const GraphParts> graphParts, std::vector<bool> openParts,
                           Progress& progress)
    : parts(std::move(graphParts)), isOpen(std::move(openParts)) {
    const CardWriter writer(*parts);
    const auto measure = [&](const Box& box) {
        progress.check();
        const Extent size = writer.sizeOf(cards.emplace_back(writer.cardOf(box)), box);
        if (!box.isOpen && !cards.back().isEnd) {
            families.insert((*parts)[box.part].family);
        }
        return box.part == 0 ? Extent{} : size;
    };
    diagram = arrange(parts->hierarchy, isOpen, measure, progress);
    for (const Wire& wire : diagram.wires) {
        wireBounds.push_back(boundsOf(wire.route));
    }
    labels = labelsOf(*this, writer);
}

QRectF GraphPicture::rectOf(BoxId box) const {
    const Box& placed = diagram.boxes[box];
    return {placed.corner.x, placed.corner.y, placed.size.width, placed.size.height};
}

QRectF GraphPicture::headingOf(BoxId box, const QRectF& view) const {
    constexpr double roomForWords = 480;
    QRectF heading = rectOf(box);
    if (diagram.boxes[box].isOpen && heading.width() > roomForWords) {
        heading.setLeft(std::clamp(view.left(), heading.left(), heading.right() - roomForWords));
        heading.setRight(std::min(heading.right(), std::max(view.right(), heading.left() + roomForWords)));
    }
    heading.setHeight(Card::headingHeight);
    return heading.adjusted(Card::margin, 0, -Card::margin, 0);
}

BoxId GraphPicture::boxAt(QPointF point) const {
    auto box = static_cast<BoxId>(diagram.boxes.size()) - 1;
    while (box > 0 && !rectOf(box).contains(point)) {
        --box;
    }
    return box;
}

BoxId GraphPicture::nearestTo(QPointF point) const {
    return cheapest(*this, [&](BoxId box) { return (rectOf(box).center() - point).manhattanLength(); });
}

const Wire* GraphPicture::wireAt(QPointF point, double reach) const {
    for (const WireLabel& label : labels) {
        if (label.rect.contains(point)) {
            return &diagram.wires[label.wire];
        }
    }
    const QRectF spot(point - QPointF(reach, reach), point + QPointF(reach, reach));
    QPainterPathStroker stroker;
    stroker.setWidth(2 * reach);
    for (std::size_t id = 0; id < wireBounds.size(); ++id) {
        if (wireBounds[id].intersects(spot) &&
            stroker.createStroke(curveOf(diagram.wires[id].route, spot, 0)).contains(point)) {
            return &diagram.wires[id];
        }
    }
    return nullptr;
}

BoxId GraphPicture::start() const {
    return parts->mainInput != noPart ? diagram.boxOfPart[parts->mainInput]
                                      : cheapest(*this, [this](BoxId box) { return rectOf(box).top(); });
}

BoxId GraphPicture::neighbourOf(BoxId box, Qt::Edge side) const {
    constexpr double never = std::numeric_limits<double>::infinity();
    const QRectF here = rectOf(box);
    // A frame stands for all that it holds.
    const auto isInside = [&, end = partAt(box).end](BoxId other) {
        return other >= box && diagram.boxes[other].part < end;
    };
    if (side == Qt::LeftEdge || side == Qt::RightEdge) {
        return cheapest(*this, [&](BoxId other) {
            const QPointF way = rectOf(other).center() - here.center();
            const bool isBeside = (side == Qt::LeftEdge ? -way.x() : way.x()) > here.width() / 2;
            return isBeside ? std::abs(way.x()) + 4 * std::abs(way.y()) : never;
        });
    }
    std::pair best{never, 0};
    for (const Wire& wire : diagram.wires) {
        const auto [own, other] = side == Qt::TopEdge ? std::pair(wire.to, wire.from) : std::pair(wire.from, wire.to);
        if (isInside(own) && !isInside(other)) {
            best = std::min(best, {(rectOf(other).center() - here.center()).manhattanLength(), other});
        }
    }
    return best.second;
}

QPainterPath curveOf(const Route& route, const QRectF& area, double shortfall) {
    const std::vector<Point>& points = route.points;
    const QRectF near = area.adjusted(-turnDepth, -turnDepth, turnDepth, turnDepth);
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
        if (i + 1 == points.size() && !turns) {
            to.ry() -= shortfall;
        }
        if (path.isEmpty() || path.currentPosition() != from) {
            path.moveTo(from);
        }
        isStraight ? path.lineTo(to)
                   : path.cubicTo(from + QPointF(0, reach), to + QPointF(0, turns ? reach : -reach), to);
    }
    return path;
}

}  // namespace tensorscope::ui
