#include "core/edit/node_list.h"

#include "core/ops/builtin_ops.h"

namespace tensorscope {

NodeList::NodeList(const Graph& graph) : nodes_(graph.nodes().begin(), graph.nodes().end()) {
    for (const Node& node : nodes_) {
        names_.emplace(node.name, 0);
    }
}

NodeId NodeList::add(const std::string& name, std::string_view op, std::vector<Output> inputs, Attributes attributes) {
    const auto id = static_cast<NodeId>(nodes_.size());
    nodes_.push_back({.name = freshName(name), .opName = {}});
    become(id, op, std::move(inputs), std::move(attributes));
    return id;
}

NodeId NodeList::addConstant(const std::string& name, const Tensor& value) {
    const NodeId id = add(name, "Const", {}, {});
    becomeConstant(id, sourceOf(value));
    return id;
}

std::string NodeList::freshName(const std::string& name) {
    std::string fresh = name;
    while (!names_.emplace(fresh, 0).second) {
        fresh = fmt::format("{}_{}", name, ++names_[name]);
    }
    return fresh;
}

void NodeList::become(NodeId id, std::string_view op, std::vector<Output> inputs, Attributes attributes) {
    Node& node = nodes_[id];
    node.opName = std::string(op);
    node.op = findModelOp(node.opName);
    node.inputs = std::move(inputs);
    node.attributes = std::move(attributes);
}

void NodeList::becomeConstant(NodeId id, const TensorSourcePointer& value) {
    become(id, "Const", {}, {{"dtype", value->dtype()}, {"value", value}});
}

Attributes without(const Attributes& attributes, std::initializer_list<std::string_view> names) {
    std::vector<Attribute> kept(attributes.all().begin(), attributes.all().end());
    std::erase_if(kept, [&](const Attribute& attribute) { return std::ranges::count(names, attribute.name) > 0; });
    return kept;
}

}  // namespace tensorscope
