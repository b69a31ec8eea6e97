#include "core/edit/attribute_edits.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edit/soundness.h"
#include "core/formats/editing/graph_editor.h"
#include "core/graph/attribute_parsing.h"
#include "core/model/network.h"

namespace tensorscope {
namespace {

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
    const AttributeKind* kind =
        definition != nullptr ? attributeKindNamed(definition->kind) : attributeKindOf(*present);
    require(kind != nullptr, "'{}' is of a kind that cannot be typed", attribute);
    return kind->parse(text, '"');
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
