// Arithmetic on sparse tensors, made of gathers, scatters and the dense elementwise ops.
#include "core/kernels/cast.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/matmul.h"
#include "core/kernels/reduce.h"
#include "core/ops/arguments.h"
#include "core/ops/array/scatter.h"
#include "core/ops/sparse/sparse_tensor.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

namespace element = kernels::element;
using kernels::apply;
using kernels::Groups;

void inferSparseDenseProduct(InferContext& c) {
    sparseSizes(c, 0);
    const kernels::Transposes adjoints{c.node().flag("adjoint_a"), c.node().flag("adjoint_b")};
    c.setShape(0, kernels::matmulShape(c.valueAsShape(2).withRank(2), expectRank(c, 3, 2), adjoints));
}

double costOfSparseDenseProduct(const InferContext& c) {
    return 2.0 * static_cast<double>(c.shape(1).count()) * static_cast<double>(c.outputShape(0)[1]);
}

/// Each entry adds a multiple of a row of the dense matrix to a row of the product.
void runSparseDenseProduct(KernelContext& c) {
    const SparseTensor left(c, 0);
    const bool flipsLeft = c.node().flag("adjoint_a");
    const Tensor factors = flipsLeft ? conjugated(left.values) : left.values;
    const Tensor right = c.node().flag("adjoint_b") ? conjugated(kernels::transposeMatrices(c.input(3))) : c.input(3);
    Tensor product = Tensor::zeros(right.dtype(), c.outputShape(0));
    const Indices targets = checkedRows(columnOf(left.indices, flipsLeft ? 1 : 0), product.dim(0));
    const Indices sources = checkedRows(columnOf(left.indices, flipsLeft ? 0 : 1), right.dim(0));
    kernels::addScaledRows(product, targets, right, sources, factors);
    c.setOutput(0, std::move(product));
}

void inferSparseDenseAdd(InferContext& c) {
    sparseSizes(c, 0);
    c.setShape(0, expectShape(c, 3, c.valueAsShape(2)));
}

void runSparseDenseAdd(KernelContext& c) {
    Tensor sum = unshared(c.takeInput(3));
    kernels::combineRows(sum, flatPositions(c.input(0), sum.shape()), 1, c.input(1), Combine::Add);
    c.setOutput(0, std::move(sum));
}

void inferEntryValues(InferContext& c) {
    c.setShape(0, {sparseSizes(c, 0).count});
}

/// The elements of input 3, broadcast to the sparse tensor's shape, that meet its entries.
Tensor denseAtEntries(const KernelContext& c) {
    const SparseTensor sparse(c, 0);
    const Tensor& dense = c.input(3);
    const Shape shape(sparse.shape);
    require(broadcast(dense.shape(), shape) == shape, "shape {} cannot be broadcast to {}", dense.shape(), shape);
    sparse.requireInBounds();
    const Indices strides = dense.shape().strides();
    Indices positions(sparse.count(), 0);
    for (Index entry = 0; entry < sparse.count(); ++entry) {
        const std::span<const Index> index = sparse.index(entry).last(dense.rank());
        for (int axis = 0; axis < dense.rank(); ++axis) {
            positions[entry] += dense.dim(axis) == 1 ? 0 : index[axis] * strides[axis];
        }
    }
    return pickRows(dense.reshaped({dense.count()}), positions);
}

/// Two sparse tensors of one shape, on the indices that either has.
struct Aligned {
    Tensor indices;
    /// For each operand, which of its entries has each index, or noRow.
    std::array<Indices, 2> entries;
    std::array<Tensor, 2> values;
};

