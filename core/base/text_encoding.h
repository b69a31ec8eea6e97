#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tensorscope {

/// `encoding` is a name that iconv knows. Nothing if the bytes are not valid in it.
std::optional<std::string> toUtf8(std::string_view bytes, const char* encoding);

bool isUtf8(std::string_view bytes);

std::string_view withoutByteOrderMark(std::string_view text);

}  // namespace tensorscope
