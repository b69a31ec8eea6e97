#pragma once

#include "core/graph/graph.h"
#include "core/model/variable.h"

#include <string>

namespace tensorscope {

/// How a variable gets its first value, as far as the graph shows it: "Zeros", "Glorot uniform, ±0.07",
/// "From 'dense/kernel'". Empty when it has no initializer.
std::string initializerText(const Graph& graph, const Variable& variable);

}  // namespace tensorscope
