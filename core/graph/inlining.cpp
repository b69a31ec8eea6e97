#include "core/graph/inlining.h"

#include "core/base/error.h"
#include "core/graph/routing.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace tensorscope {
namespace {

/// Past these, calls stay calls: a few nested functions can stand for more nodes than memory holds.
constexpr std::size_t mostNodes = 2'000'000;
constexpr int deepestNesting = 100;

bool isPlainCall(const Node& node, const FunctionLibrary& library) {
    return node.opName == "StatefulPartitionedCall" || node.opName == "PartitionedCall" ||
           (node.op == nullptr && library.contains(node.opName));
}

bool branchesOrLoops(const Node& node) {
    const Routing routing = routingOf(node);
    return routing == Routing::Switch || routing == Routing::Enter;
}

class Inliner {
public:
    Inliner(const Graph& graph, const FunctionLibrary& library, const OpRegistry& ops)
        : library_(library),
          ops_(ops),
          nodes_(graph.nodes().begin(), graph.nodes().end()),
          origins_(nodes_.size()),
          hasRouting_(std::ranges::any_of(nodes_, branchesOrLoops)) {
        for (const Node& node : nodes_) {
            names_.insert(node.name);
        }
    }

    std::vector<Node> run() && {
        for (NodeId id = 0; id < std::ssize(nodes_); ++id) {
            if (const Function* function = calleeOf(nodes_[id])) {
                if (mayExpand(id, *function)) {
                    expand(id, *function);
                } else if (nodes_[id].op == nullptr) {
                    spellAsCallOp(nodes_[id], *function);
                }
            }
        }
        return std::move(nodes_);
    }

private:
    /// The call from which a node came.
    struct Origin {
        NodeId call = noNode;
        const Function* function = nullptr;
    };

    const Function* calleeOf(const Node& node) const {
        if (!isPlainCall(node, library_) || !node.missingInputs.empty()) {
            return nullptr;
        }
        try {
            return &library_.callee(node.op == nullptr ? FunctionName{node.opName, node.attributes}
                                                       : node.function("f"));
        } catch (const Error&) {
            return nullptr;  // a run that reaches the call reports this
        }
    }

    /// With all its own calls inlined, but for those that recur or lie too deep.
    std::size_t expandedSize(const Function& function, int depth = 0) {
        if (depth >= deepestNesting) {
            return 0;
        }
        if (const auto [known, isNew] = expandedSizes_.try_emplace(&function, 0); !isNew) {
            return known->second;
        }
        std::size_t size = function.body->size();
        for (const Node& node : function.body->nodes()) {
            if (const Function* callee = calleeOf(node)) {
                size = std::min(size + expandedSize(*callee, depth + 1), mostNodes);
            }
        }
        return expandedSizes_[&function] = size;
    }

    bool mayExpand(NodeId id, const Function& function) {
        int depth = 0;
        for (Origin origin = origins_[id]; origin.call != noNode; origin = origins_[origin.call]) {
            if (origin.function == &function || ++depth >= deepestNesting) {
                return false;
            }
        }
        return std::ssize(nodes_[id].inputs) == function.argumentCount &&
               nodes_.size() + expandedSize(function) <= mostNodes;
    }

    void setOp(Node& node, std::string_view name) const {
        node.opName = name;
        node.op = ops_.find(name);
    }

    void spellAsCallOp(Node& node, const Function& function) const {
        setOp(node, "StatefulPartitionedCall");
        node.attributes = {{"f", FunctionName{function.name, node.attributes}},
                           {"Tin", std::vector<DType>(node.inputs.size())},
                           {"Tout", std::vector<DType>(function.results.size())}};
    }

    void append(Node node, Origin origin) {
        while (!names_.insert(node.name).second) {
            node.name += '_';
        }
        nodes_.push_back(std::move(node));
        origins_.push_back(origin);
    }

    void expand(NodeId callId, const Function& function) {
        const Node call = nodes_[callId];
        const auto first = static_cast<NodeId>(nodes_.size());
        // Where branches and loops are made of nodes, a body's constants must share the arguments' fate.
        std::vector<NodeId> starters = call.controlInputs;
        if (hasRouting_ && function.argumentCount > 0) {
            starters.push_back(first);
        }
        for (NodeId id = 0; id < function.body->size(); ++id) {
            Node node = (*function.body)[id];
            node.name = call.name + "/" + node.name;
            relocate(node.inputs, node.controlInputs, first);
            if (id < function.argumentCount) {
                setOp(node, "Identity");
                node.inputs = {call.inputs[id]};
                node.controlInputs = call.controlInputs;
            } else if (node.inputs.empty() && node.controlInputs.empty()) {
                node.controlInputs = starters;
            } else if (const auto* frame = std::get_if<std::string>(node.attributes.find("frame_name"))) {
                node.attributes = node.attributes.with("frame_name", call.name + "/" + *frame);
            }
            append(std::move(node), {callId, &function});
        }
        hasRouting_ |= std::ranges::any_of(function.body->nodes(), branchesOrLoops);

        Node& results = nodes_[callId];
        setOp(results, "IdentityN");
        results.inputs = function.results;
        results.controlInputs = function.controlResults;
        relocate(results.inputs, results.controlInputs, first);
        if (results.inputs.empty()) {
            results.controlInputs.insert(results.controlInputs.end(), starters.begin(), starters.end());
        }
        const auto* dtypes = std::get_if<std::vector<DType>>(call.attributes.find("Tout"));
        const bool isTyped = dtypes != nullptr && dtypes->size() == results.inputs.size();
        results.attributes = {{"T", isTyped ? *dtypes : std::vector<DType>(results.inputs.size())},
                              {"_inlined", FunctionName{function.name}}};
    }

    static void relocate(std::vector<Output>& inputs, std::vector<NodeId>& controls, NodeId first) {
        for (Output& input : inputs) {
            input.node += input.node == noNode ? 0 : first;
        }
        for (NodeId& control : controls) {
            control += first;
        }
    }

    const FunctionLibrary& library_;
    const OpRegistry& ops_;
    std::vector<Node> nodes_;
    std::vector<Origin> origins_;
    std::unordered_set<std::string> names_;
    std::unordered_map<const Function*, std::size_t> expandedSizes_;
    bool hasRouting_;
};

}  // namespace

GraphPointer inlineCalls(const GraphPointer& graph, const FunctionLibrary& library, const OpRegistry& ops) {
    if (std::ranges::none_of(graph->nodes(), [&](const Node& node) { return isPlainCall(node, library); })) {
        return graph;
    }
    return std::make_shared<Graph>(Inliner(*graph, library, ops).run());
}

}  // namespace tensorscope
