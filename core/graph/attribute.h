#pragma once

#include "core/tensor/tensor_source.h"

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tensorscope {

struct Attribute;
struct FunctionName;

/// A value that we can show but not use: an unknown kind, a template's placeholder, a shape past maxRank.
struct OpaqueAttribute {
    std::string text;
};

/// A list without elements, which files store without a kind.
struct EmptyList {};

using AttributeValue =
    std::variant<OpaqueAttribute, Index, float, bool, std::string, DType, Shape, TensorSourcePointer, FunctionName,
                 EmptyList, Indices, std::vector<float>, std::vector<bool>, std::vector<std::string>,
                 std::vector<DType>, std::vector<Shape>, std::vector<TensorSourcePointer>, std::vector<FunctionName>>;

/// An immutable set of attributes, sorted by name and cheap to copy.
class Attributes {
public:
    Attributes() = default;
    Attributes(std::vector<Attribute> attributes);
    Attributes(std::initializer_list<Attribute> attributes);

    const AttributeValue* find(std::string_view name) const;
    /// A copy in which `name` has that value.
    Attributes with(std::string name, AttributeValue value) const;
    std::span<const Attribute> all() const;

private:
    std::shared_ptr<const std::vector<Attribute>> attributes_;
};

struct FunctionName {
    std::string name;
    /// The values for a template's placeholders.
    Attributes attributes = {};
};

struct Attribute {
    std::string name;
    AttributeValue value;
};

/// One line for the user, such as `[1, 2]`, `"SAME"` or `float32 [3, 4]`. It reads no tensor.
std::string attributeText(const AttributeValue& value);

}  // namespace tensorscope
