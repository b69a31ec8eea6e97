#include "core/kernels/product/job.h"

namespace tensorscope::kernels {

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
            starts.inputs[done] = input + (from + i * last.inputStride) * elementSize;
            starts.outputs[done] = output + (to + i * last.outputStride) * elementSize;
        }
    }
}

}  // namespace tensorscope::kernels
