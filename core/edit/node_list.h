#pragma once

#include "core/graph/graph.h"

#include <unordered_map>

namespace tensorscope {

/// A graph's nodes, while they are rewritten. They keep their ids.
class NodeList {
public:
    explicit NodeList(const Graph& graph);

    Node& operator[](NodeId id) { return nodes_[id]; }
    std::span<Node> all() { return nodes_; }

    /// The name gets a number if it is taken. References to nodes do not survive this.
    NodeId add(const std::string& name, std::string_view op, std::vector<Output> inputs, Attributes attributes);
    NodeId addConstant(const std::string& name, const Tensor& value);
    /// A name that no node has or will be given.
    std::string freshName(const std::string& name);

    /// The node keeps its name and control inputs.
    void become(NodeId id, std::string_view op, std::vector<Output> inputs, Attributes attributes);
    void becomeConstant(NodeId id, const TensorSourcePointer& value);

    GraphPointer finish() && { return std::make_shared<const Graph>(std::move(nodes_)); }

private:
    std::vector<Node> nodes_;
    /// Each name that is taken, with the last number that was put after it.
    std::unordered_map<std::string, int> names_;
};

Attributes without(const Attributes& attributes, std::initializer_list<std::string_view> names);

}  // namespace tensorscope
