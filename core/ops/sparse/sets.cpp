// Ops that compare the rows along the last axis of two tensors, as sets or as sequences.
#include "core/base/parallel.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"
#include "core/ops/sparse/sparse_tensor.h"

#include <fmt/ranges.h>

#include <map>

namespace tensorscope {
namespace {

/// The position in `grid` of each entry's row.
Indices rowsOf(const SparseTensor& sparse, const Shape& grid) {
    return flatPositions(kernels::slice(sparse.indices, Indices{0, 0}, {sparse.count(), sparse.rank() - 1}), grid);
}

/// Values, each in one of the sets of a grid.
struct Sets {
    Shape grid;
    Indices rows;
    Tensor values;
};

Sets denseSets(const Tensor& dense) {
    Sets sets{dense.shape().withRankAtLeast(2).slice(0, -1), {}, dense.reshaped({dense.count()})};
    sets.rows.reserve(dense.count());
    for (Index row = 0; std::ssize(sets.rows) < dense.count(); ++row) {
        sets.rows.insert(sets.rows.end(), dense.dim(-1), row);
    }
    return sets;
}

Sets sparseSets(const KernelContext& c, int first) {
    const SparseTensor sparse(c, first);
    if (c.node().flag("validate_indices")) {
        sparse.requireOrdered();
    }
    const Shape grid = Shape(sparse.shape).withRankAtLeast(2).slice(0, -1);
    return {grid, rowsOf(sparse, grid), sparse.values};
}

constexpr unsigned inFirst = 1;
constexpr unsigned inSecond = 2;

struct Member {
    /// One of the entries that have its value.
    Index entry = 0;
    unsigned sets = 0;
};

/// The distinct values of each row, in order. The first `firstCount` entries are the first set's.
std::vector<Member> membersOf(const Indices& rows, const Tensor& values, Index firstCount) {
    const Tensor keys = kernels::orderKeys(values);
    const Index* const key = keys.data<Index>();
    Tensor pairs(DType::Int64, {values.count(), 2});
    Index* const pair = pairs.mutableData<Index>();
    for (Index entry = 0; entry < values.count(); ++entry) {
        pair[2 * entry] = rows[entry];
        pair[2 * entry + 1] = key[entry];
    }
    // Every entry is written, over its equal if it has one, which takes no branch.
    std::vector<Member> members(values.count());
    Index count = 0;
    Member last;
    for (const Index entry : kernels::sortedRows(pairs)) {
        const bool isNew = (count == 0) | (rows[last.entry] != rows[entry]) | (key[last.entry] != key[entry]);
        last = {entry, last.sets * !isNew | (entry < firstCount ? inFirst : inSecond)};
        count += isNew;
        members[count - 1] = last;
    }
    members.resize(count);
    return members;
}

/// The sets that a value must be in, and no other, to be in the result; 0 if any will do.
unsigned wantedSets(const Node& node) {
    std::string operation = node.text("set_operation");
    std::ranges::transform(operation, operation.begin(), [](unsigned char letter) { return std::tolower(letter); });
    const std::array<std::string_view, 4> bySets{"union", "a-b", "b-a", "intersection"};
    const auto sets = static_cast<unsigned>(std::ranges::find(bySets, operation) - bySets.begin());
    require(sets < bySets.size(), "the set operation must be one of {}", bySets);
    return sets;
}

void operateOnSets(KernelContext& c, Sets first, const Sets& second) {
    const unsigned wanted = wantedSets(c.node());
    const Shape grid = merge(first.grid, second.grid);
    Indices& rows = first.rows;
    rows.insert(rows.end(), second.rows.begin(), second.rows.end());
    const Tensor values = joinRows({first.values, second.values});
    Indices entries;
    Indices keptRows;
    Indices columns;
    for (const Member& member : membersOf(rows, values, first.values.count())) {
        if (wanted == 0 || member.sets == wanted) {
            columns.push_back(!keptRows.empty() && keptRows.back() == rows[member.entry] ? columns.back() + 1 : 0);
            keptRows.push_back(rows[member.entry]);
            entries.push_back(member.entry);
        }
    }
    const Shape shape = grid + Shape{columns.empty() ? 0 : std::ranges::max(columns) + 1};
    for (std::size_t i = 0; i < columns.size(); ++i) {
        columns[i] += keptRows[i] * shape[-1];
    }
    SparseTensor(coordinatesOf(columns, shape), pickRows(values, entries), indexVector(DType::Int64, shape.sizes()))
        .setOutputs(c);
}

void inferSetSize(InferContext& c) {
    sparseSizes(c, 0);
    c.setShape(0, c.valueAsShape(2).withRankAtLeast(2).slice(0, -1));
}

void runSetSize(KernelContext& c) {
    const Sets sets = sparseSets(c, 0);
    Tensor sizes = Tensor::zeros(DType::Int32, c.outputShape(0));
    for (const Member& member : membersOf(sets.rows, sets.values, 0)) {
        ++sizes.mutableData<std::int32_t>()[sets.rows[member.entry]];
    }
    c.setOutput(0, std::move(sizes));
}

void inferEditDistance(InferContext& c) {
    const Index rank = mergeSizes(sparseSizes(c, 0).rank, sparseSizes(c, 3).rank);
    const Shape first = withRankIfKnown(c.valueAsShape(2), rank).withRankAtLeast(2);
    const Shape second = c.valueAsShape(5);
    Shape grid = first.slice(0, -1);
    for (int axis = 0; axis < grid.rank(); ++axis) {
        const auto [smaller, larger] = std::minmax({first[axis], second[axis]});
        grid.set(axis, smaller == unknownSize ? unknownSize : larger);
    }
    c.setShape(0, grid);
}

Index levenshteinDistance(const Indices& from, const Indices& to) {
    Indices costs = countingIndices(std::ssize(to) + 1);
    for (const Index symbol : from) {
        checkCancelled();
        Index diagonal = costs[0]++;
        for (std::size_t j = 1; j < costs.size(); ++j) {
            const Index replaced = diagonal + (symbol == to[j - 1] ? 0 : 1);
            diagonal = std::exchange(costs[j], std::min({replaced, costs[j] + 1, costs[j - 1] + 1}));
        }
    }
    return costs.back();
}

void runEditDistance(KernelContext& c) {
    const std::array operands{SparseTensor(c, 0), SparseTensor(c, 3)};
    const Indices symbols = kernels::groupEqualRows(joinRows({operands[0].values, operands[1].values})).ofRow;
    std::map<Index, std::array<Indices, 2>> sequences;
    auto symbol = symbols.begin();
    for (int i = 0; i < 2; ++i) {
        for (const Index row : rowsOf(operands[i], c.outputShape(0))) {
            sequences[row][i].push_back(*symbol++);
        }
    }
    const bool isRelative = c.node().flag("normalize");
    Tensor distances = Tensor::zeros(DType::Float32, c.outputShape(0));
    for (const auto& [row, pair] : sequences) {
        const auto distance = static_cast<float>(levenshteinDistance(pair[0], pair[1]));
        distances.mutableData<float>()[row] = isRelative ? distance / static_cast<float>(pair[1].size()) : distance;
    }
    c.setOutput(0, std::move(distances));
}

void setResultRank(InferContext& c, Index first, Index second) {
    setSparseShapes(c, {.rank = mergeSizes(first, second)});
}

OpDef setRow(OpDef row) {
    row.outputs = "result_indices: int64, result_values: T, result_shape: int64";
    row.attributes = "set_operation: string, validate_indices: bool = true, T: type";
    row.summary = "The union, intersection or difference of the sets along the last axes of two tensors.";
    return row;
}

}  // namespace

void registerSetOps(OpRegistry& ops) {
    ops.add(
        setRow({.name = "DenseToDenseSetOperation",
                .inputs = "set1: T, set2: T",
                .infer = [](InferContext& c) { setResultRank(c, c.shape(0).rank(), c.shape(1).rank()); },
                .kernel = [](KernelContext& c) { operateOnSets(c, denseSets(c.input(0)), denseSets(c.input(1))); }}));
    ops.add(setRow({.name = "DenseToSparseSetOperation",
                    .inputs = "set1: T, set2_indices: int64, set2_values: T, set2_shape: int64",
                    .infer = [](InferContext& c) { setResultRank(c, c.shape(0).rank(), sparseSizes(c, 1).rank); },
                    .kernel = [](KernelContext& c) { operateOnSets(c, denseSets(c.input(0)), sparseSets(c, 1)); }}));
    ops.add(setRow({.name = "SparseToSparseSetOperation",
                    .inputs = "set1_indices: int64, set1_values: T, set1_shape: int64, set2_indices: int64, "
                              "set2_values: T, set2_shape: int64",
                    .infer = [](InferContext& c) { setResultRank(c, sparseSizes(c, 0).rank, sparseSizes(c, 3).rank); },
                    .kernel = [](KernelContext& c) { operateOnSets(c, sparseSets(c, 0), sparseSets(c, 3)); }}));
    ops.add({.name = "SetSize",
             .inputs = "set_indices: int64, set_values: T, set_shape: int64",
             .outputs = "size: int32",
             .attributes = "validate_indices: bool = true, T: type",
             .summary = "The number of distinct values in each row of a sparse tensor.",
             .infer = inferSetSize,
             .kernel = runSetSize});
    ops.add({.name = "EditDistance",
             .inputs = "hypothesis_indices: int64, hypothesis_values: T, hypothesis_shape: int64, "
                       "truth_indices: int64, truth_values: T, truth_shape: int64",
             .outputs = "output: float32",
             .attributes = "normalize: bool = true, T: type",
             .summary = "The fewest insertions, deletions and replacements that turn each row into the true one.",
             .infer = inferEditDistance,
             .kernel = runEditDistance});
}

}  // namespace tensorscope
