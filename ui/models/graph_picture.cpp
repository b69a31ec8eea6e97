#include "ui/models/graph_picture.h"

#include "core/model/likely_outputs.h"
#include "ui/models/graph_cards.h"
#include "ui/style/wording.h"

#include <QGuiApplication>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace tensorscope::ui {
namespace {

Hierarchy hierarchyOf(const ShownGraph& shown, bool withMachinery) {
    const Graph& graph = *shown.graph;
    const bool hidesSome = shown.choice.kind == GraphChoice::Kind::Raw && !withMachinery;
    const std::vector<bool> isHidden = hidesSome ? machineryOf(graph) : std::vector<bool>(graph.size());
    const bool isInOrder = shown.choice.kind == GraphChoice::Kind::Signature;
    std::vector<DrawnOp> ops;
    for (const NodeId id : isInOrder ? shown.listed : dependencyOrder(graph.nodes(), shown.listed)) {
        if (!isHidden[id]) {
            ops.push_back({id, shown.nodeName(id), shown.inputs[id]});
        }
    }
    return {graph, ops};
}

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

GraphParts::GraphParts(Scene shownScene, bool withMachinery)
    : scene(std::move(shownScene)),
      showsMachinery(withMachinery),
      hierarchy(hierarchyOf(*scene.shown, withMachinery)),
      parameters(hierarchy.parts.size()),
      flops(hierarchy.parts.size()) {
    for (auto id = static_cast<PartId>(hierarchy.parts.size()) - 1; id > 0; --id) {
        const Part& part = hierarchy.parts[id];
        if (!part.isGroup()) {
            const Cost cost = scene.shown->isFunction() ? Cost{} : scene.analysis->summary.byNode[part.node];
            parameters[id] = static_cast<double>(cost.parameters);
            flops[id] = cost.ops > 0 ? cost.flops : std::max((*scene.shown->facts)[part.node].flops, 0.0);
        }
        parameters[part.parent] += parameters[id];
        flops[part.parent] += flops[id];
    }
}

PartId GraphParts::partOf(const Item& item) const {
    const ShownGraph& graph = *scene.shown;
    NodeId node = item.kind == Item::Kind::Op && item.graph == graph.choice ? item.index : noNode;
    if (item.kind == Item::Kind::Weight && !graph.isFunction()) {
        node = scene.contents->weights[item.index].node;
    }
    if (node == noNode || node >= graph.graph->size()) {
        return noPart;
    }
    return hierarchy
        .partOfNode[graph.isListed[node] || graph.consumers[node].empty() ? node : graph.consumers[node].front()];
}

QString GraphParts::nameOf(PartId id) const {
    const Part& part = hierarchy.parts[id];
    if (!part.isGroup()) {
        return shown(scene.shown->nodeName(part.node));
    }
    const QString outer = id == 0 ? QString() : nameOf(part.parent);
    return outer + (outer.isEmpty() || part.name.empty() ? "" : "/") + shown(part.name);
}

QFont Card::titleFont() {
    return cardFont(12, QFont::DemiBold);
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

BoxId GraphPicture::start() const {
    return cheapest(*this, [this](BoxId box) {
        const int rank = std::max(parts->scene.shown->factOf({partAt(box).node, 0}).shape.rank(), 0);
        return rectOf(box).top() - (cards[box].role == Card::Role::Input ? rank + 1 : 0) * bounds().height();
    });
}

BoxId GraphPicture::neighbourOf(BoxId box, Qt::Edge side) const {
    const bool followsWires = side == Qt::TopEdge || side == Qt::BottomEdge;
    // A frame stands for all that it holds.
    const auto isInside = [&](BoxId other) { return other >= box && diagram.boxes[other].part < partAt(box).end; };
    std::vector<bool> isWired(diagram.boxes.size());
    for (const Wire& wire : diagram.wires) {
        if (isInside(side == Qt::TopEdge ? wire.to : wire.from)) {
            isWired[side == Qt::TopEdge ? wire.from : wire.to] = true;
        }
    }
    const QRectF here = rectOf(box);
    return cheapest(*this, [&](BoxId other) {
        const QRectF there = rectOf(other);
        const bool isBeside =
            side == Qt::LeftEdge ? there.center().x() < here.left() : there.center().x() > here.right();
        const QPointF way = there.center() - here.center();
        return !isInside(other) && (followsWires ? isWired[other] : isBeside)
                   ? std::abs(way.x()) + (followsWires ? 1 : 4) * std::abs(way.y())
                   : std::numeric_limits<double>::infinity();
    });
}

}  // namespace tensorscope::ui
