#include "core/graph/node.h"

#include "core/base/error.h"

namespace tensorscope {
namespace {

/// Far above any real list argument. It keeps a damaged count from exhausting memory.
constexpr Index longestArgument = 1 << 20;

template <class T>
const T& attributeAs(const Node& node, std::string_view name, std::string_view kind) {
    const AttributeValue* value = node.findAttribute(name);
    require(value != nullptr, "it lacks the attribute '{}'", name);
    if (const T* held = std::get_if<T>(value)) {
        return *held;
    }
    fail("its attribute '{}' must be {}, but is {}", name, kind, attributeText(*value));
}

template <class T>
std::span<const T> listAs(const Node& node, std::string_view name, std::string_view kind) {
    if (std::get_if<EmptyList>(node.findAttribute(name)) != nullptr) {
        return {};
    }
    return attributeAs<std::vector<T>>(node, name, kind);
}

const Op& knownOp(const Node& node) {
    require(node.op != nullptr, "its op is unknown");
    return *node.op;
}

std::vector<Port> portsOf(const Node& node, std::span<const Argument> arguments) {
    std::vector<Port> ports;
    ports.reserve(arguments.size());
    for (const Argument& argument : arguments) {
        if (argument.isTypeList) {
            for (const DType dtype : node.types(argument.typeAttribute)) {
                ports.push_back({&argument, dtype});
            }
            continue;
        }
        const DType* named =
            argument.typeAttribute.empty() ? nullptr : std::get_if<DType>(node.findAttribute(argument.typeAttribute));
        ports.insert(ports.end(), node.lengthOf(argument), {&argument, named != nullptr ? *named : argument.dtype});
    }
    return ports;
}

}  // namespace

const AttributeValue* Node::findAttribute(std::string_view attribute) const {
    const AttributeValue* own = attributes.find(attribute);
    if (own != nullptr || op == nullptr) {
        return own;
    }
    for (const AttributeDef& definition : op->attributeDefs) {
        if (definition.name == attribute && definition.byDefault) {
            return &*definition.byDefault;
        }
    }
    return nullptr;
}

bool Node::hasFlag(std::string_view attribute) const {
    return findAttribute(attribute) != nullptr && flag(attribute);
}

Index Node::integer(std::string_view attribute) const {
    return attributeAs<Index>(*this, attribute, "an integer");
}

float Node::real(std::string_view attribute) const {
    return attributeAs<float>(*this, attribute, "a float");
}

bool Node::flag(std::string_view attribute) const {
    return attributeAs<bool>(*this, attribute, "true or false");
}

const std::string& Node::text(std::string_view attribute) const {
    return attributeAs<std::string>(*this, attribute, "a string");
}

DType Node::type(std::string_view attribute) const {
    return attributeAs<DType>(*this, attribute, "a dtype");
}

const Shape& Node::shape(std::string_view attribute) const {
    return attributeAs<Shape>(*this, attribute, "a shape");
}

const TensorSourcePointer& Node::tensor(std::string_view attribute) const {
    return attributeAs<TensorSourcePointer>(*this, attribute, "a tensor");
}

const FunctionName& Node::function(std::string_view attribute) const {
    return attributeAs<FunctionName>(*this, attribute, "a function");
}

std::span<const Index> Node::integers(std::string_view attribute) const {
    return listAs<Index>(*this, attribute, "a list of integers");
}

std::span<const float> Node::reals(std::string_view attribute) const {
    return listAs<float>(*this, attribute, "a list of floats");
}

std::span<const std::string> Node::texts(std::string_view attribute) const {
    return listAs<std::string>(*this, attribute, "a list of strings");
}

std::span<const DType> Node::types(std::string_view attribute) const {
    return listAs<DType>(*this, attribute, "a list of dtypes");
}

std::span<const Shape> Node::shapes(std::string_view attribute) const {
    return listAs<Shape>(*this, attribute, "a list of shapes");
}

std::span<const FunctionName> Node::functions(std::string_view attribute) const {
    return listAs<FunctionName>(*this, attribute, "a list of functions");
}

int Node::lengthOf(const Argument& argument) const {
    if (argument.isTypeList) {
        return static_cast<int>(types(argument.typeAttribute).size());
    }
    const Index length = argument.countAttribute.empty() ? 1 : integer(argument.countAttribute);
    require(length >= 0 && length <= longestArgument, "its attribute '{}' is {}, outside 0 to {}",
            argument.countAttribute, length, longestArgument);
    return static_cast<int>(length);
}

std::vector<Port> Node::inputPorts() const {
    return portsOf(*this, knownOp(*this).inputArguments);
}

std::vector<Port> Node::outputPorts() const {
    return portsOf(*this, knownOp(*this).outputArguments);
}

std::string Node::subject() const {
    return fmt::format("node '{}' ({})", name, opName);
}

}  // namespace tensorscope
