#include "core/ops/array/gather.h"

#include "core/kernels/cast.h"
#include "core/kernels/counting.h"
#include "core/ops/arguments.h"
#include "core/ops/find_first.h"
#include "core/tensor/dispatch.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

int checkedBatchAxes(const Shape& indices, Index batchAxes) {
    require(batchAxes >= -indices.rank() && batchAxes <= indices.rank(),
            "indices of shape {} cannot have {} batch axes", indices, batchAxes);
    return static_cast<int>(batchAxes < 0 ? batchAxes + indices.rank() : batchAxes);
}

template <class T>
Index flatPosition(std::span<const T> index, std::span<const Index> sizes) {
    Index position = 0;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        if (index[axis] < 0 || index[axis] >= sizes[axis]) {
            return kernels::noRow;
        }
        position = position * sizes[axis] + index[axis];
    }
    return position;
}

void inferGatherV2(InferContext& c) {
    const Shape& params = c.shape(0);
    const Shape& indices = c.shape(1);
    const Index batchAxes = c.node().integer("batch_dims");
    if (const std::optional<Index> axis = c.index(2)) {
        c.setShape(0, gatheredShape(params, indices, *axis, batchAxes));
    } else if (params.hasRank() && indices.hasRank()) {
        c.setShape(0, Shape::ofRank(params.rank() - 1 + indices.rank() - checkedBatchAxes(indices, batchAxes)));
    }
}

void runGatherV2(KernelContext& c) {
    c.setOutput(0, gather(c.input(0), c.input(1), c.input(2).toIndex(), c.node().integer("batch_dims")));
}

void runGatherNd(KernelContext& c) {
    c.setOutput(0, gatherNd(c.input(0), c.input(1), badIndicesPolicy(c.node())));
}

/// The shape of the slices of `data` that an index tensor with its leading axes stands for.
Shape sliceShape(const Shape& data, const Shape& indices) {
    if (!data.hasRank() || !indices.hasRank()) {
        return Shape::unknown();
    }
    require(data.rank() >= indices.rank() && compatible(data.slice(0, indices.rank()), indices),
            "the data's shape {} must start with that of the indices, {}", data, indices);
    return data.from(indices.rank());
}

void inferDynamicPartition(InferContext& c) {
    setAllShapes(c, Shape{unknownSize} + sliceShape(c.shape(0), c.shape(1)));
}

void runDynamicPartition(KernelContext& c) {
    const Tensor& data = c.input(0);
    const auto [positions, starts] = kernels::partitionByValue(c.input(1), c.outputCount());
    const Tensor rows = data.reshaped(Shape{c.input(1).count()} + data.shape().from(c.input(1).rank()));
    for (int i = 0; i < c.outputCount(); ++i) {
        c.setOutput(i, pickRows(rows, positions.values<Index>().subspan(starts[i], starts[i + 1] - starts[i])));
    }
}

Index rowsNeededBy(const Tensor& indices) {
    return indices.count() == 0 ? 0 : std::max<Index>(std::ranges::max(indices.toIndices()) + 1, 0);
}

void inferDynamicStitch(InferContext& c) {
    const int parts = c.inputCount() / 2;
    Shape slice = Shape::unknown();
    Index rows = 0;
    for (int i = 0; i < parts; ++i) {
        slice = merge(slice, sliceShape(c.shape(parts + i), c.shape(i)));
        const Tensor* indices = smallValue(c, i);
        rows = indices && rows != unknownSize ? std::max(rows, rowsNeededBy(*indices)) : unknownSize;
    }
    c.setShape(0, Shape{rows} + slice);
}

void runDynamicStitch(KernelContext& c) {
    const int parts = c.inputCount() / 2;
    Index rows = 0;
    for (int i = 0; i < parts; ++i) {
        rows = std::max(rows, rowsNeededBy(c.input(i)));
    }
    const Shape slice = c.outputShape(0).from(1);
    Tensor merged = Tensor::zeros(c.outputType(0), Shape{rows} + slice);
    for (int i = 0; i < parts; ++i) {
        kernels::combineRows(merged, checkedRows(c.input(i), rows), slice.count(), c.input(parts + i),
                             kernels::Combine::Assign);
    }
    c.setOutput(0, std::move(merged));
}

}  // namespace

BadIndices badIndicesPolicy(const Node& node) {
    const std::string_view attribute = "bad_indices_policy";
    const bool ignores =
        node.findAttribute(attribute) != nullptr && choiceOf(node, attribute, {"IGNORE", "ERROR", "DEFAULT", ""}) == 0;
    return ignores ? BadIndices::Ignore : BadIndices::Fail;
}

Shape gatheredShape(const Shape& params, const Shape& indices, Index axis, Index batchAxes) {
    if (!params.hasRank() || !indices.hasRank()) {
        return Shape::unknown();
    }
    const int along = params.axis(axis);
    const int batch = checkedBatchAxes(indices, batchAxes);
    require(batch <= along, "axis {} is one of the {} batch axes", along, batch);
    return merge(params.slice(0, batch), indices.slice(0, batch)) + params.slice(batch, along) + indices.from(batch) +
           params.from(along + 1);
}

