#pragma once

#include "core/graph/attribute.h"

#include <string_view>
#include <vector>

namespace tensorscope {

/// A kind of attribute whose values can be written as text, as a user and an op's row do.
struct AttributeKind {
    /// As in "int" and "list(string)".
    std::string_view name;
    /// A string may stand between two `quote`s. Throws if the text is no such value.
    AttributeValue (*parse)(std::string_view text, char quote);
    bool (*holds)(const AttributeValue& value);
};

/// Null for a kind that cannot be written as text.
const AttributeKind* attributeKindNamed(std::string_view name);
const AttributeKind* attributeKindOf(const AttributeValue& value);

/// Splits at the commas that are outside brackets and quotes.
std::vector<std::string_view> listItems(std::string_view list, char quote);

}  // namespace tensorscope
