#include "core/analysis/divergence.h"

#include "core/base/progress.h"
#include "core/model/graph_view.h"
#include "core/model/session.h"
#include "core/model/tracing.h"

namespace tensorscope {
namespace {

struct Computed {
    std::string name;
    /// Null in a branch that was not taken.
    TensorSourcePointer value;
    NodeId node = noNode;
    /// Its op only hands on a weight or another tensor, so that a difference never starts there.
    bool isHandedOn = false;
};

using Trace = std::vector<Computed>;

/// One side's run.
class Tracer {
public:
    Tracer(const NetworkPointer& network, std::span<const StoredTensor> inputs, std::string_view signature)
        : network_(network), entry_(network->entryPoint(signature)) {
        for (const StoredTensor& stored : inputs) {
            const bool isTheOnlyInput = inputs.size() == 1 && entry_.inputs.size() == 1 &&
                                        network->graph().find(parseTensorName(stored.name).node) == noNode;
            const auto named =
                isTheOnlyInput ? entry_.inputs.begin() : std::ranges::find(entry_.inputs, stored.name, &Endpoint::name);
            job_.inputs.push_back(
                {named != entry_.inputs.end() ? *named : network->asInput(network->findTensor(stored.name)),
                 stored.source->read()});
        }
        job_.allowDeadFetches = true;
    }

    void fetchAll() {
        const Graph& graph = network_->graph();
        for (const Output tensor : onTheWayTo(tensorsOf(entry_.outputs))) {
            const Node& node = graph[tensor.node];
            fetch(graph.tensorName(tensor), tensor);
            trace_.back().isHandedOn =
                isIdentity(node) || isPlaceholder(node) || isOneOf(node, {"Const", "ReadVariableOp"});
        }
        for (const Endpoint& output : entry_.outputs) {
            if (const auto listed = std::ranges::find(trace_, output.name, &Computed::name); listed != trace_.end()) {
                listed->isHandedOn = false;
            } else {
                fetch(output.name, network_->findTensor(output.name, entry_.outputs));
            }
        }
    }

    void fetchNamesOf(const TensorStore& reference) {
        std::multimap<Output, std::string> wanted;
        std::vector<Output> tensors;
        for (const StoredTensor& stored : reference.tensors()) {
            tensors.push_back(network_->findTensor(stored.name, entry_.outputs));
            wanted.emplace(tensors.back(), stored.name);
        }
        std::vector<Output> order = onTheWayTo(tensors);
        order.insert(order.end(), tensors.begin(), tensors.end());
        for (const Output tensor : order) {
            while (const auto entry = wanted.extract(tensor)) {
                fetch(entry.mapped(), tensor);
            }
        }
    }

    Trace run(Progress& progress) && {
        const Tensors results = Session(network_).run(job_, progress);
        for (std::size_t i = 0; i < trace_.size(); ++i) {
            trace_[i].value = results[i] ? sourceOf(results[i]) : nullptr;
        }
        return std::move(trace_);
    }

private:
    std::vector<Output> onTheWayTo(std::span<const Output> outputs) const {
        std::vector<Output> fed;
        for (const Input& input : job_.inputs) {
            fed.push_back(input.endpoint.tensor);
        }
        return tensorsOnTheWay(*network_, outputs, fed);
    }

    void fetch(const std::string& name, Output tensor) {
        job_.fetches.push_back(tensor);
        trace_.push_back({name, nullptr, tensor.node});
    }

    NetworkPointer network_;
    const EntryPoint& entry_;
    Job job_;
    Trace trace_;
};

/// The side's own graph, or the other's with this side's weights.
NetworkPointer networkOf(const DiffSide& side, const DiffSide& other) {
    if (side.network) {
        return side.network;
    }
    requireGraph(*other.model);
    require(side.model->stored != nullptr, "{} holds neither a graph nor weights", side.model->path);
    const auto model = std::make_shared<Model>(*other.model);
    model->stored = side.model->stored;
    const auto index = &other.network->metaGraph() - other.model->metaGraphs.data();
    return std::make_shared<const Network>(model, model->metaGraphs[index]);
}

Difference candidateOf(const Computed& a, const Computed& b) {
    Difference candidate{.name = a.name, .sources = {a.value, b.value}, .node = a.node};
    if (a.value && b.value) {
        noteChange(candidate.changes, "dtype", nameOf(a.value->dtype()), nameOf(b.value->dtype()));
        noteChange(candidate.changes, "shape", a.value->shape().text(), b.value->shape().text());
    } else {
        noteChange(candidate.changes, "branch", a.value ? "taken" : "not taken", b.value ? "taken" : "not taken");
    }
    return candidate;
}

std::vector<Difference> pairByName(const Trace& a, const Trace& b) {
    std::unordered_map<std::string_view, const Computed*> byName;
    for (const Computed& tensor : b) {
        byName.emplace(tensor.name, &tensor);
    }
    std::vector<Difference> candidates;
    for (const Computed& tensor : a) {
        if (const auto found = byName.find(tensor.name);
            found != byName.end() && !(tensor.isHandedOn && found->second->isHandedOn)) {
            candidates.push_back(candidateOf(tensor, *found->second));
        }
    }
    return candidates;
}

}  // namespace

bool comparesWithReference(const DiffSide& a, const DiffSide& b) {
    return (a.network && b.model->format == Format::Tensors) || (b.network && a.model->format == Format::Tensors);
}

Divergence diffRuns(const DiffSide& a, const DiffSide& b, std::span<const StoredTensor> inputs,
                    std::string_view signature, const Tolerance& tolerance, Progress& progress) {
    const TensorStore* reference = comparesWithReference(a, b) ? (a.network ? b : a).model->stored.get() : nullptr;
    const auto traceOf = [&](const NetworkPointer& network, const std::string& path) {
        return withSubject(path, [&] {
            Tracer tracer(network, inputs, signature);
            reference != nullptr ? tracer.fetchNamesOf(*reference) : tracer.fetchAll();
            return std::move(tracer).run(progress);
        });
    };

    std::vector<Difference> candidates;
    if (reference == nullptr) {
        const Trace first = traceOf(networkOf(a, b), a.model->path);
        candidates = pairByName(first, traceOf(networkOf(b, a), b.model->path));
    } else {
        const DiffSide& runnable = a.network ? a : b;
        for (const Computed& computed : traceOf(runnable.network, runnable.model->path)) {
            const Computed expected{computed.name, reference->find(computed.name)->source};
            candidates.push_back(a.network ? candidateOf(computed, expected) : candidateOf(expected, computed));
            // A reference is often kept in a wider dtype.
            std::erase_if(candidates.back().changes, [&](const std::string& change) {
                return change.starts_with("dtype") && areComparable(*computed.value, *expected.value);
            });
        }
    }
    require(!candidates.empty(), "{} and {} compute no tensor of the same name", a.model->path, b.model->path);

    Divergence divergence{keepDiffering(std::move(candidates), tolerance, progress), {}};
    for (Difference& difference : divergence.computed.differences) {
        difference.node = a.network ? difference.node : noNode;
    }
    if (!divergence.computed.differences.empty()) {
        divergence.firstNode = parseTensorName(divergence.computed.differences.front().name).node;
    }
    return divergence;
}

}  // namespace tensorscope
