#pragma once

#include "core/model/network.h"

#include <map>

namespace tensorscope {

/// For each of `inputs` of unknown rank that reaches a convolution or a product through elementwise ops, the shape
/// which that op asks for, such as [?, ?, ?, 3].
std::map<Output, Shape> impliedShapes(const Network& network, std::span<const Endpoint> inputs);

}  // namespace tensorscope
