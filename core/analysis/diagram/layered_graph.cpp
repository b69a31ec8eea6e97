#include "core/analysis/diagram/layered_graph.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <tuple>

namespace tensorscope {
namespace {

using Vertex = LayeredGraph::Vertex;
using Segment = LayeredGraph::Segment;

void numberPositions(LayeredGraph& graph, const std::vector<int>& layer) {
    for (int position = 0; position < std::ssize(layer); ++position) {
        graph.vertices[layer[position]].position = position;
    }
}

/// Depth first, which keeps each branch together.
void fillLayers(LayeredGraph& graph) {
    std::vector<bool> seen(graph.vertices.size());
    std::vector<int> waiting;
    for (int root = 0; root < std::ssize(graph.vertices); ++root) {
        waiting.push_back(root);
        while (!waiting.empty()) {
            const int id = waiting.back();
            waiting.pop_back();
            if (seen[id]) {
                continue;
            }
            seen[id] = true;
            Vertex& vertex = graph.vertices[id];
            vertex.position = static_cast<int>(graph.layers[vertex.layer].size());
            graph.layers[vertex.layer].push_back(id);
            for (auto segment = vertex.below.rbegin(); segment != vertex.below.rend(); ++segment) {
                waiting.push_back(graph.segments[*segment].bottom);
            }
        }
    }
}

/// The position of one of a segment's ends, with a fraction for where it meets the vertex.
double endPosition(const LayeredGraph& graph, const Segment& segment, bool atTop) {
    const Vertex& vertex = graph.vertices[atTop ? segment.top : segment.bottom];
    return vertex.position + (atTop ? segment.topOffset : segment.bottomOffset).value_or(0) / (vertex.size.width + 1);
}

double meanPosition(const LayeredGraph& graph, std::span<const int> segments, bool atTop) {
    double sum = 0;
    for (const int segment : segments) {
        sum += endPosition(graph, graph.segments[segment], atTop);
    }
    return sum / static_cast<double>(segments.size());
}

/// Sorts by the neighbours on one side. A vertex without any stays where it is.
void sortLayer(LayeredGraph& graph, std::vector<int>& layer, bool byAbove) {
    std::vector<std::tuple<double, int, int>> movable;
    std::vector<int> slots;
    for (const int id : layer) {
        const Vertex& vertex = graph.vertices[id];
        if (const std::vector<int>& segments = byAbove ? vertex.above : vertex.below; !segments.empty()) {
            movable.emplace_back(meanPosition(graph, segments, byAbove), vertex.position, id);
            slots.push_back(vertex.position);
        }
    }
    std::ranges::sort(movable);
    for (std::size_t i = 0; i < slots.size(); ++i) {
        layer[slots[i]] = std::get<2>(movable[i]);
    }
    numberPositions(graph, layer);
}

std::int64_t countCrossings(const LayeredGraph& graph) {
    std::int64_t crossings = 0;
    // A Fenwick tree that counts the segments so far by where they end, from the right.
    std::vector<int> ends;
    for (std::size_t layer = 0; layer + 1 < graph.layers.size(); ++layer) {
        const int width = static_cast<int>(graph.layers[layer + 1].size());
        const auto fromRight = [&](int id) { return width - graph.vertices[graph.segments[id].bottom].position; };
        ends.assign(width + 1, 0);
        for (const int id : graph.layers[layer]) {
            for (const int segment : graph.vertices[id].below) {
                for (int i = fromRight(segment) - 1; i > 0; i -= i & -i) {
                    crossings += ends[i];
                }
            }
            for (const int segment : graph.vertices[id].below) {
                for (int i = fromRight(segment); i <= width; i += i & -i) {
                    ++ends[i];
                }
            }
        }
    }
    return crossings;
}

/// Like meanPosition(), from a sample, since it is asked once for each of the segments.
double middleOf(const LayeredGraph& graph, std::span<const int> segments, bool atTop) {
    return meanPosition(graph, segments.first(std::min<std::size_t>(segments.size(), 64)), atTop);
}

/// The segments below a layer that are to be vertical: no two of them cross or share a vertex.
std::vector<int> straightSegments(const LayeredGraph& graph, const std::vector<int>& layer) {
    std::vector<std::tuple<double, int, int>> candidates;
    for (const int id : layer) {
        const Vertex& top = graph.vertices[id];
        for (const int index : top.below) {
            const Segment& segment = graph.segments[index];
            const Vertex& bottom = graph.vertices[segment.bottom];
            // Among equals, the middle branch of a fork or a join is the straight one.
            const double offCentre = std::abs(bottom.position - middleOf(graph, top.below, false)) +
                                     std::abs(top.position - middleOf(graph, bottom.above, true));
            const double urgency = top.isBend() && bottom.isBend() ? 1e9 : 0;
            if (segment.priority > 0) {
                candidates.emplace_back(offCentre / (offCentre + 1) - urgency - segment.priority, top.position, index);
            }
        }
    }
    std::ranges::sort(candidates);

    std::vector<int> straight;
    std::map<int, int> taken;
    for (const auto& [key, top, index] : candidates) {
        const int bottom = graph.vertices[graph.segments[index].bottom].position;
        const auto right = taken.lower_bound(top);
        if ((right == taken.end() || (right->first > top && right->second > bottom)) &&
            (right == taken.begin() || std::prev(right)->second < bottom)) {
            taken.emplace(top, bottom);
            straight.push_back(index);
        }
    }
    return straight;
}

/// Vertices that straight segments join, and that therefore move as one.
struct Column {
    /// Another column, and this one's x less the other's.
    struct Tie {
        int column;
        double distance;
    };

