#pragma once

#include "core/base/callback.h"
#include "core/graph/function.h"

#include <initializer_list>
#include <string_view>
#include <vector>

namespace tensorscope {

bool isOneOf(const Node& node, std::initializer_list<std::string_view> opNames);
bool hasEffect(const Node& node, Effect effect);

/// Output i is input i.
bool isIdentity(const Node& node);
bool isPlaceholder(const Node& node);
bool isVariable(const Node& node);
/// Gives the variable at input 0 the value at input 1.
bool isAssignment(const Node& node);

/// The value of an attribute that may be missing or of another kind, in which case there is none.
template <class T>
const T* attributeIf(const Node& node, std::string_view name) {
    return std::get_if<T>(node.findAttribute(name));
}

/// A Const's value; null for any other node.
TensorSourcePointer constantOf(const Node& node);
/// Empty for an unknown op or bad attributes.
std::vector<Port> knownOutputs(const Node& node);

/// Follows `tensor` back through the nodes that `passesOn` accepts: through an identity to the matching input,
/// through any other to its first. It stops before an input that the graph lacks.
Output traceBack(const Graph& graph, Output tensor, Callback<bool(const Node&)> passesOn);
/// Where an input of `node` comes from, through identities and into loops and branches; noNode if it has none.
Output originOfInput(const Graph& graph, const Node& node, int input);

std::vector<NodeId> nodesOf(std::span<const Output> tensors);

/// Visits the nodes of every function that `callers` call, directly or not, once. Malformed functions are skipped.
void forEachCalledNode(const Graph& graph, std::span<const NodeId> callers, const FunctionLibrary& library,
                       Callback<void(const Node&)> visit);

}  // namespace tensorscope