/// As TensorFlow does, it takes each to be in order.
Aligned alignOperands(const KernelContext& c) {
    const std::array operands{SparseTensor(c, 0), SparseTensor(c, 3)};
    require(operands[0].shape == operands[1].shape, "shapes {} and {} do not match", operands[0].shape,
            operands[1].shape);
    const Index rank = operands[0].rank();
    const std::array counts{operands[0].count(), operands[1].count()};
    const std::array rows{operands[0].indices.data<Index>(), operands[1].indices.data<Index>()};
    Tensor indices(DType::Int64, {counts[0] + counts[1], rank});
    Index* written = indices.mutableData<Index>();
    Aligned aligned;
    for (Indices& entries : aligned.entries) {
        entries.reserve(indices.dim(0));
    }
    for (std::array<Index, 2> next{}; next != counts;) {
        const std::array at{rows[0] + next[0] * rank, rows[1] + next[1] * rank};
        std::array takes{next[0] < counts[0], next[1] < counts[1]};
        for (Index axis = 0; axis < rank && takes[0] && takes[1]; ++axis) {
            takes = {at[0][axis] <= at[1][axis], at[1][axis] <= at[0][axis]};
        }
        for (Index axis = 0; axis < rank; ++axis) {
            *written++ = at[takes[0] ? 0 : 1][axis];
        }
        for (int i = 0; i < 2; ++i) {
            aligned.entries[i].push_back(std::array{kernels::noRow, next[i]}[takes[i]]);
            next[i] += takes[i];
        }
    }
    aligned.indices = indices.part(0, {std::ssize(aligned.entries[0]), rank});
    for (int i = 0; i < 2; ++i) {
        aligned.values[i] = pickRows(operands[i].values, aligned.entries[i]);
    }
    return aligned;
}

void inferSparsePair(InferContext& c) {
    setSparseShapes(c, {.rank = mergeSizes(sparseSizes(c, 0).rank, sparseSizes(c, 3).rank)});
}

void runSparseAdd(KernelContext& c) {
    const Aligned aligned = alignOperands(c);
    const SparseTensor sum(aligned.indices, apply(element::add, aligned.values[0], aligned.values[1]), c.input(2));
    const Tensor magnitudes = kernels::cast(apply(element::abs, sum.values), DType::Float64);
    const double threshold = c.input(6).toDouble();
    const auto isKept = [&, sizes = magnitudes.data<double>()](Index i) {
        return sizes[i] >= threshold || aligned.entries[0][i] == kernels::noRow ||
               aligned.entries[1][i] == kernels::noRow;
    };
    const Indices kept = positionsWhere(sum.count(), isKept);
    (std::ssize(kept) == sum.count() ? sum : sum.picked(kept)).setOutputs(c);
}

void inferSparseAddGrad(InferContext& c) {
    const Index rank = expectShape(c, 3, {vectorLength(c, 0), unknownSize})[1];
    for (int i = 0; i < 2; ++i) {
        c.setShape(i, {expectShape(c, i + 1, {unknownSize, rank})[0]});
    }
}

/// Like TensorFlow, it walks the three lists of indices side by side, which pairs up repeated ones in turn.
void runSparseAddGrad(KernelContext& c) {
    const auto indexIn = [rank = c.input(3).dim(1)](std::span<const Index> indices, Index entry) {
        return indices.subspan(entry * rank, rank);
    };
    const std::array operands{c.input(1).values<Index>(), c.input(2).values<Index>()};
    const std::span<const Index> sums = c.input(3).values<Index>();
    std::array sources{filledIndices(c.input(1).dim(0), kernels::noRow),
                       filledIndices(c.input(2).dim(0), kernels::noRow)};
    std::array<Index, 2> next{};
    for (Index sum = 0, count = c.input(0).count(); sum < count;) {
        const std::span<const Index> wanted = indexIn(sums, sum);
        bool isBehind = false;
        for (int i = 0; i < 2; ++i) {
            if (next[i] < std::ssize(sources[i])) {
                const std::span<const Index> index = indexIn(operands[i], next[i]);
                const auto order =
                    std::lexicographical_compare_three_way(index.begin(), index.end(), wanted.begin(), wanted.end());
                sources[i][next[i]] = order == 0 ? sum : kernels::noRow;
                next[i] += order <= 0 ? 1 : 0;
                isBehind |= order < 0;
            }
        }
        sum += isBehind ? 0 : 1;
    }
    for (int i = 0; i < 2; ++i) {
        c.setOutput(i, pickRows(c.input(0), sources[i]));
    }
}

