// Ops that move a sparse tensor's entries and compute nothing.
#include "core/base/checked_math.h"
#include "core/kernels/progression.h"
#include "core/ops/arguments.h"
#include "core/ops/array/scatter.h"
#include "core/ops/find_first.h"
#include "core/ops/sparse/sparse_tensor.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

/// Adds `offsets` to every row of an int64 matrix.
Tensor shifted(Tensor indices, const Indices& offsets) {
    indices = unshared(std::move(indices));
    const std::span<Index> coordinates = indices.mutableValues<Index>();
    for (auto row = coordinates.begin(); row != coordinates.end();) {
        row = std::transform(offsets.begin(), offsets.end(), row, row, std::plus());
    }
    return indices;
}

void inferSparseToDense(InferContext& c) {
    require(c.shape(0).rank() <= 2, "the indices must have rank 2 or less, but their shape is {}", c.shape(0));
    expectScalarsFrom(c, 3);
    c.setShape(0, c.valueAsShape(1));
}

void runSparseToDense(KernelContext& c) {
    const Tensor& given = c.input(0);
    const Tensor indices = given.rank() == 2 ? given : given.reshaped({given.count(), 1});
    const Tensor values = c.input(2).rank() == 0 ? filled({indices.dim(0)}, c.input(2)) : c.input(2);
    const SparseTensor sparse(indices, values, c.input(1));
    const bool isOrdered = c.node().flag("validate_indices");
    if (isOrdered) {
        sparse.requireOrdered();
    }
    const Indices positions = flatPositions(indices, c.outputShape(0));
    Tensor dense = filled(c.outputShape(0), c.input(3));
    const auto place = [&](Index begin, Index end) {
        kernels::combineRows(dense, std::span(positions).subspan(begin, end - begin), 1,
                             values.part(begin, {end - begin}), Combine::Assign);
    };
    // Without the order, an index may be repeated, and its last value must win.
    isOrdered ? parallelFor(sparse.count(), 8, place) : place(0, sparse.count());
    c.setOutput(0, std::move(dense));
}

void inferSparseReshape(InferContext& c) {
    const Shape indices = expectRank(c, 0, 2);
    mergeSizes(indices[1], vectorLength(c, 1));
    c.setShape(0, {indices[0], vectorLength(c, 2)});
    c.setShape(1, {vectorLength(c, 2)});
}

void runSparseReshape(KernelContext& c) {
    const Shape from(c.input(1).toIndices());
    const Shape asked(c.input(2).toIndices());
    Shape to = asked;
    if (const Index missing = std::ranges::find(asked, unknownSize) - asked.begin(); missing < asked.rank()) {
        to.set(missing, 1);
        to.set(missing, to.count() > 0 ? from.count() / to.count() : unknownSize);
    }
    require(from.isComplete() && to.isComplete() && from.count() == to.count(),
            "a sparse tensor of shape {} cannot take the shape {}", from, asked);
    c.setOutput(0, to == from ? c.input(0) : coordinatesOf(flatPositions(c.input(0), from), to));
    c.setOutput(1, indexVector(DType::Int64, to.sizes()));
}

SparseTensor sliced(const SparseTensor& whole, Indices start, const Indices& sizes) {
    Indices shape(whole.rank());
    for (Index axis = 0; axis < whole.rank(); ++axis) {
        require(start[axis] >= 0 && sizes[axis] >= 0, "a slice cannot start at {} with the size {}", start, sizes);
        shape[axis] = std::clamp<Index>(whole.shape[axis] - start[axis], 0, sizes[axis]);
    }
    SparseTensor slice = whole.picked(positionsWhere(whole.count(), [&](Index entry) {
        const std::span<const Index> index = whole.index(entry);
        bool isInside = true;
        for (std::size_t axis = 0; axis < index.size(); ++axis) {
            isInside &= index[axis] >= start[axis] && index[axis] - start[axis] < sizes[axis];
        }
        return isInside;
    }));
    std::ranges::transform(start, start.begin(), std::negate());
    return {shifted(std::move(slice.indices), start), slice.values, Tensor::vector(shape)};
}

