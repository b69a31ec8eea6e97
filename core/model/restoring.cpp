#include "core/model/restoring.h"

#include "core/base/lazy.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/kernels/strided.h"
#include "core/model/tracing.h"
#include "core/model/unreadable_source.h"
#include "core/model/variable_search.h"

#include <unordered_set>

namespace tensorscope {
namespace {

/// What a restore op asks of a checkpoint.
struct Request {
    std::string key;
    /// Such as "289 3 97,96:0,3"; empty for the whole tensor.
    std::string slice;
};

/// Reads the requests of RestoreV2, Restore and RestoreSlice nodes from their constant inputs.
class RequestReader {
public:
    explicit RequestReader(const Graph& graph) : graph_(graph) {}

    /// The request whose result reaches that input of `consumer`, if one does.
    std::optional<Request> behind(const Node& consumer, int input) {
        const Output restored = originOfInput(graph_, consumer, input);
        if (restored.node == noNode || !isOneOf(graph_[restored.node], {"RestoreV2", "Restore", "RestoreSlice"})) {
            return std::nullopt;
        }
        const std::string* key = textAt(restored, 1);
        const std::string* slice = textAt(restored, 2);
        return key == nullptr ? std::nullopt : std::optional<Request>({*key, slice != nullptr ? *slice : ""});
    }

private:
    const std::string* textAt(Output restored, int input) {
        const NodeId list = originOfInput(graph_, graph_[restored.node], input).node;
        const TensorSourcePointer source = list != noNode ? constantOf(graph_[list]) : nullptr;
        if (!source || source->dtype() != DType::String || !source->knownDamage().empty()) {
            return nullptr;
        }
        Tensor& texts = lists_[list];
        if (!texts) {
            texts = source->read();
        }
        return restored.index < texts.count() ? texts.data<std::string>() + restored.index : nullptr;
    }

    const Graph& graph_;
    std::unordered_map<NodeId, Tensor> lists_;
};

Request requestByName(const Variable& variable) {
    if (variable.def == nullptr || !variable.def->saveSliceInfo) {
        return {variable.name, ""};
    }
    const SaveSliceInfo& part = *variable.def->saveSliceInfo;
    std::vector<std::string> extents;
    for (std::size_t axis = 0; axis < std::min(part.offset.size(), part.shape.size()); ++axis) {
        extents.push_back(fmt::format("{},{}", part.offset[axis], part.shape[axis]));
    }
    return {part.fullName, fmt::format("{} {}", fmt::join(part.fullShape, " "), fmt::join(extents, ":"))};
}

struct Block {
    Indices begin;
    Shape shape;
};

Index sliceNumber(std::string_view text) {
    const Index number = parseNumber<Index>(text).value_or(-1);
    require(number >= 0, "its slice has '{}' for a size", text);
    return number;
}

Block blockOf(const Request& request, const Shape& stored) {
    const std::vector<std::string_view> words = split(request.slice, ' ');
    Shape whole;
    for (const std::string_view size : std::span(words).first(words.size() - 1)) {
        whole.append(sliceNumber(size));
    }
    require(whole == stored, "it is a part of a tensor of shape {}, but '{}' is stored with shape {}", whole,
            request.key, stored);
    const std::vector<std::string_view> extents = split(words.back(), ':');
    require(std::ssize(extents) == whole.rank(), "its slice '{}' has the wrong rank", request.slice);
    Block block{Indices(whole.rank()), whole};
    for (int axis = 0; axis < whole.rank(); ++axis) {
        if (const std::vector<std::string_view> extent = split(extents[axis], ','); extents[axis] != "-") {
            block.begin[axis] = sliceNumber(extent.front());
            block.shape.set(axis, sliceNumber(extent.back()));
            require(extent.size() == 2 && block.shape[axis] <= whole[axis] - block.begin[axis],
                    "its slice '{}' does not lie in the tensor", request.slice);
        }
    }
    return block;
}

/// The parts of one tensor share a single reading of it.
class PartSource final : public TensorSource {
public:
    PartSource(TensorSourcePointer whole, std::shared_ptr<const Lazy<Tensor>> loaded, const Block& block)
        : TensorSource(whole->dtype(), block.shape),
          whole_(std::move(whole)),
          loaded_(std::move(loaded)),
          begin_(block.begin) {}

    Tensor read() const override {
        return kernels::slice(loaded_->get([&] { return whole_->read(); }), begin_, shape());
    }
    std::string knownDamage() const override { return whole_->knownDamage(); }

private:
    TensorSourcePointer whole_;
    std::shared_ptr<const Lazy<Tensor>> loaded_;
    Indices begin_;
};

class Binder {
public:
    explicit Binder(const TensorStore& store) : store_(store) {}

