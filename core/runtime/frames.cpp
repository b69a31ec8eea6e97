#include "core/runtime/frames.h"

#include "core/graph/routing.h"
#include "core/runtime/engine.h"

#include <map>

namespace tensorscope {

Frames::Frames(std::span<const Node> nodes, std::span<const NodeId> order)
    : runsIn_(nodes.size()), outputsIn_(nodes.size()) {
    std::map<std::pair<int, std::string_view>, int> children;
    for (const NodeId id : order) {
        const Node& node = nodes[id];
        int frame = 0;
        const auto follow = [&](NodeId producer) {
            if (producer != noNode && depthOf(outputsIn_[producer]) > depthOf(frame)) {
                frame = outputsIn_[producer];
            }
        };
        std::ranges::for_each(node.inputs, follow, &Output::node);
        std::ranges::for_each(node.controlInputs, follow);
        runsIn_[id] = frame;

        const Routing routing = routingOf(node);
        if (routing == Routing::Enter) {
            const auto* name = std::get_if<std::string>(node.findAttribute("frame_name"));
            const auto [child, isNew] =
                children.try_emplace({frame, name != nullptr ? std::string_view(*name) : ""}, count());
            if (isNew) {
                frames_.push_back({frame, depthOf(frame) + 1});
            }
            frame = child->second;
        }
        outputsIn_[id] = routing == Routing::Exit ? parentOf(frame) : frame;
    }
}

std::vector<bool> insideLoops(const Graph& graph) {
    std::vector<bool> isInside(graph.size());
    if (std::ranges::count(graph.nodes(), Routing::Enter, routingOf) == 0) {
        return isInside;
    }
    const Frames frames(graph.nodes(), dependencyOrder(graph.nodes(), allNodes(graph)));
    for (NodeId id = 0; id < graph.size(); ++id) {
        isInside[id] = frames.whereOutputsLive(id) != 0;
    }
    return isInside;
}

}  // namespace tensorscope
