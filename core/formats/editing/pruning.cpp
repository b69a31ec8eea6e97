#include "core/formats/editing/pruning.h"

#include "core/base/callback.h"
#include "core/base/error.h"
#include "core/formats/editing/attribute_writer.h"
#include "core/formats/editing/function_bytes.h"
#include "core/formats/editing/message_draft.h"
#include "core/formats/editing/references.h"

namespace tensorscope {
namespace {

namespace pb = google::protobuf;
using tensorflow::NodeDef;

void applyChange(NodeDef& node, const Pruning::Change& change) {
    std::vector<std::string> inputs(node.input().begin(), node.input().end());
    for (const auto& [position, output] : change.newOutputs) {
        std::string& input = inputs.at(position);
        input = fmt::format("{}:{}", input.substr(0, input.rfind(':')), output);
    }
    inputs = withoutPositions<std::string>(inputs, change.droppedInputs);
    node.mutable_input()->Assign(inputs.begin(), inputs.end());
    for (const auto& [name, value] : change.attributes) {
        writeAttribute(node, name, value);
    }
    if (!change.attributes.empty()) {
        dropAttribute(node, "_output_shapes");
        dropAttribute(node, "_read_only_resource_inputs");
    }
}

/// Changes the nodes that stay, and gives the names of the others. The first node has the id `first`.
NameSet changeRemaining(const pb::RepeatedPtrField<NodeDef>& nodes, NodeId first, const Pruning& pruning,
                        Callback<NodeDef&(int)> own) {
    NameSet removed;
    for (int i = 0; i < nodes.size(); ++i) {
        if (pruning.isRemoved.at(first + i)) {
            removed.insert(nodes[i].name());
        }
    }
    for (const auto& [id, change] : pruning.changes) {
        applyChange(own(id - first), change);
    }
    const auto awaitsRemoved = [&](std::string_view input) {
        return input.starts_with('^') && removed.contains(input.substr(1));
    };
    for (int i = 0; i < nodes.size(); ++i) {
        if (!pruning.isRemoved[first + i] && std::ranges::any_of(nodes[i].input(), awaitsRemoved)) {
            auto& inputs = *own(i).mutable_input();
            inputs.erase(std::remove_if(inputs.begin(), inputs.end(), awaitsRemoved), inputs.end());
        }
    }
    return removed;
}

/// `isErased` takes each item with its position.
template <class Item, class Test>
void eraseFrom(pb::RepeatedPtrField<Item>& items, Test isErased) {
    int kept = 0;
    for (int i = 0; i < items.size(); ++i) {
        if (!isErased(items[i], i)) {
            items.SwapElements(kept++, i);
        }
    }
    items.DeleteSubrange(kept, items.size() - kept);
}

}  // namespace

void pruneGraph(MessageDraft& draft, int graph, const Pruning& pruning) {
    const auto own = [&](NodeId id) -> NodeDef& { return draft.ownNode(graph, id); };
    removeEverywhere(draft, graph, changeRemaining(draft.graph(graph).node(), 0, pruning, own));
}

void pruneFunction(MessageDraft& draft, int graph, const Function& function, const Pruning& pruning) {
    auto& library = *draft.ownLibrary(graph).mutable_function();
    std::string& bytes = *std::ranges::find(library, function.name, functionNameIn);
    pb::Arena arena;
    tensorflow::FunctionDef& proto = parseFunction(bytes, arena);
    const auto own = [&](int position) -> NodeDef& { return *proto.mutable_node_def(position); };
    const NameSet removed = changeRemaining(proto.node_def(), function.argumentCount, pruning, own);

    NameSet lostResults;
    eraseFrom(*proto.mutable_control_ret(), [&](const tensorflow::StringEntry& result, int) {
        if (removed.contains(result.value())) {
            lostResults.insert(result.key());
        }
        return removed.contains(result.value());
    });
    tensorflow::OpDef& signature = *proto.mutable_signature();
    eraseFrom(*signature.mutable_control_output(),
              [&](const std::string& name, int) { return lostResults.contains(name); });
    eraseFrom(*signature.mutable_input_arg(), [&](const auto&, int id) -> bool { return pruning.isRemoved[id]; });
    eraseFrom(*proto.mutable_node_def(), [&](const NodeDef& node, int) { return removed.contains(node.name()); });
    forgetArgumentNotes(proto);
    bytes = proto.SerializeAsString();
}

}  // namespace tensorscope
