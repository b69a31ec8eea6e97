// The text parser keeps an enum number that it does not know, but stops at such a name.
#include "core/formats/graphs/enum_names.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tensorscope {
namespace {

bool isInName(unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
}

/// A comment, a string, a name or one other byte.
std::string_view firstToken(std::string_view text) {
    if (text.front() == '#') {
        return text.substr(0, text.find('\n'));
    }
    if (text.front() == '"' || text.front() == '\'') {
        std::size_t end = 1;
        while (end < text.size() && text[end] != text.front()) {
            end += text[end] == '\\' ? 2 : 1;
        }
        return text.substr(0, end + 1);
    }
    return text.substr(0, std::max<std::ptrdiff_t>(std::ranges::find_if_not(text, isInName) - text.begin(), 1));
}

}  // namespace

std::optional<std::string> unknownEnumIn(std::string_view complaint) {
    const std::vector<std::string_view> parts = split(complaint, '"');
    const bool isAboutName = parts.size() > 1 && parts[0] == "Unknown enumeration value of " && !parts[1].empty() &&
                             std::isupper(static_cast<unsigned char>(parts[1].front())) != 0;
    return isAboutName ? std::optional(std::string(parts[1])) : std::nullopt;
}

void replaceEnumName(std::string& text, std::string_view name, int number) {
    const std::string padded = fmt::format("{:<{}}", number, name.size());
    std::string replaced;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view token = firstToken(rest);
        replaced += token == name ? padded : token;
        rest.remove_prefix(token.size());
    }
    text = std::move(replaced);
}

}  // namespace tensorscope
