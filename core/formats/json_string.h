#pragma once

#include <string>
#include <string_view>

namespace tensorscope {

/// Quoted, in ASCII. Bytes that are not UTF-8 become the replacement character.
std::string jsonString(std::string_view text);

}  // namespace tensorscope
