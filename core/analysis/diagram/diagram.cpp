#include "core/analysis/diagram/diagram.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <tuple>
#include <unordered_map>

namespace tensorscope {
namespace {

constexpr double framePadding = 16;
constexpr int noPort = -1;

/// What is laid out inside one frame: its members, and a port on its border for each box whose wires cross that.
struct Interior {
    /// One end of an edge: a node, and if that is a frame, the port of its own at which the edge goes on.
    struct End {
        int node;
        int innerPort;
    };

    int portFor(BoxId source, LayoutNode::Pin pin) {
        const auto [port, isNew] = ports.try_emplace(source, static_cast<int>(nodes.size()));
        if (isNew) {
            nodes.push_back({{}, pin});
        }
        return port->second;
    }

    int edgeFor(BoxId source, End from, End to, bool closesLoop) {
        const auto [edge, isNew] = edgeIds.try_emplace({source, from.node, to.node}, static_cast<int>(edges.size()));
        if (isNew) {
            edges.push_back({.from = from.node, .to = to.node, .closesLoop = closesLoop});
            innerPorts.emplace_back(from.innerPort, to.innerPort);
        }
        return edge->second;
    }

    /// The first of the nodes.
    std::vector<BoxId> members;
    std::vector<LayoutNode> nodes;
    std::vector<LayoutEdge> edges;
    std::vector<std::pair<int, int>> innerPorts;
    std::map<BoxId, int> ports;
    std::map<std::tuple<BoxId, int, int>, int> edgeIds;
    Layout layout;
    /// Of the layout, from the frame's corner.
    Point inset;
};

/// The stretch of a wire that lies in one frame.
struct Leg {
    BoxId frame;
    int edge;
};

class Arrangement {
public:
    Arrangement(const Hierarchy& hierarchy, const std::vector<bool>& isOpen, Callback<Extent(const Box&)> measure) {
        addBoxes(hierarchy, isOpen, measure);
        addWires(hierarchy);
    }

    Diagram finish(Progress& progress) {
        std::vector<std::vector<Leg>> legs;
        for (const Wire& wire : diagram_.wires) {
            legs.push_back(legsOf(wire));
        }
        for (auto frame = interiors_.rbegin(); frame != interiors_.rend(); ++frame) {
            progress.check();
            layOutFrame(diagram_.boxes[frame->first], frame->second);
        }
        for (BoxId id = 1; id < std::ssize(diagram_.boxes); ++id) {
            Box& box = diagram_.boxes[id];
            box.corner = absolute(box.parent, interiors_[box.parent].layout.corners[nodeOfBox_[id]]);
        }
        for (std::size_t wire = 0; wire < legs.size(); ++wire) {
            diagram_.wires[wire].route = join(legs[wire]);
        }
        return std::move(diagram_);
    }

private:
    void addBoxes(const Hierarchy& hierarchy, const std::vector<bool>& isOpen, Callback<Extent(const Box&)> measure) {
        std::vector<BoxId>& boxOfPart = diagram_.boxOfPart;
        for (PartId id = 0; id < std::ssize(hierarchy.parts); id = static_cast<PartId>(boxOfPart.size())) {
            const Part& part = hierarchy.parts[id];
            const auto boxId = static_cast<BoxId>(diagram_.boxes.size());
            Box box{id, id == 0 ? -1 : boxOfPart[part.parent], part.isGroup() && isOpen[id]};
            box.size = measure(box);
            boxOfPart.resize(box.isOpen ? id + 1 : part.end, boxId);
            diagram_.boxes.push_back(box);
            nodeOfBox_.push_back(id == 0 ? 0 : static_cast<int>(interiors_[box.parent].members.size()));
            if (id > 0) {
                interiors_[box.parent].members.push_back(boxId);
                interiors_[box.parent].nodes.emplace_back();
            }
        }
    }

    void addWires(const Hierarchy& hierarchy) {
        std::unordered_map<std::int64_t, std::size_t> known;
        for (const Link& link : hierarchy.links) {
            const Wire wire{diagram_.boxOfPart[link.from], diagram_.boxOfPart[link.to], link.tensor, link.isControl,
                            link.closesLoop};
            if (wire.from == wire.to) {
                continue;
            }
            const auto [entry, isNew] = known.try_emplace(std::int64_t{wire.from} << 32 | wire.to, known.size());
            if (isNew) {
                diagram_.wires.push_back(wire);
            } else if (Wire& old = diagram_.wires[entry->second]; old.isControl && !wire.isControl) {
                old = wire;
            } else {
                old.isBundle |= !wire.isControl && wire.tensor != old.tensor;
            }
        }
    }

