#include "core/analysis/diagram/layered_layout.h"

#include "core/analysis/diagram/layered_graph.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

namespace tensorscope {
namespace {

using Vertex = LayeredGraph::Vertex;
using Segment = LayeredGraph::Segment;

bool isVertical(double fromX, double toX) {
    return std::abs(fromX - toX) < 0.01;
}

/// Cuts edges into segments, and once the vertices are placed, joins them into routes.
class Router {
public:
    Router(std::span<const LayoutNode> nodes, std::span<const LayoutEdge> edges) : nodes_(nodes), edges_(edges) {
        const Ranking ranking = rankNodes(nodes, edges);
        graph_.layers.resize(ranking.layerCount);
        for (std::size_t node = 0; node < nodes.size(); ++node) {
            graph_.vertices.push_back({ranking.layers[node], nodes[node].size});
        }
        for (const LayoutEdge& edge : edges) {
            if (layerOf(edge.to) > layerOf(edge.from) + 1) {
                ++forks_[{edge.from, edge.fromOffset}].longEdges;
                ++joins_[{edge.to, edge.toOffset}].longEdges;
            }
        }
        for (std::size_t i = 0; i < edges.size(); ++i) {
            paths_.push_back(pointsUp(edges[i]) ? cutUpward(edges[i]) : cutDownward(edges[i], ranking.priorities[i]));
        }
    }

    Layout layOut() {
        orderLayers(graph_);
        placeVertices(graph_);
        Layout layout;
        layout.size.width = alignLeft();
        for (const Vertex& vertex : graph_.vertices) {
            spreadEnds(vertex, vertex.above, &Segment::bottomOffset, &Segment::top);
            spreadEnds(vertex, vertex.below, &Segment::topOffset, &Segment::bottom);
        }
        stackLayers();
        layout.size.height = bands_.back().bottom;
        for (std::size_t node = 0; node < nodes_.size(); ++node) {
            const Vertex& vertex = graph_.vertices[node];
            layout.corners.push_back({vertex.x - vertex.size.width / 2, bands_[vertex.layer].top});
        }
        for (std::size_t i = 0; i < edges_.size(); ++i) {
            layout.routes.push_back(pointsUp(edges_[i]) ? routeUpward(paths_[i]) : routeDownward(paths_[i]));
        }
        return layout;
    }

private:
    /// A vertex, and where on it an edge ends.
    using End = std::pair<int, std::optional<double>>;

    /// The segments that the long edges at one End share, from that End outwards.
    struct Trunk {
        int longEdges = 0;
        std::vector<int> segments;
    };

    struct Band {
        double top;
        double bottom;
    };

    int layerOf(int vertex) const { return graph_.vertices[vertex].layer; }
    bool pointsUp(const LayoutEdge& edge) const { return layerOf(edge.to) <= layerOf(edge.from); }

    End addBend(int layer) {
        graph_.vertices.push_back({layer});
        return {static_cast<int>(graph_.vertices.size()) - 1, std::nullopt};
    }

    int addSegment(const End& top, const End& bottom, int priority) {
        const int index = static_cast<int>(graph_.segments.size());
        graph_.segments.push_back({top.first, bottom.first, top.second, bottom.second, priority});
        graph_.vertices[top.first].below.push_back(index);
        graph_.vertices[bottom.first].above.push_back(index);
        return index;
    }

    /// The segments from top to bottom. All but one belong to the trunk at the busier end.
    std::vector<int> cutDownward(const LayoutEdge& edge, int priority) {
        const End from{edge.from, edge.fromOffset};
        const End to{edge.to, edge.toOffset};
        const int bends = layerOf(edge.to) - layerOf(edge.from) - 1;
        if (bends == 0) {
            return {addSegment(from, to, priority)};
        }
        const bool forks = forks_[from].longEdges >= joins_[to].longEdges;
        std::vector<int>& trunk = (forks ? forks_[from] : joins_[to]).segments;
        const auto link = [&](const End& inner, const End& outer) {
            return forks ? addSegment(inner, outer, priority) : addSegment(outer, inner, priority);
        };
        std::vector<int> path;
        End tip = forks ? from : to;
        for (int i = 0; i < bends; ++i) {
            if (i == std::ssize(trunk)) {
                trunk.push_back(link(tip, addBend(layerOf(tip.first) + (forks ? 1 : -1))));
            }
            path.push_back(trunk[i]);
            tip = {forks ? graph_.segments[trunk[i]].bottom : graph_.segments[trunk[i]].top, std::nullopt};
        }
        path.push_back(link(tip, forks ? to : from));
        if (!forks) {
            std::ranges::reverse(path);
        }
        return path;
    }

    /// A lane that passes both nodes, between the two segments that tie its ends to them, from top to bottom.
    std::vector<int> cutUpward(const LayoutEdge& edge) {
        End tip = addBend(layerOf(edge.to) - 1);
        std::vector<int> path{addSegment(tip, {edge.to, edge.toOffset}, 0)};
        while (layerOf(tip.first) <= layerOf(edge.from)) {
            const End next = addBend(layerOf(tip.first) + 1);
            path.push_back(addSegment(std::exchange(tip, next), next, 1));
        }
        path.push_back(addSegment({edge.from, edge.fromOffset}, tip, 0));
        return path;
    }

