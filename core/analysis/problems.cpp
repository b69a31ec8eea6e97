#include "core/analysis/problems.h"

#include "core/analysis/name_endings.h"
#include "core/analysis/op_problems.h"
#include "core/analysis/statistics.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/graph/routing.h"
#include "core/graph/state.h"
#include "core/model/restoring.h"
#include "core/model/tensor_rows.h"
#include "core/model/tracing.h"

#include <unordered_set>

namespace tensorscope {
namespace {

using Problems = std::vector<Problem>;
using NodeSet = std::unordered_set<NodeId>;

std::string_view lastPart(std::string_view name) {
    return name.substr(name.rfind('/') + 1);
}

/// The stored tensors that no variable takes, among which a lacking one may be under another name.
class Leftovers {
public:
    explicit Leftovers(const Network& network) : store_(*network.model()->stored) {
        std::unordered_set<const StoredTensor*> taken;
        for (const Variable& variable : network.variables()) {
            taken.insert(variable.stored);
        }
        for (std::size_t i = 0; i < store_.tensors().size(); ++i) {
            if (const StoredTensor& tensor = store_.tensors()[i]; !taken.contains(&tensor)) {
                byType_[typeOf(tensor.source->dtype(), tensor.source->shape())].add(
                    tensor.objectPath.empty() ? tensor.name : tensor.objectPath, i);
            }
        }
    }

    /// The end of a message; empty if nothing is likely.
    std::string hintFor(const Variable& variable) const {
        const auto alike = byType_.find(typeOf(variable.dtype, variable.shape));
        if (alike == byType_.end()) {
            return {};
        }
        const NameEndings::Match match = *alike->second.nearest(variable.name);
        if (alike->second.size() > 1 && match.sharedLength < lastPart(variable.name).size()) {
            return {};
        }
        return fmt::format("; it may be stored as '{}', which has its dtype and shape and is not used",
                           store_.tensors()[match.id].name);
    }

private:
    static std::string typeOf(DType dtype, const Shape& shape) { return fmt::format("{} {}", dtype, shape); }