void inferSparseSlice(InferContext& c) {
    const Index rank = mergeSizes(sparseSizes(c, 0).rank, mergeSizes(vectorLength(c, 3), vectorLength(c, 4)));
    setSparseShapes(c, {.rank = rank});
}

void runSparseSlice(KernelContext& c) {
    sliced(SparseTensor(c, 0), c.input(3).toIndices(), c.input(4).toIndices()).setOutputs(c);
}

void inferSparseSliceGrad(InferContext& c) {
    const Shape whole = expectRank(c, 1, 2);
    expectShape(c, 3, {vectorLength(c, 0), mergeSizes(whole[1], vectorLength(c, 2))});
    c.setShape(0, {whole[0]});
}

void runSparseSliceGrad(KernelContext& c) {
    c.setOutput(0, pickRows(c.input(0), findRows(c.input(1), shifted(c.input(3), c.input(2).toIndices()))));
}

int axisOf(const SparseTensor& sparse, Index axis) {
    return Shape(sparse.shape).axis(axis);
}

void inferSparseSplit(InferContext& c) {
    const int parts = c.outputCount() / 3;
    for (int i = 0; i < parts; ++i) {
        setSparseShapes(c, {.rank = sparseSizes(c, 1).rank}, i, parts);
    }
}

void runSparseSplit(KernelContext& c) {
    const SparseTensor whole(c, 1);
    const int parts = c.outputCount() / 3;
    const int axis = axisOf(whole, c.input(0).toIndex());
    const Index size = whole.shape[axis];
    require(parts <= size, "an axis of size {} cannot be cut into {} parts", size, parts);
    Indices start(whole.rank(), 0);
    Indices sizes = whole.shape;
    for (int i = 0; i < parts; ++i) {
        sizes[axis] = size / parts + (i < size % parts ? 1 : 0);
        sliced(whole, start, sizes).setOutputs(c, i, parts);
        start[axis] += sizes[axis];
    }
}

void inferSparseConcat(InferContext& c) {
    const int parts = c.inputCount() / 3;
    SparseSizes joined{.count = 0};
    for (int i = 0; i < parts; ++i) {
        const SparseSizes part = sparseSizes(c, i, parts);
        joined = {addSizes(joined.count, part.count), mergeSizes(joined.rank, part.rank)};
    }
    setSparseShapes(c, joined);
}

void runSparseConcat(KernelContext& c) {
    const int parts = c.inputCount() / 3;
    const SparseTensor first(c, 0, parts);
    const int axis = axisOf(first, c.node().integer("concat_dim"));
    Indices shape = first.shape;
    Indices offsets(first.rank(), 0);
    Tensors indices;
    Tensors values;
    for (int i = 0; i < parts; ++i) {
        const SparseTensor part(c, i, parts);
        shape[axis] = part.shape[axis];
        require(shape == part.shape, "shapes {} and {} differ beside axis {}", first.shape, part.shape, axis);
        indices.push_back(shifted(part.indices, offsets));
        values.push_back(part.values);
        offsets[axis] = checkedAdd(offsets[axis], part.shape[axis]);
    }
    shape[axis] = offsets[axis];
    SparseTensor(joinRows(indices), joinRows(values), Tensor::vector(shape)).ordered().setOutputs(c);
}

void setFilledShapes(InferContext& c, Index count, Index rows) {
    expectScalarsFrom(c, 3);
    c.setShape(1, {unknownSize});
    c.setShape(2, {rows});
    c.setShape(3, {count});
}

void inferSparseFillEmptyRows(InferContext& c) {
    const SparseSizes sizes = sparseSizes(c, 0);
    require(sizes.rank != 0, "a scalar has no rows");
    setFilledShapes(c, sizes.count, c.valueAsShape(2)[0]);
    c.setShape(0, {unknownSize, sizes.rank});
}

