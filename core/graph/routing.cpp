#include "core/graph/routing.h"

#include <array>

namespace tensorscope {

Routing routingOf(const Node& node) {
    static constexpr auto routings = std::to_array<std::pair<std::string_view, Routing>>({
        {"Identity", Routing::Identity},
        {"IdentityN", Routing::Identity},
        {"Snapshot", Routing::Identity},
        {"StopGradient", Routing::Identity},
        {"PreventGradient", Routing::Identity},
        {"GuaranteeConst", Routing::Identity},
        {"Switch", Routing::Switch},
        {"Merge", Routing::Merge},
        {"Enter", Routing::Enter},
        {"Exit", Routing::Exit},
        {"NextIteration", Routing::NextIteration},
        {"LoopCond", Routing::LoopCond},
        {"ControlTrigger", Routing::ControlTrigger},
    });
    if (node.op == nullptr) {
        return Routing::None;
    }
    const std::string_view name = node.op->name.substr(node.op->name.starts_with("Ref") ? 3 : 0);
    for (const auto& [known, routing] : routings) {
        if (name == known) {
            return routing;
        }
    }
    return Routing::None;
}

}  // namespace tensorscope