    /// The least distances that keep the vertices apart, and the ones that would make segments vertical.
    std::vector<Tie> left;
    std::vector<Tie> right;
    std::vector<Tie> wishes;
    int widestFrame = -1;
    double x = 0;
};

class Placement {
public:
    explicit Placement(LayeredGraph& graph)
        : graph_(graph), columnOf_(graph.vertices.size(), -1), shifts_(graph.vertices.size()) {
        formColumns();
        tieColumns();
        sortColumns();
    }

    void place() {
        pack();
        constexpr int rounds = 16;
        for (int round = 0; round < rounds; ++round) {
            std::ranges::for_each(order_, [this](int column) { relax(columns_[column]); });
            std::ranges::reverse(order_);
        }
        for (std::size_t id = 0; id < graph_.vertices.size(); ++id) {
            graph_.vertices[id].x = columns_[columnOf_[id]].x + shifts_[id];
        }
    }

private:
    /// The bottom vertex's x less the top one's, when the segment is vertical.
    static double stepOf(const Segment& segment) {
        return segment.topOffset.value_or(0) - segment.bottomOffset.value_or(0);
    }

    void formColumns() {
        for (const std::vector<int>& layer : graph_.layers) {
            for (const int id : layer) {
                if (columnOf_[id] < 0) {
                    columnOf_[id] = static_cast<int>(columns_.size());
                    columns_.emplace_back();
                }
            }
            for (const int index : straightSegments(graph_, layer)) {
                const Segment& segment = graph_.segments[index];
                if (segment.topOffset && columns_[columnOf_[segment.top]].widestFrame < 0) {
                    stackFrame(segment.top);
                }
                columnOf_[segment.bottom] = columnOf_[segment.top];
                shifts_[segment.bottom] = shifts_[segment.top] + stepOf(segment);
                if (segment.bottomOffset) {
                    stackFrame(segment.bottom);
                }
            }
        }
    }

    /// Edges enter and leave a frame off its middle, so straight ones would make a staircase of a column's frames.
    void stackFrame(int frame) {
        int& widest = columns_[columnOf_[frame]].widestFrame;
        widest = widest < 0 ? frame : widest;
        const double spare = (graph_.vertices[widest].size.width - graph_.vertices[frame].size.width) / 2;
        shifts_[frame] =
            std::clamp(shifts_[frame], shifts_[widest] - std::abs(spare), shifts_[widest] + std::abs(spare));
        widest = spare < 0 ? frame : widest;
    }

