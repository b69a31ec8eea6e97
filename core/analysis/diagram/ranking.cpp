#include "core/analysis/diagram/layered_graph.h"

#include <algorithm>
#include <map>

namespace tensorscope {
namespace {

using Neighbours = std::vector<std::vector<int>>;

/// Each node before those that it leads to, but for one edge of each cycle.
std::vector<int> forwardOrder(const Neighbours& next) {
    std::vector<int> order;
    std::vector<bool> seen(next.size());
    std::vector<std::pair<int, std::size_t>> path;
    for (int root = 0; root < std::ssize(next); ++root) {
        if (!seen[root]) {
            seen[root] = true;
            path.emplace_back(root, 0);
        }
        while (!path.empty()) {
            auto& [node, done] = path.back();
            if (done == next[node].size()) {
                order.push_back(node);
                path.pop_back();
            } else if (const int child = next[node][done++]; !seen[child]) {
                seen[child] = true;
                path.emplace_back(child, 0);
            }
        }
    }
    std::ranges::reverse(order);
    return order;
}

struct Acyclic {
    Acyclic(std::size_t count, std::span<const LayoutEdge> edges) : before(count), after(count) {
        for (const LayoutEdge& edge : edges) {
            if (!edge.closesLoop) {
                after[edge.from].push_back(edge.to);
            }
        }
        for (std::vector<int>& next : after) {
            std::ranges::sort(next);
            next.erase(std::unique(next.begin(), next.end()), next.end());
        }
        order = forwardOrder(after);
        std::vector<bool> isPast(count);
        for (const int node : order) {
            std::erase_if(after[node], [&](int next) { return isPast[next]; });
            for (const int next : after[node]) {
                before[next].push_back(node);
            }
            isPast[node] = true;
        }
    }

    Neighbours before;
    Neighbours after;
    std::vector<int> order;
};

/// One more than the greatest of the neighbours' values; 0 without any.
int beyond(const std::vector<int>& neighbours, const std::vector<int>& values) {
    int most = 0;
    for (const int neighbour : neighbours) {
        most = std::max(most, values[neighbour] + 1);
    }
    return most;
}

/// The layer down to which the edges from all that `node` uses run anyway, on their way to other nodes.
int endOfSharedLanes(const Acyclic& graph, int node, const std::vector<int>& layers) {
    int shared = layers[node];
    for (const int source : graph.before[node]) {
        int end = layers[source];
        for (const int user : graph.after[source]) {
            end = user == node ? end : std::max(end, layers[user]);
        }
        shared = std::min(shared, end);
    }
    return shared;
}

/// Puts each node right above its first user, and then as far up as that shortens an edge into it.
void shortenEdges(const Acyclic& graph, std::span<const LayoutNode> nodes, std::vector<int>& layers) {
    const int bottom = beyond(graph.order, layers);
    for (auto node = graph.order.rbegin(); node != graph.order.rend(); ++node) {
        const std::vector<int>& after = graph.after[*node];
        if (nodes[*node].pin == LayoutNode::Pin::Bottom) {
            layers[*node] = bottom;
        } else if (nodes[*node].pin == LayoutNode::Pin::None && !after.empty()) {
            layers[*node] = layers[std::ranges::min(after, {}, [&](int next) { return layers[next]; })] - 1;
        }
    }
    for (const int node : graph.order) {
        if (nodes[node].pin == LayoutNode::Pin::None && !graph.before[node].empty()) {
            const int highest = beyond(graph.before[node], layers);
            // Branches of about one length read best when they start side by side.
            const bool staysLow = !graph.after[node].empty() && layers[node] > highest + 12;
            layers[node] = staysLow ? std::max(highest, endOfSharedLanes(graph, node, layers)) : highest;
        }
    }
}

/// Hundreds of variables that feed one op make a block instead of an endless row.
void wrapLooseEnds(const Acyclic& graph, std::span<const LayoutNode> nodes, std::vector<int>& layers) {
    constexpr int rowLength = 8;
    std::map<std::pair<int, int>, int> counts;
    for (int node = 0; node < std::ssize(nodes); ++node) {
        const int direction = graph.after[node].empty() ? 1 : graph.before[node].empty() ? -1 : 0;
        if (direction != 0 && nodes[node].pin == LayoutNode::Pin::None) {
            const int earlier = counts[{layers[node], direction}]++;
            layers[node] += direction * (earlier / rowLength);
        }
    }
}

/// Numbers the layers that hold a node from 1, and puts the pinned nodes around them.
int renumber(std::span<const LayoutNode> nodes, std::vector<int>& layers) {
    std::map<int, int> numbers;
    for (int node = 0; node < std::ssize(nodes); ++node) {
        if (nodes[node].pin == LayoutNode::Pin::None) {
            numbers[layers[node]] = 0;
        }
    }
    int last = 1;
    for (auto& [layer, number] : numbers) {
        number = last++;
    }
    for (int node = 0; node < std::ssize(nodes); ++node) {
        const LayoutNode::Pin pin = nodes[node].pin;
        layers[node] = pin == LayoutNode::Pin::None ? numbers[layers[node]] : pin == LayoutNode::Pin::Top ? 0 : last;
    }
    return last + 1;
}

}  // namespace

Ranking rankNodes(std::span<const LayoutNode> nodes, std::span<const LayoutEdge> edges) {
    const Acyclic graph(nodes.size(), edges);
    std::vector<int> depths(nodes.size());
    std::vector<int> heights(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const int early = graph.order[i];
        const int late = graph.order[nodes.size() - 1 - i];
        depths[early] = beyond(graph.before[early], depths);
        heights[late] = beyond(graph.after[late], heights);
    }

    Ranking ranking{depths, 0, {}};
    for (const LayoutEdge& edge : edges) {
        ranking.priorities.push_back(depths[edge.from] + 1 + heights[edge.to]);
    }
    shortenEdges(graph, nodes, ranking.layers);
    wrapLooseEnds(graph, nodes, ranking.layers);
    ranking.layerCount = renumber(nodes, ranking.layers);
    return ranking;
}

}  // namespace tensorscope
