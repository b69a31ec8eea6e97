#include "core/edit/tensor_edits.h"

#include "core/base/error.h"
#include "core/edit/soundness.h"
#include "core/formats/editing/graph_editor.h"
#include "core/kernels/cast.h"
#include "core/kernels/strided.h"
#include "core/model/input_values.h"
#include "core/model/tensor_rows.h"
#include "core/model/tracing.h"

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

/// A model's rows, with the Network into which they point.
struct Rows {
    explicit Rows(const Snapshot& model) {
        if (const MetaGraph* metaGraph = defaultMetaGraph(*model)) {
            network = std::make_unique<Network>(model, *metaGraph);
        }
        all = tensorRows(*model, network.get());
    }

    bool isEditable(const TensorRow& row) const {
        return row.source != nullptr && (row.stored != nullptr || row.node < network->metaGraph().graph->size());
    }

    std::unique_ptr<Network> network;
    std::vector<TensorRow> all;
};

EditableTensor editableRow(const Rows& rows, const std::string& name) {
    const TensorRow& row = findRow(rows.all, name);
    require(row.source != nullptr, "variable '{}' has no stored value to change", row.name);
    require(rows.isEditable(row), "'{}' lies within a function, which cannot be changed", row.name);
    const bool namesPart = row.variable != nullptr && name != row.name &&
                           parseTensorName(name).node == row.variable->name && row.variable->shape != row.shape;
    require(!namesPart, "'{}' is a part of the stored tensor '{}', so name that", name, row.name);
    return {row.name, row.source, row.stored == nullptr};
}

Tensor converted(const EditableTensor& tensor, const Tensor& value, const Shape& shape) {
    require(value.rank() == 0 || value.shape() == shape, "'{}' needs values of shape {}, but was given {}", tensor.name,
            shape, value.shape());
    const Tensor typed =
        withSubject(fmt::format("'{}'", tensor.name), [&] { return convertValues(value, tensor.source->dtype()); });
    return typed.shape() == shape ? typed : kernels::broadcastTo(typed, shape);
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
    return {model.stored->tensors().begin(), model.stored->tensors().end()};
}

}  // namespace

std::vector<EditableTensor> findEditable(const Snapshot& model, std::span<const std::string> names) {
    std::optional<Rows> rows;
    const MetaGraph* metaGraph = defaultMetaGraph(*model);
    std::vector<EditableTensor> found;
    for (const std::string& name : names) {
        const StoredTensor* stored = model->stored != nullptr ? model->stored->find(name) : nullptr;
        const NodeId id = metaGraph != nullptr ? metaGraph->graph->find(parseTensorName(name).node) : noNode;
        if (stored != nullptr) {
            found.push_back({name, stored->source});
        } else if (const TensorSourcePointer value = id != noNode ? constantOf((*metaGraph->graph)[id]) : nullptr) {
            found.push_back({(*metaGraph->graph)[id].name, value, true});
        } else {
            found.push_back(editableRow(rows ? *rows : rows.emplace(model), name));
        }
    }
    return found;
}

Tensor fittedTo(const EditableTensor& tensor, const Tensor& value) {
    return converted(tensor, value, tensor.source->shape());
}

Tensor withCells(const EditableTensor& tensor, std::span<const Index> positions, const Tensor& values) {
    const Tensor cells =
        converted(tensor, values.rank() == 0 ? values : values.reshaped({values.count()}), {std::ssize(positions)});
    Tensor whole = tensor.source->read();
    if (!whole.isSoleOwner()) {
        whole = whole.clone();
    }
    for (Index i = 0; i < cells.count(); ++i) {
        copyElements(whole, positions[i], cells, i, 1);
    }
    return whole;
}

Snapshot setTensors(const Snapshot& model, std::span<const EditableTensor> tensors) {
    Snapshot edited = std::ranges::any_of(tensors, &EditableTensor::isConstant) ? setConstants(model, tensors) : model;
    if (std::ranges::all_of(tensors, &EditableTensor::isConstant)) {
        return edited;
    }
    std::vector<StoredTensor> stored = storedTensors(*model);
    for (const EditableTensor& tensor : tensors) {
        if (!tensor.isConstant) {
            stored[model->stored->find(tensor.name) - model->stored->tensors().data()].source = tensor.source;
        }
    }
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

Snapshot castTensors(const Snapshot& model, std::span<const std::string> names, DType dtype) {
    const auto isNumber = [](DType type) { return isPlain(type) && !isQuantized(type); };
    std::vector<EditableTensor> tensors = findEditable(model, names);
    std::erase_if(tensors, [&](const EditableTensor& tensor) { return tensor.source->dtype() == dtype; });
    for (EditableTensor& tensor : tensors) {
        require(!tensor.isConstant, "'{}' is a constant of the graph, whose ops expect {}", tensor.name,
                tensor.source->dtype());
        require(isNumber(dtype) && isNumber(tensor.source->dtype()), "'{}' cannot be cast from {} to {}", tensor.name,
                tensor.source->dtype(), dtype);
        tensor.source = std::make_shared<CastSource>(tensor.source, dtype);
    }
    return requireSound(model, setTensors(model, tensors));
}

TakenWeights takeWeights(const Snapshot& model, const Snapshot& other) {
    const Rows own(model);
    const Rows offered(other);
    std::unordered_map<std::string_view, const TensorRow*> byName;
    for (const TensorRow& row : offered.all) {
        if (row.source != nullptr) {
            byName[row.name] = &row;
            byName.emplace(row.variable != nullptr ? row.variable->name : row.name, &row);
        }
    }
    TakenWeights taken;
    std::vector<EditableTensor> tensors;
    for (const TensorRow& row : own.all) {
        const auto match =
            byName.find(byName.contains(row.name) || row.variable == nullptr ? row.name : row.variable->name);
        const bool isBookkeeping = row.stored != nullptr && row.stored->role == StoredTensor::Role::Bookkeeping;
        if (match == byName.end() || isBookkeeping || !own.isEditable(row)) {
            continue;
        }
        if (const TensorRow& theirs = *match->second; theirs.dtype == row.dtype && theirs.shape == row.shape) {
            tensors.push_back({row.name, theirs.source, row.stored == nullptr});
        } else {
            taken.notices.push_back(fmt::format("'{}' stays, as it is {} {} here and {} {} there", row.name, row.dtype,
                                                row.shape, theirs.dtype, theirs.shape));
        }
    }
    require(!tensors.empty(), "{} has no tensor with the name, dtype and shape of one of this model's", other->path);
    taken.model = setTensors(model, tensors);
    taken.count = static_cast<int>(tensors.size());
    return taken;
}

Snapshot withStored(const Snapshot& model, std::vector<StoredTensor> tensors) {
    auto edited = std::make_shared<Model>(*model);
    edited->stored = std::make_shared<TensorStore>(model->stored->path(), std::move(tensors));
    if (model->format == Format::Tensors) {
        edited->original = nullptr;  // a lone TensorProto would be saved as it was
    }
    return edited;
}

}  // namespace tensorscope