    /// Records that vertex `b` lies `distance` to the right of `a`.
    void tie(int a, int b, double distance, std::vector<Column::Tie> Column::* ofA,
             std::vector<Column::Tie> Column::* ofB) {
        if (columnOf_[a] != columnOf_[b]) {
            distance += shifts_[a] - shifts_[b];
            (columns_[columnOf_[a]].*ofA).push_back({columnOf_[b], -distance});
            (columns_[columnOf_[b]].*ofB).push_back({columnOf_[a], distance});
        }
    }

    void tieColumns() {
        const auto reach = [&](int id) {
            const Vertex& vertex = graph_.vertices[id];
            return vertex.isBend() ? 7 : vertex.size.width / 2 + 16;
        };
        for (const std::vector<int>& layer : graph_.layers) {
            for (std::size_t i = 1; i < layer.size(); ++i) {
                tie(layer[i - 1], layer[i], reach(layer[i - 1]) + reach(layer[i]), &Column::right, &Column::left);
            }
        }
        for (const Segment& segment : graph_.segments) {
            tie(segment.top, segment.bottom, stepOf(segment), &Column::wishes, &Column::wishes);
        }
    }

    /// From left to right.
    void sortColumns() {
        std::vector<std::size_t> unsorted;
        for (const Column& column : columns_) {
            if (column.left.empty()) {
                order_.push_back(static_cast<int>(unsorted.size()));
            }
            unsorted.push_back(column.left.size());
        }
        for (std::size_t i = 0; i < order_.size(); ++i) {
            for (const Column::Tie& neighbour : columns_[order_[i]].right) {
                if (--unsorted[neighbour.column] == 0) {
                    order_.push_back(neighbour.column);
                }
            }
        }
    }

    double asked(const Column::Tie& tie) const { return columns_[tie.column].x + tie.distance; }

    double leastX(const Column& column, double bound) const {
        for (const Column::Tie& neighbour : column.left) {
            bound = std::max(bound, asked(neighbour));
        }
        return bound;
    }

    double greatestX(const Column& column, double bound) const {
        for (const Column::Tie& neighbour : column.right) {
            bound = std::min(bound, asked(neighbour));
        }
        return bound;
    }

    /// Halfway between packing to the left and to the right.
    void pack() {
        std::vector<double> leftmost(columns_.size());
        for (const int column : order_) {
            leftmost[column] = columns_[column].x = leastX(columns_[column], 0);
        }
        for (auto column = order_.rbegin(); column != order_.rend(); ++column) {
            columns_[*column].x = greatestX(columns_[*column], 0);
        }
        for (const int column : order_) {
            columns_[column].x = (columns_[column].x + leftmost[column]) / 2;
        }
    }

    void relax(Column& column) const {
        if (column.wishes.empty()) {
            return;
        }
        double sum = 0;
        for (const Column::Tie& wish : column.wishes) {
            sum += asked(wish);
        }
        column.x = greatestX(column, leastX(column, sum / static_cast<double>(column.wishes.size())));
    }

    LayeredGraph& graph_;
    std::vector<Column> columns_;
    std::vector<int> order_;
    /// For each vertex, its column and its x within that.
    std::vector<int> columnOf_;
    std::vector<double> shifts_;
};

}  // namespace

void orderLayers(LayeredGraph& graph) {
    fillLayers(graph);
    std::vector<std::vector<int>> best;
    std::int64_t fewest = std::numeric_limits<std::int64_t>::max();
    constexpr int mostSweeps = 10;
    for (int sweep = 0; sweep < mostSweeps && (fewest > 0 || sweep < 2); ++sweep) {
        const bool downwards = sweep % 2 == 0;
        for (std::size_t i = 0; i < graph.layers.size(); ++i) {
            sortLayer(graph, graph.layers[downwards ? i : graph.layers.size() - 1 - i], downwards);
        }
        if (const std::int64_t crossings = countCrossings(graph); crossings <= fewest) {
            fewest = crossings;
            best = graph.layers;
        }
    }
    graph.layers = std::move(best);
    for (const std::vector<int>& layer : graph.layers) {
        numberPositions(graph, layer);
    }
}

void placeVertices(LayeredGraph& graph) {
    Placement(graph).place();
}

}  // namespace tensorscope
