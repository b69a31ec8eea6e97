#include "core/kernels/product/job.h"

#include "core/base/parallel.h"

namespace tensorscope::kernels {

// A worker's own rows are in its cache from the op before, while the weights come from memory in any case. With
// enough rows, they arrive while it computes.
bool ProductJob::sharesRows() const {
    constexpr Index enoughRows = 48;
    return rowCount > columns || rowCount >= enoughRows * threadCount();
}

void ProductJob::locate(Index firstRow, Index count, RowStarts& starts) const {
    const ProductRows::Axis& last = rows.axes.back();
    for (Index done = 0; done < count;) {
        Index from = 0;
        Index to = 0;
        Index rest = firstRow + done;
        const Index inLine = std::min(count - done, last.size - rest % last.size);
        for (auto axis = rows.axes.rbegin(); rest > 0; rest /= axis->size, ++axis) {
            from += rest % axis->size * axis->inputStride;
            to += rest % axis->size * axis->outputStride;
        }
        for (Index i = 0; i < inLine; ++i, ++done) {
            starts[done] = {input + (from + i * last.inputStride) * elementSize,
                            output + (to + i * last.outputStride) * elementSize};
        }
    }
}

}  // namespace tensorscope::kernels
