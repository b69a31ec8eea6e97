#include "core/base/checked_math.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/range.h"
#include "core/ops/array/scatter.h"
#include "core/ops/sparse/ragged_tensor.h"
#include "core/ops/sparse/sparse_tensor.h"
#include "core/tensor/dispatch.h"

#include <numeric>

namespace tensorscope {
namespace {

/// The shape of one row of the values.
Shape valueShape(const InferContext& c, int input) {
    return c.shape(input).withRankAtLeast(1).from(1);
}

void inferRaggedRange(InferContext& c) {
    Index rows = unknownSize;
    bool areScalars = true;
    for (int i = 0; i < 3; ++i) {
        areScalars &= c.shape(i).rank() == 0;
        rows = c.shape(i).rank() == 0 ? rows : mergeSizes(rows, vectorLength(c, i));
    }
    c.setShape(0, {areScalars ? 2 : addSizes(rows, 1)});
    c.setShape(1, {unknownSize});
}

void runRaggedRange(KernelContext& c) {
    const Index rows = c.outputShape(0)[0] - 1;
    dispatch(wideRealTypes, c.input(0).dtype(), [&]<class T>() {
        const auto eachRow = [&](int input) {
            return [values = c.input(input).data<T>(), stride = c.input(input).rank()](Index row) {
                return values[row * stride];
            };
        };
        const auto startOf = eachRow(0);
        const auto limitOf = eachRow(1);
        const auto stepOf = eachRow(2);
        Indices splits = filledIndices(rows + 1);
        for (Index row = 0; row < rows; ++row) {
            splits[row + 1] = checkedAdd(splits[row], rangeLength(startOf(row), limitOf(row), stepOf(row)));
        }
        c.setOutput(0, indexVector(c.outputType(0), splits));
        T* const values = c.makeOutput(1, {splits.back()}).mutableData<T>();
        forEachRow(splits, 1, [&](Index row, Index begin, Index end) {
            const T step = stepOf(row);
            T value = startOf(row);
            for (Index i = begin; i < end; ++i, value += step) {
                values[i] = value;
            }
        });
    });
}

void inferRaggedGather(InferContext& c) {
    require(c.inputCount() > 2, "the tensor must have a ragged axis");
    setAllShapes(c, {unknownSize});
    c.setShape(c.outputCount() - 1, Shape{unknownSize} + valueShape(c, c.inputCount() - 2));
}

void runRaggedGather(KernelContext& c) {
    const RaggedTensor params = RaggedTensor::ofInputs(c, c.inputCount() - 2);
    const Tensor& indices = c.input(c.inputCount() - 1);
    RaggedTensor result = params.picked(checkedRows(indices, params.rowCount()));
    result.nest(indices.shape());
    result.setOutputs(c);
}

void inferRaggedToSparse(InferContext& c) {
    const int levels = c.inputCount() - 1;
    require(levels > 0, "the tensor must have a ragged axis");
    const Shape values = c.shape(levels).withRankAtLeast(1);
    setSparseShapes(c, {values.count(), addSizes(values.rank(), levels)});
}

/// From a matrix with the index of each row, the one with the index of each element in them.
Tensor indicesWithin(const Tensor& rowIndices, const Indices& splits) {
    const Index width = rowIndices.dim(1);
    Tensor indices(DType::Int64, {splits.back(), width + 1});
    const Index* const from = rowIndices.data<Index>();
    Index* const to = indices.mutableData<Index>();
    forEachRow(splits, 2 * width, [=](Index row, Index begin, Index end) {
        for (Index element = begin; element < end; ++element) {
            Index* const index = to + element * (width + 1);
            for (Index axis = 0; axis < width; ++axis) {
                index[axis] = from[row * width + axis];
            }
            index[width] = element - begin;
        }
    });
    return indices;
}

void runRaggedToSparse(KernelContext& c) {
    const RaggedTensor ragged = RaggedTensor::ofInputs(c, c.inputCount() - 1);
    const Tensor& values = ragged.values;
    const Index levels = std::ssize(ragged.splits);
    Indices shape{ragged.rowCount()};
    Tensor indices = Tensor::of({shape[0], 1}, countingIndices(shape[0]));
    for (Index level = 0; level < levels; ++level) {
        const Indices& splits = ragged.splits[level];
        const Index below = level + 1 < levels ? std::ssize(ragged.splits[level + 1]) - 1 : values.dim(0);
        require(splits.back() == below, "the row splits end at {}, but there are {} elements", splits.back(), below);
        shape.push_back(longestRow(splits));
        indices = indicesWithin(indices, splits);
    }
    for (const Index size : values.shape().sizes().subspan(1)) {
        shape.push_back(size);
        indices = indicesWithin(indices, evenSplits(indices.dim(0), values.count() > 0 ? size : 0));
    }
    SparseTensor(indices, values.reshaped({values.count()}), Tensor::vector(shape)).setOutputs(c);
}

constexpr int firstPartition = 3;

bool startsWithRowCount(const Node& node) {
    const std::span<const std::string> kinds = node.texts("row_partition_types");
    return !kinds.empty() && kinds.front() == "FIRST_DIM_SIZE";
}

void inferRaggedToTensor(InferContext& c) {
    const Index partitions = c.inputCount() - firstPartition;
    const Index levels = partitions - (startsWithRowCount(c.node()) ? 1 : 0);
    require(levels > 0 && std::ssize(c.node().texts("row_partition_types")) == partitions,
            "each ragged axis needs a partition and its type");
    Shape shape = Shape::ofRank(levels + 1) + valueShape(c, 1);
    // A scalar -1 stands for any shape, and a -1 in a vector for any size.
    if (std::optional<Indices> sizes = c.partialIndices(0); sizes && c.shape(0).rank() == 1) {
        std::ranges::replace(*sizes, unknownElement, unknownSize);
        shape = merge(shape, Shape(*sizes));
    }
    c.setShape(0, shape);
}

std::vector<Indices> partitionSplits(const KernelContext& c) {
    const std::span<const std::string> kinds = c.node().texts("row_partition_types");
    const bool hasRowCount = startsWithRowCount(c.node());
    std::vector<Indices> levels;
    for (int i = hasRowCount ? 1 : 0; i < std::ssize(kinds); ++i) {
        const Tensor& partition = c.input(firstPartition + i);
        if (kinds[i] == "ROW_SPLITS") {
            levels.push_back(checkedSplits(partition, std::numeric_limits<Index>::max()));
        } else {
            require(kinds[i] == "VALUE_ROWIDS" && i > 0,
                    "a partition must be ROW_SPLITS, or VALUE_ROWIDS after the number of rows");
            const Index rows = levels.empty() ? c.input(firstPartition).toIndex() : levels.back().back();
            levels.push_back(splitsOfRows(partition, asSize(rows, "the number of rows")));
        }
    }
    return levels;
}

void runRaggedToTensor(KernelContext& c) {
    const Tensor& values = c.input(1);
    const std::vector<Indices> levels = partitionSplits(c);
    const Index rows = std::ssize(levels.front()) - 1;
    Shape shape = c.outputShape(0);
    for (int axis = 0; axis <= std::ssize(levels); ++axis) {
        if (shape[axis] == unknownSize) {
            shape.set(axis, axis == 0 ? rows : longestRow(levels[axis - 1]));
        }
    }
    Tensor dense = unshared(kernels::broadcastTo(c.input(2), shape));

    // Where each row of a level goes among the dense rows of that depth; noRow if the shape cuts it off.
    Indices places = countingIndices(rows);
    std::fill(places.begin() + std::min(rows, shape[0]), places.end(), kernels::noRow);
    for (int axis = 1; axis <= std::ssize(levels); ++axis) {
        const Indices& splits = levels[axis - 1];
        const Index below = axis < std::ssize(levels) ? std::ssize(levels[axis]) - 1 : values.dim(0);
        require(splits.back() <= below, "the rows hold {} elements, but there are only {}", splits.back(), below);
        Indices next = filledIndices(below, kernels::noRow);
        for (std::size_t row = 0; row < places.size(); ++row) {
            const Index kept = places[row] == kernels::noRow ? 0 : std::min(splits[row + 1] - splits[row], shape[axis]);
            std::iota(next.begin() + splits[row], next.begin() + splits[row] + kept, places[row] * shape[axis]);
        }
        places = std::move(next);
    }
    kernels::combineRows(dense, places, values.shape().count(1, values.rank()), values, Combine::Assign);
    c.setOutput(0, std::move(dense));
}

}  // namespace

void registerRaggedOps(OpRegistry& ops) {
    ops.add({.name = "RaggedRange",
             .inputs = "starts: T, limits: T, deltas: T",
             .outputs = "rt_nested_splits: Tsplits, rt_dense_values: T",
             .attributes = "T: type = int32, Tsplits: type = int64",
             .summary = "A ragged tensor with a range of numbers in each row.",
             .infer = inferRaggedRange,
             .kernel = runRaggedRange,
             .widens = true});
    ops.add({.name = "RaggedGather",
             .inputs = "params_nested_splits: PARAMS_RAGGED_RANK*Tsplits, params_dense_values: Tvalues, "
                       "indices: Tindices",
             .outputs = "output_nested_splits: OUTPUT_RAGGED_RANK*Tsplits, output_dense_values: Tvalues",
             .attributes = "Tvalues: type, Tindices: type, Tsplits: type = int64, PARAMS_RAGGED_RANK: int, "
                           "OUTPUT_RAGGED_RANK: int",
             .summary = "The rows of a ragged tensor that the indices name.",
             .infer = inferRaggedGather,
             .kernel = runRaggedGather});
    ops.add({.name = "RaggedTensorToSparse",
             .inputs = "rt_nested_splits: RAGGED_RANK*Tsplits, rt_dense_values: T",
             .outputs = "sparse_indices: int64, sparse_values: T, sparse_dense_shape: int64",
             .attributes = "RAGGED_RANK: int, T: type, Tsplits: type = int64",
             .summary = "A ragged tensor as a sparse one.",
             .infer = inferRaggedToSparse,
             .kernel = runRaggedToSparse});
    ops.add({.name = "RaggedTensorToTensor",
             .inputs = "shape: Tshape, values: T, default_value: T, "
                       "row_partition_tensors: num_row_partition_tensors*Tindex",
             .outputs = "result: T",
             .attributes = "T: type, Tindex: type, Tshape: type, num_row_partition_tensors: int, "
                           "row_partition_types: list(string)",
             .summary = "A ragged tensor as a dense one, its rows padded or cut to one length.",
             .infer = inferRaggedToTensor,
             .kernel = runRaggedToTensor});
}

}  // namespace tensorscope
