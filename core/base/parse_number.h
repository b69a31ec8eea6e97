#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace tensorscope {

/// Nothing unless the whole text is a decimal number that a T can hold, without a plus sign or white space.
template <class T>
std::optional<T> parseNumber(std::string_view text) {
    T number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace tensorscope
