#pragma once

#include "core/graph/attribute.h"
#include "core/graph/op_def.h"

#include <compare>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tensorscope {

/// A node's position in its Graph.
using NodeId = int;
inline constexpr NodeId noNode = -1;

/// One tensor of a Graph.
struct Output {
    NodeId node = noNode;
    int index = 0;

    auto operator<=>(const Output&) const = default;
};

/// One input or output of a node, with list arguments spread out.
struct Port {
    const Argument* argument;
    DType dtype;
};

struct Node {
    std::string name;
    std::string opName;
    /// Null for an op that we do not know, and for a call by a function's name.
    const Op* op = nullptr;
    /// An input that the graph lacks has noNode, and the index of its name in `missingInputs`.
    std::vector<Output> inputs = {};
    std::vector<NodeId> controlInputs = {};
    /// As in the file, without the op's defaults.
    Attributes attributes = {};
    std::string device = {};
    /// Data and control inputs that name nothing. The node opens, but cannot run.
    std::vector<std::string> missingInputs = {};

    /// The node's own value, else the op's default, else null.
    const AttributeValue* findAttribute(std::string_view attribute) const;

    /// For a flag that only some versions of an op have: false for the others.
    bool hasFlag(std::string_view attribute) const;

    /// These throw an Error if the attribute is missing or of another kind.
    Index integer(std::string_view attribute) const;
    float real(std::string_view attribute) const;
    bool flag(std::string_view attribute) const;
    const std::string& text(std::string_view attribute) const;
    DType type(std::string_view attribute) const;
    const Shape& shape(std::string_view attribute) const;
    const TensorSourcePointer& tensor(std::string_view attribute) const;
    const FunctionName& function(std::string_view attribute) const;
    std::span<const Index> integers(std::string_view attribute) const;
    std::span<const float> reals(std::string_view attribute) const;
    std::span<const std::string> texts(std::string_view attribute) const;
    std::span<const DType> types(std::string_view attribute) const;
    std::span<const Shape> shapes(std::string_view attribute) const;
    std::span<const FunctionName> functions(std::string_view attribute) const;

    /// How many tensors one of the op's arguments stands for. These need `op`, and throw on bad attributes.
    int lengthOf(const Argument& argument) const;
    /// A dtype is Invalid where the node lacks the type attribute.
    std::vector<Port> inputPorts() const;
    std::vector<Port> outputPorts() const;

    /// "node 'dense/MatMul' (MatMul)", for messages.
    std::string subject() const;
};

}  // namespace tensorscope
