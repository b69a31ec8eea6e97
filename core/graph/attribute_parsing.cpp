#include "core/graph/attribute_parsing.h"

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"

#include <algorithm>
#include <array>

namespace tensorscope {
namespace {

/// Without the first and last character, if they are these.
std::string_view unwrapped(std::string_view text, char first, char last) {
    const bool isWrapped = text.size() > 1 && text.front() == first && text.back() == last;
    return isWrapped ? text.substr(1, text.size() - 2) : text;
}

template <class T>
std::vector<T> parseList(std::string_view text, char quote);

template <class T>
T parse(std::string_view text, [[maybe_unused]] char quote) {
    if constexpr (std::is_same_v<T, bool>) {
        require(text == "true" || text == "false", "'{}' is neither true nor false", text);
        return text == "true";
    } else if constexpr (std::is_same_v<T, std::string>) {
        return std::string(unwrapped(text, quote, quote));
    } else if constexpr (std::is_same_v<T, DType>) {
        require(dtypeNamed(text).has_value(), "'{}' is no dtype", text);
        return *dtypeNamed(text);
    } else if constexpr (std::is_same_v<T, Shape>) {
        Shape shape;
        for (const std::string& size : parseList<std::string>(text, quote)) {
            shape.append(size == "?" ? unknownSize : parse<Index>(size, quote));
        }
        return text == "?" ? Shape::unknown() : shape;
    } else {
        const std::optional<T> number = parseNumber<T>(text);
        require(number.has_value(), "'{}' is no {}", text, std::is_integral_v<T> ? "whole number" : "number");
        return *number;
    }
}

template <class T>
std::vector<T> parseList(std::string_view text, char quote) {
    std::vector<T> values;
    for (const std::string_view item : listItems(trimmed(unwrapped(text, '[', ']')), quote)) {
        values.push_back(parse<T>(item, quote));
    }
    return values;
}

template <class T, auto read>
constexpr AttributeKind kindOf(std::string_view name) {
    return {name, [](std::string_view text, char quote) { return AttributeValue(read(text, quote)); },
            [](const AttributeValue& value) { return std::holds_alternative<T>(value); }};
}

constexpr std::array kinds{
    kindOf<Index, parse<Index>>("int"),
    kindOf<float, parse<float>>("float"),
    kindOf<bool, parse<bool>>("bool"),
    kindOf<std::string, parse<std::string>>("string"),
    kindOf<DType, parse<DType>>("type"),
    kindOf<Shape, parse<Shape>>("shape"),
    kindOf<Indices, parseList<Index>>("list(int)"),
    kindOf<std::vector<float>, parseList<float>>("list(float)"),
    kindOf<std::vector<bool>, parseList<bool>>("list(bool)"),
    kindOf<std::vector<std::string>, parseList<std::string>>("list(string)"),
    kindOf<std::vector<DType>, parseList<DType>>("list(type)"),
};

}  // namespace

const AttributeKind* attributeKindNamed(std::string_view name) {
    const auto* found = std::ranges::find(kinds, name, &AttributeKind::name);
    return found != kinds.end() ? found : nullptr;
}

const AttributeKind* attributeKindOf(const AttributeValue& value) {
    const auto* found = std::ranges::find_if(kinds, [&](const AttributeKind& kind) { return kind.holds(value); });
    return found != kinds.end() ? found : nullptr;
}

std::vector<std::string_view> listItems(std::string_view list, char quote) {
    std::vector<std::string_view> found;
    int depth = 0;
    bool isQuoted = false;
    std::size_t start = 0;
    for (std::size_t i = 0; i < list.size(); ++i) {
        isQuoted ^= list[i] == quote;
        depth += isQuoted ? 0 : static_cast<int>(list[i] == '[') - static_cast<int>(list[i] == ']');
        if (list[i] == ',' && depth == 0 && !isQuoted) {
            found.push_back(trimmed(list.substr(start, i - start)));
            start = i + 1;
        }
    }
    if (!list.empty()) {
        found.push_back(trimmed(list.substr(start)));
    }
    return found;
}

}  // namespace tensorscope