Tensor gather(const Tensor& params, const Tensor& indices, Index axis, Index batchAxes) {
    const Shape shape = gatheredShape(params.shape(), indices.shape(), axis, batchAxes);
    if (shape.count() == 0) {
        return {params.dtype(), shape};
    }
    const int along = params.shape().axis(axis);
    const kernels::RowLayout layout = rowsAlong(params.shape(), along, along + 1);
    const Index batches = indices.shape().count(0, checkedBatchAxes(indices.shape(), batchAxes));
    return kernels::takeRows(params, layout, checkedRows(indices, layout.rows), shape, batches);
}

Shape gatheredNdShape(const Shape& params, const Shape& indices) {
    const Index depth = indices.withRankAtLeast(1)[-1];
    if (depth == unknownSize || !params.hasRank()) {
        return Shape::unknown();
    }
    require(depth <= params.rank(), "an index of {} coordinates is too long for shape {}", depth, params);
    return indices.slice(0, -1) + params.from(static_cast<int>(depth));
}

Tensor gatherNd(const Tensor& params, const Tensor& indices, BadIndices bad) {
    const Shape shape = gatheredNdShape(params.shape(), indices.shape());
    const int depth = static_cast<int>(indices.dim(-1));
    const Indices rows = flatPositions(indices, params.shape().slice(0, depth), bad);
    return kernels::takeRows(params, rowsAlong(params.shape(), 0, depth), rows, shape);
}

kernels::RowLayout rowsAlong(const Shape& shape, int begin, int end) {
    return {shape.count(0, begin), shape.count(begin, end), shape.count(end, shape.rank())};
}

Tensor pickRows(const Tensor& tensor, std::span<const Index> rows, int axis) {
    Shape shape = tensor.shape();
    shape.set(axis, std::ssize(rows));
    return kernels::takeRows(tensor, rowsAlong(tensor.shape(), axis, axis + 1), rows, shape);
}

Indices checkedRows(const Tensor& indices, Index size, std::string_view noun) {
    Indices rows = indices.toIndices();
    for (Index i = 0; i < std::ssize(rows); ++i) {
        if (rows[i] < 0 || rows[i] >= size) {
            fail("{} {}, at position {}, is not in [0, {})", noun, rows[i], i, size);
        }
    }
    return rows;
}

Indices flatPositions(const Tensor& indices, const Shape& grid, BadIndices bad) {
    require(indices.dim(-1) == grid.rank(), "indices of shape {} do not fit the shape {}", indices.shape(), grid);
    const std::span<const Index> sizes = grid.sizes();
    Indices positions = filledIndices(indices.shape().count(0, indices.rank() - 1));
    const Tensor usual = indices.dtype() == DType::Int32 ? indices : kernels::cast(indices, DType::Int64);
    dispatch(indexTypes, usual.dtype(), [&]<class T>() {
        const auto indexAt = [sizes, coordinates = usual.values<T>()](Index i) {
            return coordinates.subspan(i * sizes.size(), sizes.size());
        };
        const Index stray = findFirst(std::ssize(positions), [=, places = positions.data()](Index i) {
            places[i] = flatPosition(indexAt(i), sizes);
            return places[i] == kernels::noRow && bad == BadIndices::Fail;
        });
        if (stray < std::ssize(positions)) {
            fail("index {}, at position {}, lies outside the shape {}", indexAt(stray), stray, grid);
        }
    });
    return positions;
}

void registerGatherOps(OpRegistry& ops) {
    ops.add({.name = "Gather",
             .inputs = "params: Tparams, indices: Tindices",
             .outputs = "output: Tparams",
             .attributes = "validate_indices: bool = true, Tparams: type, Tindices: type",
             .summary = "The rows that the indices name.",
             .infer = [](InferContext& c) { c.setShape(0, gatheredShape(c.shape(0), c.shape(1))); },
             .kernel = [](KernelContext& c) { c.setOutput(0, gather(c.input(0), c.input(1))); },
             .moves = "params"});
    ops.add({.name = "GatherV2",
             .inputs = "params: Tparams, indices: Tindices, axis: Taxis",
             .outputs = "output: Tparams",
             .attributes = "batch_dims: int = 0, Tparams: type, Tindices: type, Taxis: type",
             .summary = "The slices along an axis that the indices name.",
             .infer = inferGatherV2,
             .kernel = runGatherV2,
             .moves = "params"});
    ops.add({.name = "GatherNd",
             .inputs = "params: Tparams, indices: Tindices",
             .outputs = "output: Tparams",
             .attributes = "Tparams: type, Tindices: type, bad_indices_policy: string = ''",
             .summary = "The elements or slices that tuples of coordinates name.",
             .infer = [](InferContext& c) { c.setShape(0, gatheredNdShape(c.shape(0), c.shape(1))); },
             .kernel = runGatherNd,
             .moves = "params"});
    ops.add({.name = "DynamicPartition",
             .inputs = "data: T, partitions: int32",
             .outputs = "outputs: num_partitions*T",
             .attributes = "num_partitions: int, T: type",
             .summary = "Deals each slice to the output that its number names.",
             .infer = inferDynamicPartition,
             .kernel = runDynamicPartition});
    ops.addEach({"DynamicStitch", "ParallelDynamicStitch"},
                {.inputs = "indices: N*int32, data: N*T",
                 .outputs = "merged: T",
                 .attributes = "N: int, T: type",
                 .summary = "Puts the slices of several tensors at the rows that their indices name.",
                 .infer = inferDynamicStitch,
                 .kernel = runDynamicStitch,
                 .moves = "data"});
}

}  // namespace tensorscope