    /// Out of the frames around its source, across the one that holds both ends, and into those around its target.
    std::vector<Leg> legsOf(const Wire& wire) {
        struct Climber {
            BoxId box;
            int port = noPort;
            std::vector<Leg> legs = {};
        };
        Climber out{wire.from};
        Climber in{wire.to};
        const auto frameOf = [&](const Climber& climber) { return diagram_.boxes[climber.box].parent; };
        const auto endOf = [&](const Climber& climber) { return Interior::End{nodeOfBox_[climber.box], climber.port}; };
        while (frameOf(out) != frameOf(in)) {
            // Of two frames, the later cannot hold the earlier.
            const bool leaves = frameOf(out) > frameOf(in);
            Climber& climber = leaves ? out : in;
            const BoxId frame = frameOf(climber);
            Interior& interior = interiors_[frame];
            const Interior::End port{
                interior.portFor(wire.from, leaves ? LayoutNode::Pin::Bottom : LayoutNode::Pin::Top), noPort};
            climber.legs.push_back(
                {frame, interior.edgeFor(wire.from, leaves ? endOf(out) : port, leaves ? port : endOf(in), false)});
            climber.box = frame;
            climber.port = port.node;
        }
        const BoxId shared = frameOf(out);
        out.legs.push_back({shared, interiors_[shared].edgeFor(wire.from, endOf(out), endOf(in), wire.closesLoop)});
        out.legs.insert(out.legs.end(), in.legs.rbegin(), in.legs.rend());
        return std::move(out.legs);
    }

    /// From the middle of a member that has been laid out.
    std::optional<double> offsetOf(const Interior& around, int node, int innerPort) {
        if (innerPort == noPort) {
            return std::nullopt;
        }
        const Layout& inner = interiors_[around.members[node]].layout;
        return inner.corners[innerPort].x - inner.size.width / 2;
    }

    void layOutFrame(Box& frame, Interior& interior) {
        for (std::size_t node = 0; node < interior.members.size(); ++node) {
            interior.nodes[node].size = diagram_.boxes[interior.members[node]].size;
        }
        for (std::size_t i = 0; i < interior.edges.size(); ++i) {
            LayoutEdge& edge = interior.edges[i];
            edge.fromOffset = offsetOf(interior, edge.from, interior.innerPorts[i].first);
            edge.toOffset = offsetOf(interior, edge.to, interior.innerPorts[i].second);
        }
        interior.layout = layOut(interior.nodes, interior.edges);
        const Extent heading = frame.size;
        const Extent content = interior.layout.size;
        frame.size = {std::max(heading.width, content.width + 2 * framePadding), heading.height + content.height};
        interior.inset = {(frame.size.width - content.width) / 2, heading.height};
    }

    Point absolute(BoxId frame, Point point) {
        const Point corner = diagram_.boxes[frame].corner;
        const Point inset = interiors_[frame].inset;
        return {corner.x + inset.x + point.x, corner.y + inset.y + point.y};
    }

    Route join(const std::vector<Leg>& legs) {
        const auto routeOf = [&](const Leg& leg) -> const Route& {
            return interiors_[leg.frame].layout.routes[leg.edge];
        };
        const Leg outermost = std::ranges::min(legs, {}, &Leg::frame);
        Route route{{}, absolute(outermost.frame, routeOf(outermost).labelSpot)};
        for (const Leg& leg : legs) {
            for (const Point point : routeOf(leg).points) {
                extend(route.points, absolute(leg.frame, point));
            }
        }
        return route;
    }

    Diagram diagram_;
    /// For each box, its node in its parent's Interior.
    std::vector<int> nodeOfBox_;
    std::map<BoxId, Interior> interiors_;
};

}  // namespace

Diagram arrange(const Hierarchy& hierarchy, const std::vector<bool>& isOpen, Callback<Extent(const Box&)> measure,
                Progress& progress) {
    return Arrangement(hierarchy, isOpen, measure).finish(progress);
}

}  // namespace tensorscope
