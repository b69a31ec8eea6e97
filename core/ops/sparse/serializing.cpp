// Ops that wrap a sparse tensor as three strings or three variants, so that it can be batched and passed around.
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"
#include "core/ops/sparse/sparse_tensor.h"
#include "core/ops/text/tensor_bytes.h"

namespace tensorscope {
namespace {

constexpr Index partCount = 3;

struct WrappedTensor final : Object {
    explicit WrappedTensor(Tensor held) : tensor(std::move(held)) {
        require(storageOf(tensor.dtype()) != DType::Variant, "{} values cannot be wrapped", tensor.dtype());
    }
    std::string describe() const override {
        return fmt::format("{} tensor of shape {}", tensor.dtype(), tensor.shape());
    }

    Tensor tensor;
};

void wrap(const SparseTensor& sparse, Tensor& wrapped, Index row) {
    Index position = row * partCount;
    for (const Tensor& part : {sparse.indices, sparse.values, Tensor::vector(sparse.shape)}) {
        if (wrapped.dtype() == DType::String) {
            wrapped.mutableData<std::string>()[position++] = serializeTensor(part);
        } else {
            wrapped.mutableData<ObjectPointer>()[position++] = std::make_shared<WrappedTensor>(part);
        }
    }
}

SparseTensor unwrap(const Tensor& wrapped, Index row) {
    const auto part = [&](Index column) {
        const Index position = row * partCount + column;
        if (wrapped.dtype() == DType::String) {
            return parseTensor(wrapped.data<std::string>()[position]);
        }
        const auto* held = dynamic_cast<const WrappedTensor*>(wrapped.data<ObjectPointer>()[position].get());
        require(held != nullptr, "element {} is no part of a sparse tensor", position);
        return held->tensor;
    };
    return {part(0), part(1), part(2)};
}

void inferSerializeMany(InferContext& c) {
    sparseSizes(c, 0);
    c.setShape(0, {c.valueAsShape(2).withRankAtLeast(2)[0], partCount});
}

void runSerializeMany(KernelContext& c) {
    const SparseTensor batch(c, 0);
    Tensor& wrapped = c.makeOutput(0);
    const Indices rows = checkedRows(columnOf(batch.indices, 0), wrapped.dim(0));
    std::vector<Indices> entries(wrapped.dim(0));
    for (Index entry = 0; entry < batch.count(); ++entry) {
        entries[rows[entry]].push_back(entry);
    }
    const SparseTensor inner(kernels::slice(batch.indices, Indices{0, 1}, {batch.count(), batch.rank() - 1}),
                             batch.values, c.input(2).part(1, {batch.rank() - 1}));
    for (Index row = 0; row < wrapped.dim(0); ++row) {
        wrap(inner.picked(entries[row]), wrapped, row);
    }
}

void inferDeserialize(InferContext& c) {
    const Shape& shape = c.shape(0);
    require(shape.rank() != 0 && compatible({shape[-1]}, {partCount}) && shape.count() != 0,
            "shape {} does not hold one or more sparse tensors of three parts", shape);
    setSparseShapes(c, {});
}

/// The axes in which the wrapped tensors are arranged come first, and the others fit the largest.
void runDeserialize(KernelContext& c) {
    const Shape grid = c.input(0).shape().slice(0, -1);
    Tensors indices;
    Tensors values;
    Indices largest = unwrap(c.input(0), 0).shape;
    for (Index row = 0; row < grid.count(); ++row) {
        const SparseTensor part = unwrap(c.input(0), row);
        require(part.rank() == std::ssize(largest), "sparse tensors of ranks {} and {} make no batch", largest.size(),
                part.rank());
        for (Index axis = 0; axis < part.rank(); ++axis) {
            largest[axis] = std::max(largest[axis], part.shape[axis]);
        }
        Tensor& own = indices.emplace_back(DType::Int64, Shape{part.count(), grid.rank() + part.rank()});
        kernels::paste(own, Indices{0, 0}, coordinatesOf(filledIndices(part.count(), row), grid));
        kernels::paste(own, Indices{0, grid.rank()}, part.indices);
        values.push_back(part.values);
    }
    require(values[0].dtype() == c.outputType(1), "the values are {}, not {}", values[0].dtype(), c.outputType(1));
    largest.insert(largest.begin(), grid.begin(), grid.end());
    SparseTensor(joinRows(indices), joinRows(values), Tensor::vector(largest)).setOutputs(c);
}

OpDef serializingRow(OpDef row) {
    row.inputs = "sparse_indices: int64, sparse_values: T, sparse_shape: int64";
    row.outputs = "serialized_sparse: out_type";
    row.attributes = "T: type, out_type: type = string";
    return row;
}

OpDef deserializingRow(std::string_view name, std::string_view inputs, std::string_view attributes) {
    return {.name = name,
            .inputs = inputs,
            .outputs = "sparse_indices: int64, sparse_values: dtype, sparse_shape: int64",
            .attributes = attributes,
            .summary = "Unwraps sparse tensors, and stacks them into one.",
            .infer = inferDeserialize,
            .kernel = runDeserialize};
}

}  // namespace

void registerSparseSerializingOps(OpRegistry& ops) {
    ops.add(serializingRow({.name = "SerializeSparse",
                            .summary = "Wraps a sparse tensor as three elements.",
                            .infer = [](InferContext& c) { c.setShape(0, {partCount}); },
                            .kernel = [](KernelContext& c) { wrap(SparseTensor(c, 0), c.makeOutput(0), 0); }}));
    ops.add(serializingRow({.name = "SerializeManySparse",
                            .summary = "Wraps each row of a sparse tensor as three elements.",
                            .infer = inferSerializeMany,
                            .kernel = runSerializeMany}));
    ops.add(deserializingRow("DeserializeSparse", "serialized_sparse: Tserialized",
                             "dtype: type, Tserialized: type = string"));
    ops.add(deserializingRow("DeserializeManySparse", "serialized_sparse: string", "dtype: type"));
}

}  // namespace tensorscope
