#include "core/edit/soundness.h"

#include "core/base/error.h"
#include "core/formats/editing/graph_editor.h"
#include "core/model/network.h"

namespace tensorscope {
namespace {

constexpr std::string_view shapeNotes = "_output_shapes";

bool isRestorable(const Variable& variable) {
    return variable.restored == nullptr || variable.restored->knownDamage().empty();
}

void compareVariables(const Network& before, const Network& after) {
    const std::vector<Variable>& variables = after.variables();
    for (std::size_t i = 0; i < std::min(variables.size(), before.variables().size()); ++i) {
        if (!isRestorable(variables[i]) && isRestorable(before.variables()[i])) {
            fail("that would break the model: {}", variables[i].restored->knownDamage());
        }
    }
}

void compareNodes(const Network& before, const Network& after) {
    for (NodeId id = 0; id < after.graph().size(); ++id) {
        const std::string& problem = after.facts()[id].problem;
        if (!problem.empty() && (id >= before.graph().size() || before.facts()[id].problem.empty())) {
            fail("that would break {}: {}", after.graph()[id].subject(), problem);
        }
    }
}

/// TensorFlow refuses a graph whose noted shapes contradict those that it infers.
std::vector<NodeId> staleShapeNotes(const Network& before, const Network& after) {
    std::vector<NodeId> stale;
    for (NodeId id = 0; id < after.metaGraph().graph->size(); ++id) {
        if (after.graph()[id].attributes.find(shapeNotes) != nullptr &&
            !std::ranges::equal(before.facts()[id].outputs, after.facts()[id].outputs, {}, &Fact::shape,
                                &Fact::shape)) {
            stale.push_back(id);
        }
    }
    return stale;
}

}  // namespace

Snapshot requireSound(const Snapshot& before, const Snapshot& after) {
    std::optional<GraphEditor> editor;
    for (int i = 0; i < std::ssize(before->metaGraphs); ++i) {
        const Network old(before, before->metaGraphs[i]);
        const Network edited(after, after->metaGraphs[i]);
        compareVariables(old, edited);
        if (old.metaGraph().graph != edited.metaGraph().graph) {
            compareNodes(old, edited);
            for (const NodeId id : staleShapeNotes(old, edited)) {
                (editor ? *editor : editor.emplace(after)).clearAttribute(i, id, shapeNotes);
            }
        }
    }
    return editor ? editor->finish(after->stored) : after;
}

}  // namespace tensorscope