    /// Gives the width.
    double alignLeft() {
        double left = graph_.vertices.empty() ? 0 : std::numeric_limits<double>::infinity();
        for (const Vertex& vertex : graph_.vertices) {
            left = std::min(left, vertex.x - vertex.size.width / 2);
        }
        double width = 0;
        for (Vertex& vertex : graph_.vertices) {
            vertex.x -= left;
            width = std::max(width, vertex.x + vertex.size.width / 2);
        }
        return width;
    }

    /// Where several segments meet one side of a node, each gets its own place, towards where it comes from.
    void spreadEnds(const Vertex& vertex, const std::vector<int>& segments, std::optional<double> Segment::* offset,
                    int Segment::* otherEnd) {
        if (segments.size() < 2 || vertex.isBend()) {
            return;
        }
        const auto otherOffset = otherEnd == &Segment::top ? &Segment::topOffset : &Segment::bottomOffset;
        for (const int side : {-1, 1}) {
            std::vector<std::pair<double, int>> outwards;
            for (const int index : segments) {
                const Segment& segment = graph_.segments[index];
                const double x = graph_.vertices[segment.*otherEnd].x + (segment.*otherOffset).value_or(0);
                if (!(segment.*offset) && side * (x - vertex.x) > 1) {
                    outwards.emplace_back(side * (x - vertex.x), index);
                }
            }
            std::ranges::sort(outwards);
            const double step = vertex.size.width / 2 / (static_cast<double>(outwards.size()) + 0.5);
            double reach = 0;
            for (const auto& [distance, index] : outwards) {
                reach += step;
                graph_.segments[index].*offset = side * std::min(reach, distance);
            }
        }
    }

    double topX(const Segment& segment) const { return graph_.vertices[segment.top].x + segment.topOffset.value_or(0); }
    double bottomX(const Segment& segment) const {
        return graph_.vertices[segment.bottom].x + segment.bottomOffset.value_or(0);
    }

    /// The further the segments between two layers go sideways, the more room they get.
    void stackLayers() {
        double y = 0;
        for (const std::vector<int>& layer : graph_.layers) {
            double height = 0;
            double sideways = 0;
            for (const int id : layer) {
                height = std::max(height, graph_.vertices[id].size.height);
                for (const int index : graph_.vertices[id].below) {
                    const Segment& segment = graph_.segments[index];
                    sideways = std::max(sideways, std::abs(topX(segment) - bottomX(segment)));
                }
            }
            const bool isAtBorder = bands_.empty() || bands_.size() + 2 == graph_.layers.size();
            bands_.push_back({y, y + height});
            y += height + (isAtBorder ? 14 : 36) + std::round(std::min(1.6 * std::sqrt(sideways), 110.0));
        }
    }

    Point startOf(const Segment& segment) const {
        const Vertex& vertex = graph_.vertices[segment.top];
        return {topX(segment), bands_[vertex.layer].top + vertex.size.height};
    }

    /// Where a segment enters and leaves the gap between its layers.
    Point gapTop(const Segment& segment) const { return {topX(segment), bands_[layerOf(segment.top)].bottom}; }
    Point gapBottom(const Segment& segment) const { return {bottomX(segment), bands_[layerOf(segment.bottom)].top}; }

    static Point between(Point a, Point b) { return {(a.x + b.x) / 2, (a.y + b.y) / 2}; }

    Route routeDownward(const std::vector<int>& path) const {
        const Segment& first = graph_.segments[path.front()];
        Route route{{startOf(first)}, between(gapTop(first), gapBottom(first))};
        for (const int index : path) {
            extend(route.points, gapTop(graph_.segments[index]));
            extend(route.points, gapBottom(graph_.segments[index]));
        }
        return route;
    }

    Route routeUpward(const std::vector<int>& path) const {
        const Segment& out = graph_.segments[path.back()];
        const Point turn = gapTop(graph_.segments[path[path.size() - 2]]);
        Route route{{startOf(out)}, between(gapTop(out), {turn.x, turn.y + 2 * turnDepth})};
        extend(route.points, gapTop(out));
        route.points.push_back(turn);
        for (std::size_t i = path.size() - 3; i > 0; --i) {
            extend(route.points, gapBottom(graph_.segments[path[i]]));
            if (i > 1) {
                extend(route.points, gapTop(graph_.segments[path[i]]));
            }
        }
        route.points.push_back(gapBottom(graph_.segments[path.front()]));
        return route;
    }

    std::span<const LayoutNode> nodes_;
    std::span<const LayoutEdge> edges_;
    LayeredGraph graph_;
    std::map<End, Trunk> forks_;
    std::map<End, Trunk> joins_;
    /// For each edge, its segments.
    std::vector<std::vector<int>> paths_;
    std::vector<Band> bands_;
};

}  // namespace

Layout layOut(std::span<const LayoutNode> nodes, std::span<const LayoutEdge> edges) {
    return Router(nodes, edges).layOut();
}

void extend(std::vector<Point>& points, Point next) {
    const std::size_t count = points.size();
    const bool goesStraight = count > 0 && isVertical(points.back().x, next.x);
    const bool isRepeat = goesStraight && std::abs(points.back().y - next.y) < 0.01;
    if (isRepeat || (goesStraight && count > 1 && isVertical(points[count - 2].x, next.x))) {
        points.back().y = next.y;
    } else {
        points.push_back(next);
    }
}

}  // namespace tensorscope
