#include "core/edit/tensor_edits.h"

#include "core/base/error.h"
#include "core/edit/row_finder.h"
#include "core/edit/soundness.h"
#include "core/formats/checkpoint/tensor_roles.h"
#include "core/formats/editing/graph_editor.h"
#include "core/formats/tensors/safetensors.h"
#include "core/kernels/cast.h"
#include "core/kernels/strided.h"
#include "core/model/input_values.h"
#include "core/model/tracing.h"
#include "core/model/unreadable_source.h"

#include <unordered_set>

namespace tensorscope {
namespace {

class CastSource final : public TensorSource {
public:
    CastSource(TensorSourcePointer source, DType dtype)
        : TensorSource(dtype, source->shape()), source_(std::move(source)) {}

    Tensor read() const override { return kernels::cast(source_->read(), dtype()); }
    Tensor readRange(Index offset, Index count) const override {
        return kernels::cast(source_->readRange(offset, count), dtype());
    }
    void forEachPiece(Order order, Progress& progress, PieceVisitor visit) const override {
        source_->forEachPiece(order, progress,
                              [&](Index offset, const Tensor& piece) { visit(offset, kernels::cast(piece, dtype())); });
    }
    std::string knownDamage() const override { return source_->knownDamage(); }

private:
    TensorSourcePointer source_;
};

std::string labelOf(const TensorRow& row) {
    if (row.variable != nullptr && row.variable->shape == row.shape) {
        return row.variable->name;
    }
    return row.stored != nullptr && !row.stored->objectPath.empty() ? row.stored->objectPath : row.name;
}

/// Its name is empty for a row that cannot be changed.
EditableTensor editableOf(const RowFinder& finder, const TensorRow& row) {
    if (row.source != nullptr) {
        const bool isInFunction = row.stored == nullptr && row.node >= finder.network()->metaGraph().graph->size();
        return {isInFunction ? "" : row.name, row.source, row.stored == nullptr, labelOf(row)};
    }
    const SaveSliceInfo* slice = sliceOf(*row.variable);
    const Shape shape = slice != nullptr ? Shape(slice->fullShape) : row.shape;
    return {shape.isComplete() ? finder.keyOf(*row.variable) : "",
            unreadableValue(row.dtype, shape, fmt::format("'{}' has no value yet", row.name))};
}

std::vector<EditableTensor> editablesMatching(const RowFinder& finder, const std::string& name) {
    if (const TensorRow* row = finder.named(name)) {
        EditableTensor tensor = editableOf(finder, *row);
        require(!tensor.name.empty(), "'{}' cannot be changed, as {}", row->name,
                row->source != nullptr    ? "it lies within a function"
                : row->shape.isComplete() ? "the model's saver does not restore it"
                                          : "it has no stored value and no fixed shape");
        const Variable* variable = row->variable;
        const bool namesPart = variable != nullptr && name != tensor.name &&
                               parseTensorName(name).node == variable->name &&
                               variable->shape != tensor.source->shape();
        require(!namesPart, "'{}' is a part of the stored tensor '{}', so name that", name, tensor.name);
        return {std::move(tensor)};
    }
    std::vector<EditableTensor> tensors;
    for (const TensorRow* row : finder.matching(name, RowFinder::Takes::Parameters)) {
        if (EditableTensor tensor = editableOf(finder, *row); !tensor.name.empty()) {
            tensors.push_back(std::move(tensor));
        }
    }
    require(!tensors.empty(), "nothing that matches '{}' can be changed", name);
    return tensors;
}

Snapshot setConstants(const Snapshot& model, std::span<const EditableTensor> tensors) {
    GraphEditor editor(model);
    for (int index = 0; index < std::ssize(model->metaGraphs); ++index) {
        const Graph& graph = *model->metaGraphs[index].graph;
        for (const EditableTensor& tensor : tensors) {
            if (const NodeId id = graph.find(tensor.name); tensor.isConstant && id != noNode && constantOf(graph[id])) {
                editor.setAttribute(index, id, "value", tensor.source);
            }
        }
    }
    const auto maySteer = [](const EditableTensor& tensor) { return !isFloating(tensor.source->dtype()); };
    const Snapshot edited = editor.finish(model->stored);
    return std::ranges::any_of(tensors, maySteer) ? requireSound(model, edited) : edited;
}

std::vector<StoredTensor> storedTensors(const Model& model) {
    if (model.stored != nullptr) {
        return {model.stored->tensors().begin(), model.stored->tensors().end()};
    }
    // A new checkpoint must not replace one that did not open.
    if (!model.notices.empty()) {
        fail("{}: {}", model.path, model.notices.front());
    }
    return {};
}

}  // namespace

std::vector<EditableTensor> findEditable(const Snapshot& model, std::span<const std::string> names) {
    std::optional<RowFinder> finder;
    const MetaGraph* metaGraph = defaultMetaGraph(*model);
    std::vector<EditableTensor> found;
    for (const std::string& name : names) {
        const bool isKey = model->stored != nullptr && model->stored->find(name) != nullptr;
        const NodeId id = metaGraph != nullptr ? metaGraph->graph->find(parseTensorName(name).node) : noNode;
        if (const TensorSourcePointer value = id != noNode && !isKey ? constantOf((*metaGraph->graph)[id]) : nullptr) {
            found.push_back({(*metaGraph->graph)[id].name, value, true});
        } else {
            std::ranges::move(editablesMatching(finder ? *finder : finder.emplace(model), name),
                              std::back_inserter(found));
        }
    }
    std::unordered_set<std::string> seen;
    std::erase_if(found, [&](const EditableTensor& tensor) { return !seen.insert(tensor.name).second; });
    return found;
}

Tensor fittedTo(const EditableTensor& tensor, const Tensor& value) {
    const Shape& shape = tensor.source->shape();
    require(value.rank() == 0 || value.shape() == shape, "'{}' needs values of shape {}, but was given {}", tensor.name,
            shape, value.shape());
    const Tensor typed =
        withSubject(fmt::format("'{}'", tensor.name), [&] { return convertValues(value, tensor.source->dtype()); });
    return typed.shape() == shape ? typed : kernels::broadcastTo(typed, shape);
}

Snapshot setTensors(const Snapshot& model, std::span<const EditableTensor> tensors) {
    Snapshot edited = std::ranges::any_of(tensors, &EditableTensor::isConstant) ? setConstants(model, tensors) : model;
    if (std::ranges::all_of(tensors, &EditableTensor::isConstant)) {
        return edited;
    }
    std::vector<StoredTensor> stored = storedTensors(*model);
    const std::size_t oldCount = stored.size();
    for (const EditableTensor& tensor : tensors) {
        if (tensor.isConstant) {
            continue;
        }
        if (const StoredTensor* old = model->stored != nullptr ? model->stored->find(tensor.name) : nullptr) {
            stored[old - model->stored->tensors().data()].source = tensor.source;
        } else {
            stored.push_back({tensor.name, tensor.source});
        }
    }
    describeTensors(std::span(stored).subspan(oldCount));
    return withStored(edited, std::move(stored));
}

Snapshot addTensor(const Snapshot& model, const std::string& name, const Tensor& value) {
    require(model->stored != nullptr, "{} has no checkpoint to hold a new tensor", model->path);
    require(!name.empty(), "the new tensor needs a name");
    require(model->stored->find(name) == nullptr, "there is a tensor named '{}' already", name);
    require(isPlain(value.dtype()) || value.dtype() == DType::String, "{} values cannot be stored", value.dtype());
    std::vector<StoredTensor> stored = storedTensors(*model);
    stored.push_back({name, sourceOf(value)});
    return requireSound(model, withStored(model, std::move(stored)));
}

Snapshot castTensors(const Snapshot& model, std::vector<EditableTensor> tensors, DType dtype) {
    const auto isNumber = [](DType type) { return isPlain(type) && !isQuantized(type); };
    const RowFinder finder(model);
    std::erase_if(tensors, [&](const EditableTensor& tensor) { return tensor.source->dtype() == dtype; });
    for (EditableTensor& tensor : tensors) {
        const TensorRow* row = finder.named(tensor.name);
        const bool isExpectedOtherwise =
            row == nullptr || row->stored == nullptr || (row->variable != nullptr && row->variable->dtype != dtype);
        require(!isExpectedOtherwise,
                "the graph needs '{}' as {}; to cast the weights alone, first save them as a .ckpt or a tensor file",
                tensor.label, tensor.source->dtype());
        require(isNumber(dtype) && isNumber(tensor.source->dtype()), "'{}' cannot be cast from {} to {}", tensor.name,
                tensor.source->dtype(), dtype);
        tensor.source = std::make_shared<CastSource>(tensor.source, dtype);
    }
    return setTensors(model, tensors);
}

TakenWeights takeWeights(const Snapshot& model, const Snapshot& other) {
    const RowFinder own(model);
    const RowFinder offered(other);
    TakenWeights taken;
    std::vector<EditableTensor> tensors;
    std::unordered_set<std::string> seen;
    for (const TensorRow& row : own.rows()) {
        EditableTensor tensor = editableOf(own, row);
        const bool isBookkeeping = row.stored != nullptr && row.stored->role == StoredTensor::Role::Bookkeeping;
        if (tensor.name.empty() || isBookkeeping || !seen.insert(tensor.name).second) {
            continue;
        }
        const TensorRow* theirs = offered.named(tensor.name);
        theirs = theirs == nullptr && row.variable != nullptr ? offered.named(row.variable->name) : theirs;
        if (theirs == nullptr || theirs->source == nullptr) {
            ++taken.missing;
        } else if (theirs->dtype == row.dtype && theirs->shape == tensor.source->shape()) {
            tensors.push_back({tensor.name, theirs->source, tensor.isConstant});
        } else {
            taken.notices.push_back(fmt::format("'{}' stays, as it is {} {} here and {} {} there", tensor.name,
                                                row.dtype, tensor.source->shape(), theirs->dtype, theirs->shape));
        }
    }
    require(!tensors.empty(), "{} has no tensor with the name, dtype and shape of one of this model's", other->path);
    taken.model = setTensors(model, tensors);
    taken.count = static_cast<int>(tensors.size());
    return taken;
}

Snapshot withStored(const Snapshot& model, std::vector<StoredTensor> tensors) {
    if (model->stored != nullptr) {
        passOnMetadata(*model->stored, tensors);
    }
    auto edited = std::make_shared<Model>(*model);
    edited->stored =
        std::make_shared<TensorStore>(model->stored ? model->stored->path() : model->path, std::move(tensors));
    if (model->format == Format::Tensors) {
        edited->original = nullptr;  // a lone TensorProto would be saved as it was
    }
    return edited;
}

}  // namespace tensorscope