    const TensorStore& store_;
    std::unordered_map<std::string, NameEndings> byType_;
};

/// The variable or constant that an input is read from; noNode if it is computed.
NodeId weightBehind(const Graph& graph, const Node& node, std::size_t input) {
    if (input >= node.inputs.size()) {
        return noNode;
    }
    const NodeId origin = traceBack(graph, node.inputs[input], [](const Node& step) {
                              const Routing routing = routingOf(step);
                              return routing == Routing::Identity || routing == Routing::Enter ||
                                     routing == Routing::Switch || step.opName == "ReadVariableOp";
                          }).node;
    return origin != noNode && (isVariable(graph[origin]) || constantOf(graph[origin])) ? origin : noNode;
}

/// The keys of the variables that a run reads, and that neither it nor an init op first assigns to.
std::unordered_set<std::string> variablesNeedingValues(const Graph& graph, std::span<const NodeId> reached) {
    std::unordered_set<std::string> keys;
    for (const NodeId id : reached) {
        if (isVariable(graph[id])) {
            keys.insert(resourceKey(graph[id]));
        }
    }
    for (const NodeId id : reached) {
        if (const NodeId target = isAssignment(graph[id]) ? weightBehind(graph, graph[id], 0) : noNode;
            target != noNode) {
            keys.erase(resourceKey(graph[target]));
        }
    }
    return keys;
}

/// It is never meant to be saved, as a metric's count.
bool isLocal(const MetaGraph& metaGraph, const Variable& variable) {
    const auto locals = std::ranges::find(metaGraph.collections, "local_variables", &Collection::name);
    return variable.def != nullptr && locals != metaGraph.collections.end() &&
           std::ranges::count(locals->entries, variable.def->variableName) > 0;
}

std::string whyNotRestored(const Network& network, const Variable& variable, bool needsValue) {
    const Model& model = *network.model();
    if (variable.restored) {
        // The damage of a stored tensor is reported under its own name.
        const bool isDamaged = variable.stored != nullptr && !variable.stored->source->knownDamage().empty();
        const std::string reason = isDamaged ? "" : variable.restored->knownDamage();
        const std::string preamble =
            fmt::format("variable '{}' cannot be restored from {}: ", variable.name, model.stored->path());
        return reason.starts_with(preamble) ? reason.substr(preamble.size()) : reason;
    }
    if (!needsValue || isLocal(network.metaGraph(), variable)) {
        return {};
    }
    if (model.stored) {
        return "the checkpoint has no tensor for it";
    }
    if (model.format == Format::SavedModel) {
        return "it has no value, since the SavedModel's checkpoint is missing";
    }
    return variable.initializer == noNode ? "it has neither a checkpoint nor an initializer to give it a value" : "";
}

void checkRestoring(const Network& network, std::span<const NodeId> reached, Problems& problems) {
    const std::unordered_set<std::string> needingValues = variablesNeedingValues(network.graph(), reached);
    const auto leftovers = network.model()->stored ? std::optional<Leftovers>(network) : std::nullopt;
    for (const Variable& variable : network.variables()) {
        const std::string reason = whyNotRestored(network, variable, needingValues.contains(variable.name));
        if (!reason.empty()) {
            const std::string hint = leftovers && variable.stored == nullptr ? leftovers->hintFor(variable) : "";
            problems.push_back({variable.name, reason + hint, variable.node, "",
                                variable.stored != nullptr ? variable.stored->name : variable.name});
        }
    }
    for (const TableRestore& table : network.tableRestores()) {
        if (const std::string reason = table.keys->knownDamage(); !reason.empty()) {
            problems.push_back({network.graph()[table.table].name, reason, table.table});
        }
    }
}

void checkDefinitions(const MetaGraph& metaGraph, Problems& problems) {
    for (const VariableDef& def : metaGraph.variableDefs) {
        const std::string name(parseTensorName(def.variableName).node);
        const auto expect = [&](std::string_view field, const std::string& tensorName) {
            if (!tensorName.empty() && !metaGraph.graph->findTensor(tensorName)) {
                problems.push_back(
                    {name, fmt::format("its VariableDef's {} is '{}', which is not in the graph", field, tensorName),
                     metaGraph.graph->find(name)});
            }
        };
        expect("variable_name", def.variableName);
        expect("initial_value_name", def.initialValueName);
        expect("initializer_name", def.initializerName);
        expect("snapshot_name", def.snapshotName);
    }
}

/// The weights that batch normalizations, fused or spelled out, take for their variances.
NodeSet variancesAmong(const Graph& graph, std::span<const NodeId> reached) {
    NodeSet variances;
    for (const NodeId id : reached) {
        const Node& node = graph[id];
        if (isOneOf(node, {"FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"})) {
            variances.insert(weightBehind(graph, node, 4));
        } else if (node.opName == "BatchNormWithGlobalNormalization") {
            variances.insert(weightBehind(graph, node, 2));
        } else if (const NodeId sum = node.opName == "Rsqrt" ? originOfInput(graph, node, 0).node : noNode;
                   sum != noNode && isOneOf(graph[sum], {"Add", "AddV2"})) {
            variances.insert(weightBehind(graph, graph[sum], 0));
        }
    }
    variances.erase(noNode);
    return variances;
}

bool isNamedVariance(const TensorRow& row) {
    const std::string_view name =
        lastPart(row.stored != nullptr && !row.stored->objectPath.empty() ? row.stored->objectPath : row.name);
    return name == "variance" || name.ends_with("moving_variance") || name.ends_with("running_var");
}

/// The weights of products, convolutions and normalizations.
NodeSet learnedAmong(const Graph& graph, std::span<const NodeId> reached) {
    NodeSet weights;
    for (const NodeId id : reached) {
        const Node& node = graph[id];
        const auto isKind = [&](std::string_view kind) { return node.opName.find(kind) != std::string::npos; };
        if (std::ranges::any_of(std::array{"MatMul", "Conv", "BiasAdd", "BatchNorm"}, isKind)) {
            for (std::size_t input = 0; input < node.inputs.size(); ++input) {
                weights.insert(weightBehind(graph, node, input));
            }
        }
    }
    return weights;
}

/// What the reached ops take their weights for.
struct Roles {
    NodeSet variances;
    NodeSet learned;
};

/// A constant may hold a NaN or an infinity on purpose: as a limit, a filler or a mask, which has one other value.
bool isDeliberate(const TensorRow& row, const Statistics& statistics, const Roles& roles) {
    return row.stored == nullptr && !roles.learned.contains(row.node) &&
           (row.shape.rank() == 0 || (statistics.nans == 0 && !(statistics.min < statistics.max)));
}

/// `rows` all have values.
void checkValues(std::span<const TensorRow> rows, const Roles& roles, Progress& progress, Problems& problems) {
    std::vector<TensorSourcePointer> sources;
    std::ranges::transform(rows, std::back_inserter(sources), &TensorRow::source);
    const std::vector<Result<Statistics>> results = statisticsOfEach(sources, progress);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const TensorRow& row = rows[i];
        const auto report = [&](const std::string& message) {
            problems.push_back({row.name, message, row.node, "", row.name});
        };
        if (!results[i]) {
            report(results[i].error().message);
            continue;
        }
        const Statistics& statistics = *results[i];
        for (const auto& [count, what] :
             {std::pair(statistics.nans, "NaN"), std::pair(statistics.infinities, "infinite")}) {
            if (count > 0 && !isDeliberate(row, statistics, roles)) {
                report(row.shape.count() == 1 ? fmt::format("its value is {}", what)
                                              : fmt::format("{} of its {} values {} {}", count, row.shape.count(),
                                                            count == 1 ? "is" : "are", what));
            }
        }
        if (statistics.min < 0 && (roles.variances.contains(row.node) || isNamedVariance(row))) {
            report(fmt::format("it is a variance, but has negative values, down to {:.6g}", statistics.min));
        }
    }
}

/// The stored tensors, and the reached constants that inference has no complaint about.
std::vector<TensorRow> weightsOf(const Model& model, const Network* network, std::span<const NodeId> reached) {
    std::vector<TensorRow> rows = tensorRows(model, network);
    std::erase_if(rows, [](const TensorRow& row) { return row.stored == nullptr; });
    for (const NodeId id : reached) {
        const Node& node = network->graph()[id];
        if (const TensorSourcePointer value = constantOf(node); value && network->facts()[id].problem.empty()) {
            rows.push_back(
                {.name = node.name, .dtype = value->dtype(), .shape = value->shape(), .source = value, .node = id});
        }
    }
    return rows;
}

}  // namespace

Problems findProblems(const Model& model, const Network* network, Progress& progress) {
    const CancelScope cancellable(progress);
    Problems problems;
    std::vector<NodeId> reached;
    Roles roles;
    if (network != nullptr) {
        progress.begin("Checking the graph");
        reached = reachedNodes(*network);
        roles = {variancesAmong(network->graph(), reached), learnedAmong(network->graph(), reached)};
        checkRestoring(*network, reached, problems);
        checkDefinitions(network->metaGraph(), problems);
        std::ranges::move(findOpProblems(*network, reached), std::back_inserter(problems));
    }
    checkValues(weightsOf(model, network, reached), roles, progress, problems);
    return problems;
}

}  // namespace tensorscope