void inferRaggedFillEmptyRows(InferContext& c) {
    setFilledShapes(c, mergeSizes(vectorLength(c, 0), vectorLength(c, 1)), sizeInput(c, 2, "the number of rows"));
    c.setShape(0, {unknownSize});
}

/// Whether the first of each `rank` coordinates goes through all the rows in order.
bool fillsEveryRow(std::span<const Index> coordinates, Index rank, Index rowCount) {
    const Index count = std::ssize(coordinates) / rank;
    const auto leaps = [=](Index entry) {
        const Index step = coordinates[(entry + 1) * rank] - coordinates[entry * rank];
        return step < 0 || step > 1;
    };
    return count > 0 && coordinates[0] == 0 && coordinates[(count - 1) * rank] == rowCount - 1 &&
           findFirst(count - 1, leaps) == count - 1;
}

/// The indices are a matrix for a sparse tensor, and the vector of row numbers for a ragged one.
void runFillEmptyRows(KernelContext& c) {
    const Tensor& indices = c.input(0);
    const Index rank = indices.shape().count(1, indices.rank());
    const Index rowCount = c.outputShape(2)[0];
    if (fillsEveryRow(indices.values<Index>(), rank, rowCount)) {
        c.setOutput(0, indices);
        c.setOutput(1, c.input(1));
        c.setOutput(2, Tensor::zeros(DType::Bool, {rowCount}));
        kernels::fillWithSteps(c.makeOutput(3), Tensor::scalar<Index>(0), Tensor::scalar<Index>(1));
        return;
    }
    const Indices rows = checkedRows(indices.rank() == 2 ? columnOf(indices, 0) : indices, rowCount);
    Indices counts = filledIndices(rowCount);
    for (const Index row : rows) {
        ++counts[row];
    }
    bool* const isEmpty = c.makeOutput(2).mutableData<bool>();
    Indices nextPlace(rowCount);
    Index total = 0;
    for (Index row = 0; row < rowCount; ++row) {
        isEmpty[row] = counts[row] == 0;
        nextPlace[row] = total;
        total += std::max<Index>(counts[row], 1);
    }
    Tensor newIndices = Tensor::zeros(DType::Int64, Shape{total} + indices.shape().from(1));
    Tensor newValues = filled({total}, c.input(3));
    for (Index row = 0; row < rowCount; ++row) {
        newIndices.mutableData<Index>()[nextPlace[row] * rank] = row;
    }
    Indices places(rows.size());
    std::ranges::transform(rows, places.begin(), [&](Index row) { return nextPlace[row]++; });
    kernels::combineRows(newIndices, places, rank, indices, Combine::Assign);
    kernels::combineRows(newValues, places, 1, c.input(1), Combine::Assign);
    c.setOutput(0, std::move(newIndices));
    c.setOutput(1, std::move(newValues));
    c.setOutput(3, Tensor::vector(places));
}

void inferFillEmptyRowsGrad(InferContext& c) {
    vectorLength(c, 1);
    c.setShape(0, {vectorLength(c, 0)});
    c.setShape(1, {});
}

void runFillEmptyRowsGrad(KernelContext& c) {
    const Tensor& gradient = c.input(1);
    const Indices places = checkedRows(c.input(0), gradient.count());
    Indices targets(gradient.count(), 0);
    for (const Index place : places) {
        targets[place] = kernels::noRow;
    }
    c.setOutput(0, pickRows(gradient, places));
    c.setOutput(1, sumsAt(targets, gradient, {}));
}

}  // namespace

