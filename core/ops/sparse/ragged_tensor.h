#pragma once

#include "core/base/parallel.h"
#include "core/tensor/tensor.h"

namespace tensorscope {

class KernelContext;

/// Rows of different lengths. Row i of one level is rows [splits[i], splits[i + 1]) of the next, and below the last
/// level are the rows of `values`.
struct RaggedTensor {
    /// From `levels` inputs of splits and then the values, starting at input 0. Throws unless they fit together.
    static RaggedTensor ofInputs(const KernelContext& c, int levels);

    Index rowCount() const { return splits.empty() ? values.dim(0) : std::ssize(splits.front()) - 1; }
    /// The listed rows, which the caller has checked.
    RaggedTensor picked(Indices rows) const;
    /// Makes the rows, which must be as many as `grid` has elements, into nested lists of that shape.
    void nest(const Shape& grid);
    /// Sets an output for each level, and the last to the values.
    void setOutputs(KernelContext& c) const;

    std::vector<Indices> splits;
    Tensor values;
};

/// The values of a vector of splits. Throws unless they start at 0, never fall, and end within `limit`.
Indices checkedSplits(const Tensor& splits, Index limit);
/// The same, but they must end at `valueCount`.
Indices checkedRowSplits(const Tensor& splits, Index valueCount);
/// The splits of `rowCount` rows, from the row of each element. Throws unless those are sorted and in range.
Indices splitsOfRows(const Tensor& rowOfElement, Index rowCount);
/// The splits of rows that all have one length.
Indices evenSplits(Index rowCount, Index length);
/// The row of each element.
Indices rowsOfSplits(const Indices& splits);
Index longestRow(const Indices& splits);

/// Calls visit(row, begin, end) for each row, on all workers. `elementCost` is as in parallelFor.
template <class Visit>
void forEachRow(const Indices& splits, Index elementCost, const Visit& visit) {
    constexpr Index rowCost = 20;
    const Index rows = std::ssize(splits) - 1;
    parallelFor(rows, rowCost + splits.back() * elementCost / std::max<Index>(rows, 1), [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            visit(row, splits[row], splits[row + 1]);
        }
    });
}

}  // namespace tensorscope
