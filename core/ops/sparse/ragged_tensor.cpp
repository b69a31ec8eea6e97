#include "core/ops/sparse/ragged_tensor.h"

#include "core/base/checked_math.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"

#include <numeric>

namespace tensorscope {
namespace {

/// Row i of `kept` is filled with row rows[i] of `splits`, which divide `values`.
Tensor pickRuns(const Tensor& values, const Indices& splits, const Indices& rows, const Indices& kept) {
    const Shape each = values.shape().from(1);
    const Index length = each.count();
    Tensor runs(values.dtype(), Shape{kept.back()} + each);
    forEachRow(kept, length, [&](Index i, Index begin, Index end) {
        copyElements(runs, begin * length, values, splits[rows[i]] * length, (end - begin) * length);
    });
    return runs;
}

}  // namespace

RaggedTensor RaggedTensor::ofInputs(const KernelContext& c, int levels) {
    RaggedTensor ragged{{}, c.input(levels)};
    for (int level = 0; level < levels; ++level) {
        const Index rowsBelow = level + 1 < levels ? c.input(level + 1).count() - 1 : ragged.values.dim(0);
        ragged.splits.push_back(checkedSplits(c.input(level), rowsBelow));
    }
    return ragged;
}

RaggedTensor RaggedTensor::picked(Indices rows) const {
    RaggedTensor result{{}, splits.empty() ? pickRows(values, rows) : Tensor()};
    for (const Indices& level : splits) {
        Indices& kept = result.splits.emplace_back(1, 0);
        kept.reserve(rows.size() + 1);
        for (const Index row : rows) {
            kept.push_back(checkedAdd(kept.back(), level[row + 1] - level[row]));
        }
        if (&level == &splits.back()) {
            result.values = pickRuns(values, level, rows, kept);
        } else {
            Indices below = filledIndices(kept.back());
            forEachRow(kept, 1, [&](Index i, Index begin, Index end) {
                std::iota(below.begin() + begin, below.begin() + end, level[rows[i]]);
            });
            rows = std::move(below);
        }
    }
    return result;
}

void RaggedTensor::nest(const Shape& grid) {
    if (grid.rank() == 0) {
        splits.erase(splits.begin());
    }
    for (int axis = grid.rank() - 1; axis > 0; --axis) {
        splits.insert(splits.begin(), evenSplits(grid.count(0, axis), grid[axis]));
    }
}

void RaggedTensor::setOutputs(KernelContext& c) const {
    const int levels = c.outputCount() - 1;
    require(std::ssize(splits) == levels, "the result has {} ragged axes, not {}", splits.size(), levels);
    for (int level = 0; level < levels; ++level) {
        c.setOutput(level, indexVector(c.outputType(level), splits[level]));
    }
    c.setOutput(levels, values);
}

Indices checkedSplits(const Tensor& splits, Index limit) {
    Indices values = splits.toIndices();
    require(splits.rank() == 1 && !values.empty() && values.front() == 0 && std::ranges::is_sorted(values),
            "row splits must be a vector that starts at 0 and never falls");
    require(values.back() <= limit, "the row splits end at {}, but there are only {} elements", values.back(), limit);
    return values;
}

Indices checkedRowSplits(const Tensor& splits, Index valueCount) {
    Indices values = checkedSplits(splits, valueCount);
    require(values.back() == valueCount, "the row splits end at {}, but there are {} elements", values.back(),
            valueCount);
    return values;
}

Indices splitsOfRows(const Tensor& rowOfElement, Index rowCount) {
    const Indices rows = checkedRows(rowOfElement, rowCount);
    require(std::ranges::is_sorted(rows), "the elements must be in the order of their rows");
    Indices splits = filledIndices(checkedAdd(rowCount, 1));
    for (const Index row : rows) {
        ++splits[row + 1];
    }
    std::partial_sum(splits.begin(), splits.end(), splits.begin());
    return splits;
}

Indices evenSplits(Index rowCount, Index length) {
    Indices splits = countingIndices(checkedAdd(rowCount, 1));
    for (Index& split : splits) {
        split *= length;
    }
    return splits;
}

Indices rowsOfSplits(const Indices& splits) {
    Indices rows = filledIndices(splits.back());
    forEachRow(splits, 1,
               [&](Index row, Index begin, Index end) { std::fill(rows.begin() + begin, rows.begin() + end, row); });
    return rows;
}

Index longestRow(const Indices& splits) {
    Index longest = 0;
    for (std::size_t row = 0; row + 1 < splits.size(); ++row) {
        longest = std::max(longest, splits[row + 1] - splits[row]);
    }
    return longest;
}

}  // namespace tensorscope
