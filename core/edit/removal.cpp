#include "core/edit/removal.h"

#include "core/base/error.h"
#include "core/edit/removal_plan.h"
#include "core/edit/row_finder.h"
#include "core/edit/tensor_edits.h"
#include "core/formats/editing/graph_editor.h"
#include "core/formats/editing/object_graphs.h"
#include "core/graph/state.h"
#include "core/model/tracing.h"

namespace tensorscope {
namespace {

struct Unwanted {
    NameSet keys;
    /// Nodes, and variables by their shared names.
    NameSet nodes;
};

std::vector<NodeId> rootsOf(const Network& network, const Unwanted& unwanted) {
    NameSet variables = unwanted.nodes;
    for (const Variable& variable : network.variables()) {
        if (variable.stored != nullptr && unwanted.keys.contains(variable.stored->name)) {
            variables.insert(variable.name);
        }
    }
    const Graph& graph = *network.metaGraph().graph;
    std::vector<NodeId> roots = allNodes(graph);
    std::erase_if(roots, [&](NodeId id) {
        const Node& node = graph[id];
        return !unwanted.nodes.contains(node.name) && !(isVariable(node) && variables.contains(resourceKey(node)));
    });
    return roots;
}

void requireEssentials(const RemovalPlan& plan, const Network& network, const Unwanted& unwanted) {
    const MetaGraph& metaGraph = network.metaGraph();
    const Graph& graph = *metaGraph.graph;
    for (const EntryPoint& entry : network.entryPoints()) {
        const bool isSignature = !entry.key.empty();
        for (const Endpoint& output : entry.outputs) {
            if (const NodeId id = output.tensor.node;
                id < graph.size() && (isSignature || !unwanted.nodes.contains(graph[id].name))) {
                plan.requireKept(id, "output", output.name);
            }
        }
        for (const Endpoint& input : isSignature ? std::span(entry.inputs) : std::span<const Endpoint>()) {
            plan.requireKept(input.tensor.node, "signature's input", input.name);
        }
    }
    plan.requireKept(graph.find(metaGraph.restoreOp), "saver's op", metaGraph.restoreOp);
    for (const std::string& name : metaGraph.initOps) {
        plan.requireKept(graph.find(name), "init op", name);
    }
    for (const Variable& variable : network.variables()) {
        if (variable.node < graph.size() && !plan.isRemoved(variable.node) && variable.initializer < graph.size()) {
            plan.requireKept(variable.initializer, "initializer of", variable.name);
        }
    }
}

/// TensorFlow 2 saves and restores in functions that take every variable.
Pruning pruningOf(const Function& saver, const FunctionLibrary& library, std::span<const int> arguments,
                  const NameSet& keys) {
    require(arguments.empty() || arguments.back() < saver.argumentCount, "function '{}' is given too many arguments",
            saver.name);
    const Graph& body = *saver.body;
    const RemovalPlan plan(body, library, arguments, keys, RemovalPlan::Place::SaverFunction);
    for (const Output result : saver.results) {
        plan.requireKept(result.node, "function", saver.name);
    }
    for (NodeId id = 0; id < body.size(); ++id) {
        // It might restore other things too.
        if (!calledFunctions(body[id], library).empty()) {
            plan.requireKept(id, "function", saver.name);
        }
    }
    return plan.pruning();
}

void removeFromGraph(GraphEditor& editor, int index, const Network& network, const Unwanted& unwanted) {
    const Graph& graph = *network.metaGraph().graph;
    const RemovalPlan plan(graph, network.library(), rootsOf(network, unwanted), unwanted.keys,
                           RemovalPlan::Place::MainGraph);
    requireEssentials(plan, network, unwanted);
    for (const NodeId call : plan.saverCalls()) {
        const Function& saver = network.library().get(graph[call].function("f").name);
        editor.prune(index, saver, pruningOf(saver, network.library(), plan.droppedInputsOf(call), unwanted.keys));
    }
    editor.prune(index, plan.pruning());
}

/// TensorFlow 2 cannot rebuild an optimizer's slot without the variable that it is for.
void addSlots(const TensorStore& store, NameSet& keys) {
    for (const StoredTensor& tensor : store.tensors()) {
        const std::size_t slot = tensor.name.find("/.OPTIMIZER_SLOT/");
        if (slot != std::string::npos && keys.contains(tensor.name.substr(0, slot) + "/.ATTRIBUTES/VARIABLE_VALUE")) {
            keys.insert(tensor.name);
        }
    }
}

Snapshot removeUnwanted(const Snapshot& model, Unwanted unwanted) {
    const bool hasObjects = hasObjectGraph(*model);
    if (hasObjects) {
        if (!unwanted.nodes.empty()) {
            fail("'{}' cannot be removed: of a TensorFlow 2 SavedModel, only stored variables can",
                 *unwanted.nodes.begin());
        }
        addSlots(*model->stored, unwanted.keys);
    }
    const Snapshot withKeys =
        model->stored ? withStored(model, withKeysChanged(model->stored->tensors(), {}, unwanted.keys)) : model;
    if (model->metaGraphs.empty()) {
        return withKeys;
    }
    GraphEditor editor(model);
    for (int index = 0; index < std::ssize(model->metaGraphs); ++index) {
        removeFromGraph(editor, index, Network(model, model->metaGraphs[index]), unwanted);
        if (hasObjects) {
            editor.removeObjects(index, *model->stored, unwanted.keys);
        }
    }
    return editor.finish(withKeys->stored);
}

}  // namespace

Snapshot remove(const Snapshot& model, std::span<const std::string> names) {
    require(!names.empty(), "nothing is named to remove");
    const RowFinder finder(model);
    const Graph* graph = finder.network() ? finder.network()->metaGraph().graph.get() : nullptr;
    Unwanted unwanted;
    for (const std::string& name : names) {
        const bool isKey = model->stored != nullptr && model->stored->find(name) != nullptr;
        const NodeId id = graph != nullptr ? graph->find(parseTensorName(name).node) : noNode;
        if (!isKey && id != noNode && !isVariable((*graph)[id])) {
            unwanted.nodes.insert((*graph)[id].name);
            continue;
        }
        for (const TensorRow* row : finder.matching(name, RowFinder::Takes::OptimizerStateToo)) {
            if (row->stored != nullptr) {
                unwanted.keys.insert(row->name);
                continue;
            }
            unwanted.nodes.insert(row->name);
            if (row->variable != nullptr) {
                unwanted.keys.insert(finder.keyOf(*row->variable));
            }
        }
    }
    return removeUnwanted(model, std::move(unwanted));
}

Snapshot removeOptimizerState(const Snapshot& model) {
    Unwanted unwanted;
    for (const StoredTensor& tensor : model->stored ? model->stored->tensors() : std::span<const StoredTensor>()) {
        // Averages are what many models are evaluated with, and what old batch norms keep their statistics in.
        const bool isAverage = tensor.name.find("ExponentialMovingAverage") != std::string::npos;
        if (tensor.role == StoredTensor::Role::OptimizerState && !isAverage) {
            unwanted.keys.insert(tensor.name);
        }
    }
    require(!unwanted.keys.empty(), "{} stores no optimizer state", model->path);
    return removeUnwanted(model, std::move(unwanted));
}

}  // namespace tensorscope
