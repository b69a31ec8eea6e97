#pragma once

#include <cstdio>
#include <string_view>

namespace tensorscope {

bool isTerminal(std::FILE* stream);

/// In a terminal's columns, of which a Chinese character takes two and an accent none.
std::size_t terminalWidthOf(std::string_view utf8);

}  // namespace tensorscope
