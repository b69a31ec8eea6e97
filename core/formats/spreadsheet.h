#pragma once

#include <string_view>

namespace tensorscope {

/// Whether a spreadsheet would run a cell with this text, which it does also from within quotes. An apostrophe in
/// front keeps it text.
inline bool looksLikeFormula(std::string_view text) {
    const std::size_t start = text.find_first_not_of(" \t\r\n\"");
    return start != std::string_view::npos && std::string_view("=+-@").find(text[start]) != std::string_view::npos;
}

}  // namespace tensorscope
