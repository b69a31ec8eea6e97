#include "core/analysis/summary.h"

#include "core/graph/routing.h"
#include "core/model/graph_view.h"
#include "core/model/tracing.h"
#include "core/runtime/engine.h"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace tensorscope {
namespace {

/// As a double, which no shape can overflow.
double elementsOf(const Shape& shape) {
    double count = 1;
    for (const Index size : shape) {
        count *= static_cast<double>(size);
    }
    return count;
}

/// Small enough that sums of them cannot overflow either.
Index countOf(const Shape& shape) {
    constexpr double largest = 0x1p44;
    return shape.isComplete() ? static_cast<Index>(std::min(elementsOf(shape), largest)) : 0;
}

Index parametersOf(const Node& weight) {
    if (const TensorSourcePointer value = constantOf(weight)) {
        const bool isLearned = isFloating(value->dtype()) || isComplex(value->dtype()) || isQuantized(value->dtype());
        return isLearned && value->shape().rank() > 0 ? countOf(value->shape()) : 0;
    }
    const auto* shape = attributeIf<Shape>(weight, "shape");
    return shape != nullptr ? countOf(*shape) : 0;
}

Cost costOf(const NodeFacts& facts) {
    Cost cost{.ops = 1, .flops = std::max(facts.flops, 0.0)};
    bool isKnown = facts.flops >= 0;
    for (const Fact& output : facts.outputs) {
        if (isPlain(output.dtype) && output.shape.isComplete()) {
            cost.activationBytes += elementsOf(output.shape) * sizeOf(output.dtype);
        }
    }
    if (!facts.outputs.empty() && isPlain(facts.outputs.front().dtype)) {
        isKnown &= facts.outputs.front().shape.isComplete();
    }
    cost.unknownOps = isKnown ? 0 : 1;
    return cost;
}

std::vector<Endpoint> withBatchOfOne(std::vector<Endpoint> inputs) {
    for (Endpoint& input : inputs) {
        input.shape = likelyShape(input);
        if (input.shape.rank() > 0 && input.shape[0] == unknownSize) {
            input.shape.set(0, 1);
        }
    }
    return inputs;
}

/// Giving such an input tells shape inference nothing new.
bool isDeclaredSo(const Network& network, const Endpoint& input) {
    return input.tensor.node != noNode && network.graph()[input.tensor.node].opName == "Placeholder" &&
           network.asInput(input.tensor).shape == input.shape;
}

std::vector<NamedCost> listOf(const std::map<std::string_view, Cost>& costs) {
    std::vector<NamedCost> list;
    for (const auto& [name, cost] : costs) {
        list.push_back({std::string(name), cost});
    }
    return list;
}

std::vector<UnrunnableOp> unrunnableOps(const Network& network, const EntryPoint& entry) {
    std::map<std::string_view, UnrunnableOp> found;
    const auto check = [&](const Node& node) {
        if (std::string reason = whyNotRunnable(node, network.library()); !reason.empty()) {
            ++found.try_emplace(node.opName, UnrunnableOp{node.opName, std::move(reason), 0, node.name})
                  .first->second.count;
        }
    };
    std::vector<NodeId> path = pathOf(network, entry);
    const std::vector<NodeId> fed = nodesOf(tensorsOf(entry.inputs));
    const std::unordered_set<NodeId> isFed(fed.begin(), fed.end());
    std::erase_if(path, [&](NodeId id) { return isFed.contains(id); });
    for (const NodeId id : path) {
        check(network.graph()[id]);
    }
    forEachCalledNode(network.graph(), path, network.library(), check);

    std::vector<UnrunnableOp> ops;
    for (auto& [name, op] : found) {
        ops.push_back(std::move(op));
    }
    return ops;
}

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
    ops += other.ops;
    parameters += other.parameters;
    flops += other.flops;
    activationBytes += other.activationBytes;
    unknownOps += other.unknownOps;
    return *this;
}

Summary summarize(const Network& network, const EntryPoint& entry) {
    const Graph& graph = network.graph();
    Summary summary;
    summary.inputs = withBatchOfOne(entry.inputs);
    summary.byNode.resize(graph.size());
    summary.unrunnable = unrunnableOps(network, entry);
    const bool isAsDeclared =
        std::ranges::all_of(summary.inputs, [&](const Endpoint& input) { return isDeclaredSo(network, input); });
    const std::vector<NodeFacts> inferred =
        isAsDeclared ? std::vector<NodeFacts>{} : network.factsGiven(summary.inputs);
    const std::vector<NodeFacts>& facts = isAsDeclared ? network.facts() : inferred;
    const std::vector<ShownNode> view = defaultView(network, entry);

    std::vector<Index> uncounted(graph.size());
    for (const ShownNode& shown : view) {
        uncounted[shown.id] = shown.isWeight ? parametersOf(graph[shown.id]) : 0;
    }
    std::map<std::string_view, Cost> byOpType;
    std::map<std::string_view, Cost> byScope;
    for (const ShownNode& shown : view) {
        if (shown.isWeight) {
            continue;
        }
        const Node& node = graph[shown.id];
        Cost& cost = summary.byNode[shown.id];
        cost = isIdentity(node) ? Cost{.ops = 1} : costOf(facts[shown.id]);
        for (const Output input : shown.inputs) {
            cost.parameters += input.node != noNode ? std::exchange(uncounted[input.node], 0) : 0;
        }
        if (routingOf(node) == Routing::Enter) {
            uncounted[shown.id] = std::exchange(cost.parameters, 0);  // for the op in the loop that uses them
        }
        summary.total += cost;
        byOpType[node.opName] += cost;
        // The scopes of one name take space and time by the square of its length.
        constexpr std::size_t longestScope = 2048;
        const std::string_view name = std::string_view(node.name).substr(0, longestScope);
        for (std::size_t end = name.find('/'); end != std::string_view::npos; end = name.find('/', end + 1)) {
            byScope[name.substr(0, end)] += cost;
        }
    }
    summary.byScope = listOf(byScope);
    summary.byOpType = listOf(byOpType);
    std::ranges::stable_sort(summary.byOpType, std::greater{}, [](const NamedCost& type) { return type.cost.ops; });
    return summary;
}

StoredTotals totalsOf(const TensorStore& store) {
    StoredTotals totals{.tensors = std::ssize(store.tensors())};
    for (const StoredTensor& tensor : store.tensors()) {
        const Index count = countOf(tensor.source->shape());
        totals.parameters += tensor.role == StoredTensor::Role::Parameter ? count : 0;
        totals.optimizerValues += tensor.role == StoredTensor::Role::OptimizerState ? count : 0;
        totals.bytes += isPlain(tensor.source->dtype()) ? count * sizeOf(tensor.source->dtype()) : 0;
    }
    return totals;
}

}  // namespace tensorscope
