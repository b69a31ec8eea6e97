#include "core/graph/op_def.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/attribute_parsing.h"

#include <algorithm>

namespace tensorscope {
namespace {

constexpr char quote = '\'';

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

AttributeValue parseValue(std::string_view kind, std::string_view text) {
    if (kind.starts_with("list(") && text == "[]") {
        return EmptyList{};
    }
    const AttributeKind* found = attributeKindNamed(kind);
    require(found != nullptr, "a {} cannot have a default", kind);
    return found->parse(text, quote);
}

AttributeDef parseAttribute(std::string_view text) {
    const std::string_view name = takeUntil(text, ':');
    const std::string_view kind = takeUntil(text, '=');
    if (kind.empty()) {
        return {name, text, std::nullopt};
    }
    return {name, kind, parseValue(kind, text)};
}

Argument parseArgument(std::string_view text, std::span<const AttributeDef> attributes) {
    Argument argument;
    argument.name = takeUntil(text, ':');
    argument.isRef = text.find("Ref(") != std::string_view::npos;
    argument.countAttribute = takeUntil(text, '*');
    text = argument.isRef ? text.substr(4, text.size() - 5) : text;
    if (const auto attribute = std::ranges::find(attributes, text, &AttributeDef::name);
        attribute != attributes.end()) {
        argument.typeAttribute = text;
        argument.isTypeList = attribute->kind == "list(type)";
    } else {
        argument.dtype = std::get<DType>(parseValue("type", text));
    }
    return argument;
}

}  // namespace

Op::Op(const OpDef& row) : OpDef(row) {
    withSubject(name, [&] {
        for (const std::string_view text : listItems(attributes, quote)) {
            attributeDefs.push_back(parseAttribute(text));
        }
        for (const std::string_view text : listItems(inputs, quote)) {
            inputArguments.push_back(parseArgument(text, attributeDefs));
        }
        for (const std::string_view text : listItems(outputs, quote)) {
            outputArguments.push_back(parseArgument(text, attributeDefs));
        }
    });
}

}  // namespace tensorscope