/// The sum or the maximum of each group of values.
Tensor combineGroups(const Tensor& values, const Groups& groups, Combine combine) {
    Tensor results =
        combine == Combine::Add ? Tensor::zeros(values.dtype(), {groups.count()}) : pickRows(values, groups.firstRows);
    kernels::combineRows(results, groups.ofRow, 1, values, combine);
    return results;
}

SparseTensor reduced(const KernelContext& c, Combine combine) {
    const SparseTensor sparse(c, 0);
    sparse.requireInBounds();
    const Indices axes = c.input(3).toIndices();
    const bool keepsAxes = c.node().flag("keep_dims");
    Indices columns = countingIndices(sparse.rank());
    for (const Index axis : axes) {
        columns[Shape(sparse.shape).axis(axis)] = kernels::noRow;
    }
    if (!keepsAxes) {
        std::erase(columns, kernels::noRow);
    }
    const Tensor indices = pickRows(sparse.indices, columns, 1);
    const Groups groups = orderedGroups(indices);
    return {pickRows(indices, groups.firstRows), combineGroups(sparse.values, groups, combine),
            indexVector(DType::Int64, kernels::reducedShape(Shape(sparse.shape), axes, keepsAxes).sizes())};
}

void inferSparseReduce(InferContext& c) {
    sparseSizes(c, 0);
    if (const std::optional<Indices> axes = c.indices(3)) {
        c.setShape(0, kernels::reducedShape(c.valueAsShape(2), *axes, c.node().flag("keep_dims")));
    }
}

template <Combine combine>
void runSparseReduce(KernelContext& c) {
    const SparseTensor sparse = reduced(c, combine);
    Tensor dense = Tensor::zeros(sparse.values.dtype(), c.outputShape(0));
    kernels::combineRows(dense, flatPositions(sparse.indices, dense.shape()), 1, sparse.values, Combine::Assign);
    c.setOutput(0, std::move(dense));
}

void runSparseSoftmax(KernelContext& c) {
    const SparseTensor sparse = SparseTensor(c, 0).ordered();
    require(sparse.rank() >= 2, "the shape {} must have rank 2 or more", sparse.shape);
    const Groups rows = kernels::groupEqualRows(pickRows(sparse.indices, countingIndices(sparse.rank() - 1), 1));
    const auto overRow = [&](const Tensor& values, Combine combine) {
        return pickRows(combineGroups(values, rows, combine), rows.ofRow);
    };
    const Tensor powers =
        apply(element::exp, apply(element::subtract, sparse.values, overRow(sparse.values, Combine::Max)));
    c.setOutput(0, apply(element::divide, powers, overRow(powers, Combine::Add)));
}

double costPerEntry(const InferContext& c) {
    return static_cast<double>(c.shape(1).count());
}

template <const kernels::ElementOp& op>
OpDef entrywiseRow(std::string_view name, std::string_view summary) {
    return {.name = name,
            .inputs = "sp_indices: int64, sp_values: T, sp_shape: int64, dense: T",
            .outputs = "output: T",
            .attributes = "T: type",
            .summary = summary,
            .infer = inferEntryValues,
            .cost = costPerEntry,
            .kernel = [](KernelContext& c) { c.setOutput(0, apply(op, c.input(1), denseAtEntries(c))); }};
}

template <const kernels::ElementOp& op>
OpDef pairRow(std::string_view name, std::string_view summary) {
    return {.name = name,
            .inputs = "a_indices: int64, a_values: T, a_shape: int64, b_indices: int64, b_values: T, b_shape: int64",
            .outputs = "output_indices: int64, output_values: T",
            .attributes = "T: type",
            .summary = summary,
            .infer = inferSparsePair,
            .kernel = [](KernelContext& c) {
                const Aligned aligned = alignOperands(c);
                c.setOutput(0, aligned.indices);
                c.setOutput(1, apply(op, aligned.values[0], aligned.values[1]));
            }};
}