void registerSparseRearrangingOps(OpRegistry& ops) {
    ops.add({.name = "SparseToDense",
             .inputs = "sparse_indices: Tindices, output_shape: Tindices, sparse_values: T, default_value: T",
             .outputs = "dense: T",
             .attributes = "validate_indices: bool = true, T: type, Tindices: type",
             .summary = "A dense tensor with the given entries, and a default value elsewhere.",
             .infer = inferSparseToDense,
             .kernel = runSparseToDense});
    ops.add({.name = "SparseReorder",
             .inputs = "input_indices: int64, input_values: T, input_shape: int64",
             .outputs = "output_indices: int64, output_values: T",
             .attributes = "T: type",
             .summary = "Puts a sparse tensor's entries in row-major order.",
             .infer = [](InferContext& c) { setSparseShapes(c, sparseSizes(c, 0)); },
             .kernel = [](KernelContext& c) { SparseTensor(c, 0).ordered().setOutputs(c); }});
    ops.add({.name = "SparseReshape",
             .inputs = "input_indices: int64, input_shape: int64, new_shape: int64",
             .outputs = "output_indices: int64, output_shape: int64",
             .summary = "The indices that a sparse tensor's entries have in another shape.",
             .infer = inferSparseReshape,
             .kernel = runSparseReshape});
    ops.add({.name = "SparseSlice",
             .inputs = "indices: int64, values: T, shape: int64, start: int64, size: int64",
             .outputs = "output_indices: int64, output_values: T, output_shape: int64",
             .attributes = "T: type",
             .summary = "The block of a sparse tensor with a given start and size.",
             .infer = inferSparseSlice,
             .kernel = runSparseSlice});
    ops.add({.name = "SparseSliceGrad",
             .inputs = "backprop_val_grad: T, input_indices: int64, input_start: int64, output_indices: int64",
             .outputs = "val_grad: T",
             .attributes = "T: type",
             .summary = "The gradient of SparseSlice.",
             .infer = inferSparseSliceGrad,
             .kernel = runSparseSliceGrad});
    ops.add({.name = "SparseSplit",
             .inputs = "split_dim: int64, indices: int64, values: T, shape: int64",
             .outputs = "output_indices: num_split*int64, output_values: num_split*T, output_shape: num_split*int64",
             .attributes = "num_split: int, T: type",
             .summary = "Cuts a sparse tensor into nearly equal parts along an axis.",
             .infer = inferSparseSplit,
             .kernel = runSparseSplit});
    ops.add({.name = "SparseConcat",
             .inputs = "indices: N*int64, values: N*T, shapes: N*int64",
             .outputs = "output_indices: int64, output_values: T, output_shape: int64",
             .attributes = "concat_dim: int, N: int, T: type",
             .summary = "Joins sparse tensors along an axis.",
             .infer = inferSparseConcat,
             .kernel = runSparseConcat});
    ops.add({.name = "SparseFillEmptyRows",
             .inputs = "indices: int64, values: T, dense_shape: int64, default_value: T",
             .outputs = "output_indices: int64, output_values: T, empty_row_indicator: bool, reverse_index_map: int64",
             .attributes = "T: type",
             .summary = "Gives each empty row of a sparse tensor one entry.",
             .infer = inferSparseFillEmptyRows,
             .kernel = runFillEmptyRows});
    ops.add(
        {.name = "RaggedFillEmptyRows",
         .inputs = "value_rowids: int64, values: T, nrows: int64, default_value: T",
         .outputs = "output_value_rowids: int64, output_values: T, empty_row_indicator: bool, reverse_index_map: int64",
         .attributes = "T: type",
         .summary = "Gives each empty row of a ragged tensor one value.",
         .infer = inferRaggedFillEmptyRows,
         .kernel = runFillEmptyRows});
    ops.addEach({"SparseFillEmptyRowsGrad", "RaggedFillEmptyRowsGrad"},
                {.inputs = "reverse_index_map: int64, grad_values: T",
                 .outputs = "d_values: T, d_default_value: T",
                 .attributes = "T: type",
                 .summary = "The gradients of the values and of the default that filled empty rows.",
                 .infer = inferFillEmptyRowsGrad,
                 .kernel = runFillEmptyRowsGrad});
}

}  // namespace tensorscope
