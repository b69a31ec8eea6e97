#pragma once

#include "core/graph/node.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tensorscope {

/// Immutable nodes, in the file's order, which need not be an order in which they can run.
class Graph {
public:
    /// Throws an Error if two nodes share a name.
    explicit Graph(std::vector<Node> nodes);
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;

    int size() const { return static_cast<int>(nodes_.size()); }
    const Node& operator[](NodeId id) const { return nodes_[id]; }
    std::span<const Node> nodes() const { return nodes_; }

    /// noNode if there is none.
    NodeId find(std::string_view name) const;
    /// By "node" or "node:2". The index is not checked against the node's outputs.
    std::optional<Output> findTensor(std::string_view name) const;
    /// "node" for output 0, else "node:2".
    std::string tensorName(Output output) const;
    /// A node's inputs as a file spells them, control inputs last.
    std::vector<std::string> inputNames(NodeId id) const;

private:
    std::vector<Node> nodes_;
    std::unordered_map<std::string_view, NodeId> ids_;
};

using GraphPointer = std::shared_ptr<const Graph>;

struct TensorName {
    std::string_view node;
    int index = 0;
};
/// Splits "node:2". Without a number, the index is 0.
TensorName parseTensorName(std::string_view name);

/// The nodes that `roots` need, roots included, each after its inputs but for the edges that close a cycle.
/// The walk does not go through a tensor in `cuts`.
std::vector<NodeId> dependencyOrder(std::span<const Node> nodes, std::span<const NodeId> roots,
                                    std::span<const Output> cuts = {});

/// The same for `fetches` and then `targets`. A fetch that is itself fed needs nothing.
std::vector<NodeId> nodesNeededFor(const Graph& graph, std::span<const Output> fetches, std::span<const Output> fed,
                                   std::span<const NodeId> targets = {});

std::vector<NodeId> allNodes(const Graph& graph);

/// For each node, those that take one of its outputs as data, once each.
std::vector<std::vector<NodeId>> consumersOf(const Graph& graph);

}  // namespace tensorscope
