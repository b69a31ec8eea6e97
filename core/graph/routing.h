#pragma once

#include "core/graph/node.h"

namespace tensorscope {

inline Routing routingOf(const Node& node) {
    return node.op != nullptr ? node.op->routing : Routing::None;
}

}  // namespace tensorscope
