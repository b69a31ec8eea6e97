#pragma once

#include "core/analysis/diagram/layered_layout.h"

// The stages of layOut().
namespace tensorscope {

struct Ranking {
    /// For each node. The first and the last layer are kept for pinned nodes.
    std::vector<int> layers;
    int layerCount = 0;
    /// For each edge, the length of the longest path through it.
    std::vector<int> priorities;
};

Ranking rankNodes(std::span<const LayoutNode> nodes, std::span<const LayoutEdge> edges);

/// A graph whose edges have been cut into segments, each from one layer to the next.
struct LayeredGraph {
    struct Vertex {
        int layer = 0;
        Extent size = {};
        /// Within its layer.
        int position = 0;
        /// Of its middle.
        double x = 0;
        /// Its segments.
        std::vector<int> above = {};
        std::vector<int> below = {};

        /// Only a place where an edge crosses the layer.
        bool isBend() const { return size.width == 0; }
    };

    struct Segment {
        int top = 0;
        int bottom = 0;
        std::optional<double> topOffset;
        std::optional<double> bottomOffset;
        /// The highest is the first to be made straight.
        int priority = 0;
    };

    std::vector<Vertex> vertices;
    std::vector<Segment> segments;
    /// The vertices of each, from left to right.
    std::vector<std::vector<int>> layers;
};

/// Fills the layers, in an order in which few segments cross.
void orderLayers(LayeredGraph& graph);
/// Gives each vertex its x.
void placeVertices(LayeredGraph& graph);

}  // namespace tensorscope
