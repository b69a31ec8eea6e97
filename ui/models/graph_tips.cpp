#include "ui/models/graph_tips.h"

#include "ui/style/wording.h"

#include <algorithm>

namespace tensorscope::ui {
namespace {

QString nameOfBox(const GraphPicture& picture, BoxId box) {
    return picture.partAt(box).kind == Part::Kind::Section ? picture.cards[box].title
                                                           : picture.parts->nameOf(picture.diagram.boxes[box].part);
}

}  // namespace

QString describeBox(const GraphPicture& picture, BoxId box) {
    const GraphParts& parts = *picture.parts;
    const PartId id = picture.diagram.boxes[box].part;
    const ShownGraph& graph = *parts.scene.shown;
    QStringList lines{nameOfBox(picture, box)};
    if (parts[id].isGroup()) {
        lines << countText(parts[id].ops, "op");
    } else {
        const Node& node = (*graph.graph)[parts[id].node];
        lines << shown(node.opName) +
                     (node.op == nullptr || node.op->summary.empty() ? "" : ": " + shown(node.op->summary));
    }
    if (parts.parameters[id] > 0) {
        lines << countText(static_cast<Index>(parts.parameters[id]), "parameter");
    }
    if (parts.flops[id] > 0) {
        lines << roughCountText(parts.flops[id]) + " FLOPs";
    }
    if (picture.cards[box].hasProblem) {
        lines << sentence((*graph.facts)[parts[id].node].problem);
    }
    return lines.join('\n');
}

QString describeWire(const GraphPicture& picture, const Wire& wire) {
    constexpr Index mostUsers = 6;
    if (wire.isControl || wire.isBundle) {
        return nameOfBox(picture, wire.to) + (wire.isControl ? " waits for " : " takes several tensors from ") +
               nameOfBox(picture, wire.from);
    }
    const ShownGraph& graph = *picture.parts->scene.shown;
    const Fact fact = graph.factOf(wire.tensor);
    QStringList lines{shown(fact.dtype, fact.shape), "from " + shown(graph.tensorName(wire.tensor))};
    Index users = 0;
    for (const NodeId user : graph.consumers[wire.tensor.node]) {
        if (std::ranges::count(graph.inputs[user], wire.tensor) > 0 && ++users <= mostUsers) {
            lines << "to " + shown(graph.nodeName(user));
        }
    }
    if (users > mostUsers) {
        lines << "and " + countText(users - mostUsers) + " more";
    }
    return lines.join('\n');
}

}  // namespace tensorscope::ui
