#pragma once

#include "core/model/network.h"

#include <string>
#include <vector>

namespace tensorscope {

struct Problem {
    /// Of the stored tensor, variable or node.
    std::string name;
    std::string message;
    /// The node at fault, in the Network or in `function`; noNode if there is none.
    NodeId node = noNode;
    std::string function = {};
    /// The name of the TensorRow at fault; empty if there is none.
    std::string tensor = {};
};

/// All that keeps a model from being restored, run or trusted. It reads every weight. Ops count only where a
/// signature, a likely output or an init op reaches them. `network` is null for a model without a graph.
std::vector<Problem> findProblems(const Model& model, const Network* network, Progress& progress);

}  // namespace tensorscope
