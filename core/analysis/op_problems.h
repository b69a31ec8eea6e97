#pragma once

#include "core/analysis/problems.h"

namespace tensorscope {

/// The nodes that a signature, a likely output or an init op needs, without those whose outputs are fed.
std::vector<NodeId> reachedNodes(const Network& network);

/// What is wrong with the signatures, the reached nodes and the functions that those call.
std::vector<Problem> findOpProblems(const Network& network, std::span<const NodeId> reached);

}  // namespace tensorscope