    void bind(Variable& variable, const Request& request) {
        variable.stored = store_.find(request.key);
        try {
            variable.restored = valueFor(variable, request);
            variable.shape = variable.restored->shape();
        } catch (const Error& error) {
            variable.restored = unreadableValue(variable.dtype, variable.shape,
                                                fmt::format("variable '{}' cannot be restored from {}: {}",
                                                            variable.name, store_.path(), error.what()));
        }
    }

private:
    TensorSourcePointer valueFor(const Variable& variable, const Request& request) {
        require(variable.stored != nullptr, "the checkpoint has no tensor '{}'", request.key);
        TensorSourcePointer source = variable.stored->source;
        if (!request.slice.empty()) {
            std::shared_ptr<const Lazy<Tensor>>& loaded = wholes_[variable.stored];
            loaded = loaded ? loaded : std::make_shared<const Lazy<Tensor>>();
            source = std::make_shared<PartSource>(source, loaded, blockOf(request, source->shape()));
        }
        require(source->dtype() == variable.dtype, "its dtype is {}, but '{}' is stored as {}", variable.dtype,
                request.key, source->dtype());
        if (!compatible(source->shape(), variable.shape)) {
            fail("its shape is {}, but '{}' is stored with shape {}", variable.shape, request.key, source->shape());
        }
        return source;
    }

    const TensorStore& store_;
    std::unordered_map<const StoredTensor*, std::shared_ptr<const Lazy<Tensor>>> wholes_;
};

std::optional<TableRestore> tableRestoreOf(const Graph& graph, NodeId import, RequestReader& requests,
                                           const TensorStore& store) {
    const NodeId table = originOfInput(graph, graph[import], 0).node;
    const std::optional<Request> keys = requests.behind(graph[import], 1);
    const std::optional<Request> values = requests.behind(graph[import], 2);
    if (table == noNode || !keys || !values) {
        return std::nullopt;
    }
    const auto sourceFor = [&](const Request& request) -> TensorSourcePointer {
        if (const StoredTensor* stored = store.find(request.key)) {
            return stored->source;
        }
        return std::make_shared<UnreadableSource>(DType::Invalid, Shape{},
                                                  fmt::format("{} has no tensor '{}'", store.path(), request.key));
    };
    return TableRestore{table, import, sourceFor(*keys), sourceFor(*values)};
}

void markTrainable(const MetaGraph& metaGraph, std::span<Variable> variables) {
    const std::unordered_set<std::string_view> keys(metaGraph.trainableKeys.begin(), metaGraph.trainableKeys.end());
    for (Variable& variable : variables) {
        if (!variable.trainable && variable.stored != nullptr && !keys.empty()) {
            variable.trainable = keys.contains(variable.stored->name);
        }
    }
}

/// The nodes that restoring may run. A bare graph has no saver to name its restore op, but often has the op.
std::vector<NodeId> restoringNodes(const Graph& graph, const MetaGraph& metaGraph) {
    const NodeId restoreOp = graph.find(parseTensorName(metaGraph.restoreOp).node);
    return restoreOp == noNode ? allNodes(graph) : dependencyOrder(graph.nodes(), std::array{restoreOp});
}

}  // namespace

std::vector<std::string> restoreKeys(const Graph& graph, const MetaGraph& metaGraph,
                                     std::span<const Variable> variables) {
    std::vector<std::string> keys;
    for (const Variable& variable : variables) {
        keys.push_back(metaGraph.restoreOp.empty() ? requestByName(variable).key : "");
    }
    const VariableIndex index(graph, variables);
    RequestReader requests(graph);
    for (const NodeId id : restoringNodes(graph, metaGraph)) {
        const auto position =
            isAssignment(graph[id]) ? index.find(originOfInput(graph, graph[id], 0).node) : std::nullopt;
        if (const auto request = position ? requests.behind(graph[id], 1) : std::nullopt) {
            keys[*position] = request->key;
        }
    }
    return keys;
}

std::vector<TableRestore> bindToStore(const Graph& graph, const MetaGraph& metaGraph, const TensorStore& store,
                                      std::span<Variable> variables) {
    const VariableIndex index(graph, variables);
    RequestReader requests(graph);
    std::vector<std::optional<Request>> traced(variables.size());
    std::vector<TableRestore> tables;
    for (const NodeId id : restoringNodes(graph, metaGraph)) {
        const Node& node = graph[id];
        if (isAssignment(node)) {
            const auto position = index.find(originOfInput(graph, node, 0).node);
            if (position && !(traced[*position] && store.find(traced[*position]->key) != nullptr)) {
                if (auto request = requests.behind(node, 1)) {
                    traced[*position] = std::move(request);
                }
            }
        } else if (isOneOf(node, {"LookupTableImport", "LookupTableImportV2"})) {
            if (auto table = tableRestoreOf(graph, id, requests, store)) {
                tables.push_back(std::move(*table));
            }
        }
    }

    Binder binder(store);
    for (std::size_t i = 0; i < variables.size(); ++i) {
        const bool isTracedKeyStored = traced[i] && store.find(traced[i]->key) != nullptr;
        if (const Request named = requestByName(variables[i]); !isTracedKeyStored && store.find(named.key) != nullptr) {
            binder.bind(variables[i], named);
        } else if (traced[i]) {
            binder.bind(variables[i], *traced[i]);
        }
    }
    markTrainable(metaGraph, variables);
    return tables;
}

}  // namespace tensorscope