template <Combine combine>
OpDef reductionRow(std::string_view name, std::string_view summary) {
    OpDef row{.name = name,
              .inputs = "input_indices: int64, input_values: T, input_shape: int64, reduction_axes: int32",
              .outputs = "output: T",
              .attributes = "keep_dims: bool = false, T: type",
              .summary = summary,
              .infer = inferSparseReduce,
              .cost = costPerEntry,
              .kernel = runSparseReduce<combine>};
    if (name.ends_with("Sparse")) {
        row.outputs = "output_indices: int64, output_values: T, output_shape: int64";
        row.infer = [](InferContext& c) { setSparseShapes(c, {}); };
        row.kernel = [](KernelContext& c) { reduced(c, combine).setOutputs(c); };
    }
    return row;
}

}  // namespace

void registerSparseArithmeticOps(OpRegistry& ops) {
    ops.add({.name = "SparseTensorDenseMatMul",
             .inputs = "a_indices: Tindices, a_values: T, a_shape: int64, b: T",
             .outputs = "product: T",
             .attributes = "T: type, Tindices: type = int64, adjoint_a: bool = false, adjoint_b: bool = false",
             .summary = "The product of a sparse matrix and a dense one.",
             .infer = inferSparseDenseProduct,
             .cost = costOfSparseDenseProduct,
             .kernel = runSparseDenseProduct,
             .widens = true});
    ops.add({.name = "SparseTensorDenseAdd",
             .inputs = "a_indices: Tindices, a_values: T, a_shape: Tindices, b: T",
             .outputs = "output: T",
             .attributes = "T: type, Tindices: type",
             .summary = "The dense sum of a sparse tensor and a dense one.",
             .infer = inferSparseDenseAdd,
             .cost = costPerEntry,
             .kernel = runSparseDenseAdd});
    ops.add(entrywiseRow<element::add>("SparseDenseCwiseAdd", "Adds a dense tensor to a sparse one's entries."));
    ops.add(entrywiseRow<element::multiply>("SparseDenseCwiseMul", "Multiplies sparse entries by a dense tensor."));
    ops.add(entrywiseRow<element::divide>("SparseDenseCwiseDiv", "Divides sparse entries by a dense tensor."));
    ops.add({.name = "SparseAdd",
             .inputs = "a_indices: int64, a_values: T, a_shape: int64, b_indices: int64, b_values: T, b_shape: int64, "
                       "thresh: Treal",
             .outputs = "sum_indices: int64, sum_values: T, sum_shape: int64",
             .attributes = "T: type, Treal: type",
             .summary = "The sum of two sparse tensors, without the entries that nearly cancel.",
             .infer = inferSparsePair,
             .kernel = runSparseAdd});
    ops.add({.name = "SparseAddGrad",
             .inputs = "backprop_val_grad: T, a_indices: int64, b_indices: int64, sum_indices: int64",
             .outputs = "a_val_grad: T, b_val_grad: T",
             .attributes = "T: type",
             .summary = "The gradients of SparseAdd.",
             .infer = inferSparseAddGrad,
             .kernel = runSparseAddGrad});
    ops.add(pairRow<element::maximum>("SparseSparseMaximum", "The elementwise maximum of two sparse tensors."));
    ops.add(pairRow<element::minimum>("SparseSparseMinimum", "The elementwise minimum of two sparse tensors."));
    ops.add(reductionRow<Combine::Add>("SparseReduceSum", "Sums a sparse tensor along axes, to a dense one."));
    ops.add(reductionRow<Combine::Add>("SparseReduceSumSparse", "Sums a sparse tensor along axes, to a sparse one."));
    ops.add(reductionRow<Combine::Max>("SparseReduceMax", "The largest entries along axes, as a dense tensor."));
    ops.add(reductionRow<Combine::Max>("SparseReduceMaxSparse", "The largest entries along axes, as a sparse tensor."));
    ops.add({.name = "SparseSoftmax",
             .inputs = "sp_indices: int64, sp_values: T, sp_shape: int64",
             .outputs = "output: T",
             .attributes = "T: type",
             .summary = "The softmax over the entries in each row of a sparse tensor.",
             .infer = inferEntryValues,
             .cost = costPerEntry,
             .kernel = runSparseSoftmax,
             .widens = true});
}

}  // namespace tensorscope
