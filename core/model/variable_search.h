#pragma once

#include "core/model/model.h"
#include "core/model/variable.h"

#include <vector>

namespace tensorscope {

/// The variables of a MetaGraph, whose inlined graph is `graph`, not yet bound to a checkpoint.
std::vector<Variable> findVariables(const Graph& graph, const MetaGraph& metaGraph);

/// Finds the variable that a node declares.
class VariableIndex {
public:
    VariableIndex(const Graph& graph, std::span<const Variable> variables);

    /// Its position; nothing for noNode or a node that is no variable.
    std::optional<std::size_t> find(NodeId node) const;

private:
    const Graph& graph_;
    std::unordered_map<std::string, std::size_t> byName_;
};

}  // namespace tensorscope
