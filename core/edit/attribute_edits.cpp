#include "core/edit/attribute_edits.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edit/soundness.h"
#include "core/formats/editing/graph_editor.h"
#include "core/model/network.h"

#include <charconv>

namespace tensorscope {
namespace {

/// Without the first and last character, if they are those of `pair`.
std::string_view unwrapped(std::string_view text, std::string_view pair) {
    const bool isWrapped = text.size() > 1 && text.front() == pair.front() && text.back() == pair.back();
    return isWrapped ? text.substr(1, text.size() - 2) : text;
}

template <class T>
std::vector<T> parseList(std::string_view text);

template <class T>
T parse(std::string_view text) {
    if constexpr (std::is_same_v<T, bool>) {
        require(text == "true" || text == "false", "'{}' is neither true nor false", text);
        return text == "true";
    } else if constexpr (std::is_same_v<T, std::string>) {
        return std::string(unwrapped(text, "\"\""));
    } else if constexpr (std::is_same_v<T, DType>) {
        require(dtypeNamed(text).has_value(), "'{}' is no dtype", text);
        return *dtypeNamed(text);
    } else if constexpr (std::is_same_v<T, Shape>) {
        Shape shape;
        for (const std::string& size : parseList<std::string>(text)) {
            shape.append(size == "?" ? unknownSize : parse<Index>(size));
        }
        return text == "?" ? Shape::unknown() : shape;
    } else {
        T number{};
        const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
        require(error == std::errc() && end == text.end(), "'{}' is no {}", text,
                std::is_integral_v<T> ? "whole number" : "number");
        return number;
    }
}

template <class T>
std::vector<T> parseList(std::string_view text) {
    const std::string_view inside = trimmed(unwrapped(text, "[]"));
    std::vector<T> values;
    for (const std::string_view item : inside.empty() ? std::vector<std::string_view>() : split(inside, ',')) {
        values.push_back(parse<T>(trimmed(item)));
    }
    return values;
}

struct Kind {
    std::string_view name;
    AttributeValue (*parse)(std::string_view);
    bool (*holds)(const AttributeValue&);
};

template <class T, auto read>
constexpr Kind kindOf(std::string_view name) {
    return {name, [](std::string_view text) { return AttributeValue(read(text)); },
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

const AttributeDef* definitionOf(const Node& node, std::string_view attribute) {
    if (node.op == nullptr) {
        return nullptr;
    }
    const auto found = std::ranges::find(node.op->attributeDefs, attribute, &AttributeDef::name);
    return found == node.op->attributeDefs.end() ? nullptr : &*found;
}

/// Nothing for no text.
std::optional<AttributeValue> valueFor(const Node& node, std::string_view attribute, std::string_view text) {
    const AttributeDef* definition = definitionOf(node, attribute);
    const AttributeValue* present = node.attributes.find(attribute);
    require(definition != nullptr || present != nullptr, "it has no attribute '{}'", attribute);
    if (text.empty()) {
        require(definition == nullptr || definition->byDefault, "'{}' has no default", attribute);
        return std::nullopt;
    }
    const auto* kind = std::ranges::find_if(kinds, [&](const Kind& each) {
        return definition != nullptr ? each.name == definition->kind : each.holds(*present);
    });
    require(kind != kinds.end(), "'{}' is of a kind that cannot be typed", attribute);
    return kind->parse(text);
}

/// Inference takes these dtypes from the inputs, where TensorFlow insists that both agree.
void requireSamePorts(const Node& node, std::string_view attribute, const AttributeValue& value) {
    if (node.op == nullptr) {
        return;
    }
    Node changed = node;
    changed.attributes = node.attributes.with(std::string(attribute), value);
    require(std::ranges::equal(node.inputPorts(), changed.inputPorts(), {}, &Port::dtype, &Port::dtype),
            "'{}' follows from its inputs", attribute);
}

void requireSameInputTypes(const Snapshot& before, const Snapshot& after, int index, NodeId id) {
    const Graph& graph = *after->metaGraphs[index].graph;
    if (graph[id].op == nullptr) {
        return;
    }
    const std::vector<Port> old = (*before->metaGraphs[index].graph)[id].outputPorts();
    const std::vector<Port> now = graph[id].outputPorts();
    for (const Node& consumer : graph.nodes()) {
        for (const Output input : consumer.inputs) {
            if (input.node == id && input.index < std::ssize(old) &&
                (input.index >= std::ssize(now) || now[input.index].dtype != old[input.index].dtype)) {
                fail("that would break {}, which takes {} from it", consumer.subject(), old[input.index].dtype);
            }
        }
    }
}

}  // namespace

Snapshot setAttribute(const Snapshot& model, std::string_view node, std::string_view attribute, std::string_view text) {
    requireGraph(*model);
    GraphEditor editor(model);
    std::map<int, NodeId> changed;
    for (int index = 0; index < std::ssize(model->metaGraphs); ++index) {
        const Graph& graph = *model->metaGraphs[index].graph;
        if (const NodeId id = graph.find(node); id != noNode) {
            withSubject(graph[id].subject(), [&] {
                if (const auto value = valueFor(graph[id], attribute, trimmed(text))) {
                    requireSamePorts(graph[id], attribute, *value);
                    editor.setAttribute(index, id, attribute, *value);
                } else {
                    editor.clearAttribute(index, id, attribute);
                }
            });
            changed[index] = id;
        }
    }
    require(!changed.empty(), "there is no node '{}' outside the functions, which cannot be changed", node);
    const Snapshot edited = editor.finish(model->stored);
    for (const auto& [index, id] : changed) {
        requireSameInputTypes(model, edited, index, id);
    }
    return requireSound(model, edited);
}

}  // namespace tensorscope
