#pragma once

#include "core/graph/fact.h"
#include "core/graph/function.h"

#include <string>
#include <vector>

namespace tensorscope {

struct NodeFacts {
    /// One for each output. For an unknown op, as many as the graph uses.
    Facts outputs;
    /// Floating-point operations in one run; negative when a shape that decides it is unknown.
    double flops = 0;
    /// Why the node's inputs or attributes are wrong; else empty.
    std::string problem;
};

/// Replaces what the graph says about a tensor, as when the user gives an input a shape.
struct GivenFact {
    Output tensor;
    Fact fact;
};

/// Dtypes, shapes and small values for every node, indexed by NodeId. It reads no large constant, and a node
/// with a problem only has unknown shapes.
std::vector<NodeFacts> inferShapes(const Graph& graph, const FunctionLibrary& library,
                                   std::span<const GivenFact> given = {});

}  // namespace tensorscope
