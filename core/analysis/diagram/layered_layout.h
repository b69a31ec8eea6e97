#pragma once

#include <optional>
#include <span>
#include <vector>

namespace tensorscope {

struct Point {
    double x = 0;
    double y = 0;
};

struct Extent {
    double width = 0;
    double height = 0;
};

struct LayoutNode {
    /// A pinned node is a point on the layout's border, where an edge comes in or goes out.
    enum class Pin { None, Top, Bottom };

    Extent size;
    Pin pin = Pin::None;
};

/// From the bottom of one node to the top of another.
struct LayoutEdge {
    int from = 0;
    int to = 0;
    /// From the node's middle. Without one, the layout chooses the place.
    std::optional<double> fromOffset = {};
    std::optional<double> toOffset = {};
    /// The best edge of its cycle to point upwards.
    bool closesLoop = false;
};

struct Route {
    /// The line is vertical at each of them. Two at one height are the ends of a U-turn.
    std::vector<Point> points;
    /// A point of the line that no node is near.
    Point labelSpot;
};

struct Layout {
    Extent size;
    /// Each node's top left.
    std::vector<Point> corners;
    std::vector<Route> routes;
};

/// How far a U-turn may reach beyond its ends.
inline constexpr double turnDepth = 18;

/// Puts the nodes in rows from top to bottom, with the longest path straight, and leads the edges around them.
/// Long edges that share an end run together. No edge may join a node to itself.
Layout layOut(std::span<const LayoutNode> nodes, std::span<const LayoutEdge> edges);

/// Adds a point to a Route's, in place of the last where that lies on the way.
void extend(std::vector<Point>& points, Point next);

}  // namespace tensorscope
