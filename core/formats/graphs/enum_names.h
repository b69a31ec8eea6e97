#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tensorscope {

/// The name in the text parser's complaint, if that is about an enum name which it does not know.
std::optional<std::string> unknownEnumIn(std::string_view complaint);

/// Writes `number` for each `name` that is a field's value in a text message. Lines stay where they are.
void replaceEnumName(std::string& text, std::string_view name, int number);

}  // namespace tensorscope
