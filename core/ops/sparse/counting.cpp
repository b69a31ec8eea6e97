// Ops that count how often values occur, in dense, sparse and ragged tensors.
#include "core/kernels/counting.h"
#include "core/kernels/cast.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/reduce.h"
#include "core/ops/arguments.h"
#include "core/ops/array/scatter.h"
#include "core/ops/sparse/ragged_tensor.h"
#include "core/ops/sparse/sparse_tensor.h"

#include <cmath>

namespace tensorscope {
namespace {

/// The integers to count. Each row is counted apart.
struct Samples {
    Indices values;
    /// A scalar if there is no axis of rows, else their number.
    Shape rows;
    /// Empty if there is no axis of rows.
    Indices rowOfValue;

    Index row(Index i) const { return rowOfValue.empty() ? 0 : rowOfValue[i]; }
};

Samples flatSamples(const KernelContext& c) {
    return {c.input(0).toIndices(), {}, {}};
}

Samples denseSamples(const KernelContext& c) {
    const Tensor& input = c.input(0);
    require(input.rank() <= 2, "the values must have rank 2 or less, but their shape is {}", input.shape());
    Samples samples = flatSamples(c);
    if (input.rank() == 2) {
        samples.rows = {input.dim(0)};
        samples.rowOfValue = countingIndices(input.count());
        for (Index& row : samples.rowOfValue) {
            row /= input.dim(1);
        }
    }
    return samples;
}

Samples sparseSamples(const KernelContext& c) {
    const SparseTensor sparse(c, 0);
    Samples samples{sparse.values.toIndices(), {}, {}};
    if (sparse.rank() > 1) {
        samples.rows = {sparse.shape[0]};
        samples.rowOfValue = checkedRows(columnOf(sparse.indices, 0), sparse.shape[0]);
    }
    return samples;
}

Samples raggedSamples(const KernelContext& c) {
    const Indices splits = checkedRowSplits(c.input(0), c.input(1).count());
    return {c.input(1).toIndices(), {std::ssize(splits) - 1}, rowsOfSplits(splits)};
}

void requireNoNegative(const Samples& samples) {
    for (const Index value : samples.values) {
        require(value >= 0, "a negative value, {}, cannot be counted", value);
    }
}

/// Adds each value's weight, from the last input, to its bin. With no weights, each counts as 1.
Tensor tally(const KernelContext& c, const Shape& shape, const Indices& bins) {
    const Tensor& weights = c.input(c.inputCount() - 1);
    require(weights.count() == 0 || weights.count() == std::ssize(bins), "there are {} weights for {} values",
            weights.count(), bins.size());
    const bool isBinary = c.node().hasFlag("binary_output");
    Tensor totals = Tensor::zeros(weights.dtype(), shape);
    kernels::combineRows(totals, bins, 1,
                         isBinary || weights.count() == 0 ? kernels::scalarOf(weights.dtype(), 1) : weights,
                         isBinary ? Combine::Assign : Combine::Add);
    return totals;
}

void setBinShape(InferContext& c, const Shape& rows) {
    c.setShape(0, rows + Shape{sizeInput(c, c.inputCount() - 2, "the number of bins")});
}

/// The axis of rows of a tensor of that shape, if it has one.
Shape rowsOf(const Shape& shape) {
    return shape.slice(0, shape.rank() > 1 ? 1 : 0);
}

template <Samples (*read)(const KernelContext&)>
void runBincount(KernelContext& c) {
    Samples samples = read(c);
    requireNoNegative(samples);
    const Index size = c.outputShape(0)[-1];
    Indices& bins = samples.values;
    for (Index i = 0; i < std::ssize(bins); ++i) {
        bins[i] = bins[i] < size ? samples.row(i) * size + bins[i] : kernels::noRow;
    }
    c.setOutput(0, tally(c, samples.rows + Shape{size}, bins));
}

/// Without weights, the values are counted where they lie.
template <Samples (*read)(const KernelContext&)>
void runDenseBincount(KernelContext& c) {
    const Tensor& values = c.input(0);
    const Shape& shape = c.outputShape(0);
    if (c.input(2).count() > 0 || values.count() == 0 || values.rank() > 2 || c.node().hasFlag("binary_output") ||
        kernels::reduceAll(kernels::Reduction::Min, values).toIndex() < 0) {
        runBincount<read>(c);
        return;
    }
    const Index rows = shape.slice(0, -1).count();
    const Tensor counts = kernels::countOccurrences(values.reshaped({rows, values.count() / rows}), shape[-1]);
    c.setOutput(0, kernels::cast(counts, c.outputType(0)).reshaped(shape));
}

void countSparsely(KernelContext& c, const Samples& samples) {
    requireNoNegative(samples);
    const Index limit = c.node().integer("maxlength");
    const Index rank = samples.rows.rank() + 1;
    const Index count = std::ssize(samples.values);
    Tensor indices(DType::Int64, {count, rank});
    Index size = std::max<Index>({c.node().integer("minlength"), limit, 1});
    for (Index i = 0; i < count; ++i) {
        indices.mutableData<Index>()[i * rank] = samples.row(i);
        indices.mutableData<Index>()[i * rank + rank - 1] = samples.values[i];
        size = std::max(size, addSizes(samples.values[i], 1));
    }
    const kernels::Groups groups = orderedGroups(indices);
    const SparseTensor counts(pickRows(indices, groups.firstRows), tally(c, {groups.count()}, groups.ofRow),
                              indexVector(DType::Int64, (samples.rows + Shape{limit < 0 ? size : limit}).sizes()));
    const auto isWithinLimit = [&](Index i) { return limit < 0 || counts.index(i).back() < limit; };
    counts.picked(positionsWhere(counts.count(), isWithinLimit)).setOutputs(c);
}

void inferHistogram(InferContext& c) {
    expectShape(c, 1, {2});
    const Index bins = sizeInput(c, 2, "the number of bins");
    require(bins != 0, "the number of bins cannot be 0");
    c.setShape(0, {bins});
}

void runHistogram(KernelContext& c) {
    const double low = c.input(1).toDouble(0);
    const double high = c.input(1).toDouble(1);
    require(low < high && std::isfinite(low) && std::isfinite(high), "the range from {} to {} cannot be divided", low,
            high);
    const std::int32_t binCount = c.input(2).only<std::int32_t>();
    const Tensor bins = kernels::binsOf(c.input(0).reshaped({1, c.input(0).count()}), low, high, binCount);
    c.setOutput(0, kernels::cast(kernels::countOccurrences(bins, binCount), c.outputType(0)).reshaped({binCount}));
}

OpDef bincountRow(OpDef row) {
    row.outputs = "output: T";
    row.attributes = "Tidx: type, T: type, binary_output: bool = false";
    return row;
}

OpDef sparseCountRow(OpDef row) {
    row.outputs = "output_indices: int64, output_values: output_type, output_dense_shape: int64";
    row.attributes = "T: type, minlength: int = -1, maxlength: int = -1, binary_output: bool, output_type: type";
    return row;
}

}  // namespace

void registerCountingOps(OpRegistry& ops) {
    ops.add({.name = "Bincount",
             .inputs = "arr: int32, size: int32, weights: T",
             .outputs = "bins: T",
             .attributes = "T: type",
             .summary = "How often each integer occurs, or the sum of its weights.",
             .infer = [](InferContext& c) { setBinShape(c, {}); },
             .kernel = runDenseBincount<flatSamples>});
    ops.add(bincountRow({.name = "DenseBincount",
                         .inputs = "input: Tidx, size: Tidx, weights: T",
                         .summary = "How often each integer occurs in each row.",
                         .infer = [](InferContext& c) { setBinShape(c, rowsOf(c.shape(0))); },
                         .kernel = runDenseBincount<denseSamples>}));
    ops.add(bincountRow({.name = "SparseBincount",
                         .inputs = "indices: int64, values: Tidx, dense_shape: int64, size: Tidx, weights: T",
                         .summary = "How often each integer occurs in each row of a sparse tensor.",
                         .infer = [](InferContext& c) { setBinShape(c, rowsOf(c.valueAsShape(2))); },
                         .kernel = runBincount<sparseSamples>}));
    ops.add(
        bincountRow({.name = "RaggedBincount",
                     .inputs = "splits: int64, values: Tidx, size: Tidx, weights: T",
                     .summary = "How often each integer occurs in each row of a ragged tensor.",
                     .infer = [](InferContext& c) { setBinShape(c, {std::max(vectorLength(c, 0) - 1, unknownSize)}); },
                     .kernel = runBincount<raggedSamples>}));
    ops.add(sparseCountRow(
        {.name = "DenseCountSparseOutput",
         .inputs = "values: T, weights: output_type",
         .summary = "As DenseBincount, with the counts as a sparse tensor.",
         .infer = [](InferContext& c) { setSparseShapes(c, {.rank = addSizes(rowsOf(c.shape(0)).rank(), 1)}); },
         .kernel = [](KernelContext& c) { countSparsely(c, denseSamples(c)); }}));
    ops.add(sparseCountRow(
        {.name = "SparseCountSparseOutput",
         .inputs = "indices: int64, values: T, dense_shape: int64, weights: output_type",
         .summary = "As SparseBincount, with the counts as a sparse tensor.",
         .infer = [](InferContext& c) { setSparseShapes(c, {.rank = std::min<Index>(sparseSizes(c, 0).rank, 2)}); },
         .kernel = [](KernelContext& c) { countSparsely(c, sparseSamples(c)); }}));
    ops.add(sparseCountRow({.name = "RaggedCountSparseOutput",
                            .inputs = "splits: int64, values: T, weights: output_type",
                            .summary = "As RaggedBincount, with the counts as a sparse tensor.",
                            .infer = [](InferContext& c) { setSparseShapes(c, {.rank = 2}); },
                            .kernel = [](KernelContext& c) { countSparsely(c, raggedSamples(c)); }}));
    ops.add({.name = "HistogramFixedWidth",
             .inputs = "values: T, value_range: T, nbins: int32",
             .outputs = "out: dtype",
             .attributes = "T: type, dtype: type = int32",
             .summary = "How many values fall in each equal part of a range; the end bins take what lies outside.",
             .infer = inferHistogram,
             .cost = costPerInputElement,
             .kernel = runHistogram});
}

}  // namespace tensorscope
