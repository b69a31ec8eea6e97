#pragma once

#include "core/graph/infer_context.h"

namespace tensorscope {

/// Checks the number and dtypes of a node's inputs, and gives its outputs with their dtypes and unknown shapes.
/// An input of unknown dtype gets the one that the node declares.
Facts checkSignature(const Node& node, std::span<const Port> inputPorts, std::span<const Port> outputPorts,
                     std::span<Fact> inputs);

/// The outputs of a node with a known op, from what is known of its inputs. Small values are worked out, also
/// partly known ones. Throws if the inputs or attributes are wrong.
Facts inferNode(const Node& node, std::span<Fact> inputs, CallInference* calls);

/// Floating-point operations in one run of a node with a known op; negative when a shape that decides it is unknown.
double costOf(const Node& node, const Facts& inputs, Facts& outputs);

/// What is still known of the outputs when inferNode throws.
Facts declaredOutputs(const Node& node);

}  // namespace tensorscope
