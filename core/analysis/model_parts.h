#pragma once

#include "core/model/network.h"

#include <map>
#include <string>
#include <vector>

namespace tensorscope {

/// Something of a model that can be added, removed or changed: a stored tensor with its variable, a node, a
/// signature. Whatever the format, two models are compared as two lists of these.
struct ModelPart {
    std::string name;
    /// What another format may call it.
    std::vector<std::string> aliases = {};
    /// Its dtype, shape, op, inputs and attributes, as text by name.
    std::map<std::string, std::string> traits = {};
    /// Null if it has none.
    TensorSourcePointer values = {};
    /// Its node in the Network, else noNode.
    NodeId node = noNode;
};

/// `network` is null for a model without a graph. Names that TensorFlow makes up anew on each save are left out: a
/// function goes by the first node that calls it, as in `while/body/MatMul`, and its arguments by their positions.
std::vector<ModelPart> partsOf(const Model& model, const Network* network, bool includesNodes);

}  // namespace tensorscope
