#include "core/graph/op_def.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <charconv>

namespace tensorscope {
namespace {

/// Splits at the commas that are outside brackets and quotes.
std::vector<std::string_view> items(std::string_view list) {
    std::vector<std::string_view> found;
    int depth = 0;
    bool isQuoted = false;
    std::size_t start = 0;
    for (std::size_t i = 0; i < list.size(); ++i) {
        isQuoted ^= list[i] == '\'';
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

/// Removes and returns what stands before `separator`; nothing if there is no separator.
std::string_view takeUntil(std::string_view& text, char separator) {
    const std::size_t at = text.find(separator);
    if (at == std::string_view::npos) {
        return {};
    }
    const std::string_view before = trimmed(text.substr(0, at));
    text = trimmed(text.substr(at + 1));
    return before;
}

/// What stands between an opening of that length and the last character.
std::string_view inside(std::string_view text, std::size_t opening = 1) {
    require(text.size() > opening, "'{}' lacks its brackets or quotes", text);
    return text.substr(opening, text.size() - opening - 1);
}

template <class T>
T parse(std::string_view text) {
    if constexpr (std::is_same_v<T, bool>) {
        return text == "true";
    } else if constexpr (std::is_same_v<T, std::string>) {
        return std::string(inside(text));
    } else if constexpr (std::is_same_v<T, DType>) {
        require(dtypeNamed(text).has_value(), "'{}' is no dtype", text);
        return *dtypeNamed(text);
    } else if constexpr (std::is_same_v<T, Shape>) {
        if (text == "?") {
            return Shape::unknown();
        }
        Shape shape;
        for (const std::string_view size : items(inside(text))) {
            shape.append(size == "?" ? unknownSize : parse<Index>(size));
        }
        return shape;
    } else {
        T number{};
        require(std::from_chars(text.begin(), text.end(), number).ptr == text.end(), "'{}' is no number", text);
        return number;
    }
}

template <class T>
AttributeValue parseOneOrMany(std::string_view text, bool isList) {
    if (!isList) {
        return parse<T>(text);
    }
    std::vector<T> values;
    for (const std::string_view item : items(inside(text))) {
        values.push_back(parse<T>(item));
    }
    return values;
}

AttributeValue parseDefault(std::string_view kind, std::string_view text) {
    const bool isList = kind.starts_with("list(");
    if (isList && text == "[]") {
        return EmptyList{};
    }
    using Parser = AttributeValue (*)(std::string_view, bool);
    static constexpr auto parsers = std::to_array<std::pair<std::string_view, Parser>>({
        {"int", parseOneOrMany<Index>},
        {"float", parseOneOrMany<float>},
        {"bool", parseOneOrMany<bool>},
        {"string", parseOneOrMany<std::string>},
        {"type", parseOneOrMany<DType>},
        {"shape", parseOneOrMany<Shape>},
    });
    for (const auto& [name, parser] : parsers) {
        if (name == (isList ? inside(kind, 5) : kind)) {
            return parser(text, isList);
        }
    }
    fail("a {} cannot have a default", kind);
}

AttributeDef parseAttribute(std::string_view text) {
    const std::string_view name = takeUntil(text, ':');
    const std::string_view kind = takeUntil(text, '=');
    if (kind.empty()) {
        return {name, text, std::nullopt};
    }
    return {name, kind, parseDefault(kind, text)};
}

Argument parseArgument(std::string_view text, std::span<const AttributeDef> attributes) {
    Argument argument;
    argument.name = takeUntil(text, ':');
    argument.isRef = text.find("Ref(") != std::string_view::npos;
    argument.countAttribute = takeUntil(text, '*');
    text = argument.isRef ? inside(text, 4) : text;
    if (const auto attribute = std::ranges::find(attributes, text, &AttributeDef::name);
        attribute != attributes.end()) {
        argument.typeAttribute = text;
        argument.isTypeList = attribute->kind == "list(type)";
    } else {
        argument.dtype = parse<DType>(text);
    }
    return argument;
}

}  // namespace

Op::Op(const OpDef& row) : OpDef(row) {
    withSubject(name, [&] {
        for (const std::string_view text : items(attributes)) {
            attributeDefs.push_back(parseAttribute(text));
        }
        for (const std::string_view text : items(inputs)) {
            inputArguments.push_back(parseArgument(text, attributeDefs));
        }
        for (const std::string_view text : items(outputs)) {
            outputArguments.push_back(parseArgument(text, attributeDefs));
        }
    });
}

}  // namespace tensorscope
