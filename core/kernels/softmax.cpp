#include "core/kernels/softmax.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/row_fold.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {
namespace {

/// Rows are taken in blocks of about this many values: the block stays in the nearest cache between its passes,
/// and short rows share the vectors of one exponential loop.
constexpr Index blockSize = 2048;

template <class T>
PacketOf<T> load(const T* values) {
    return simd::ploadu<PacketOf<T>>(values);
}

/// target = row * factor - shift, perhaps in place. The last vector overlaps the one before it.
template <class T>
void rescale(T* target, const T* row, Index length, T factor, T shift) {
    if (length < lanes<T>) {
        for (Index i = 0; i < length; ++i) {
            target[i] = row[i] * factor - shift;
        }
        return;
    }
    const Index last = length - lanes<T>;
    const PacketOf<T> end = load(row + last);
    for (Index i = 0; i < last; i += lanes<T>) {
        simd::pstoreu<T, PacketOf<T>>(target + i, load(row + i) * factor - shift);
    }
    simd::pstoreu<T, PacketOf<T>>(target + last, end * factor - shift);
}

template <class T>
void normalizeRows(Tensor& target, const Tensor& logits, bool takesLog) {
    const Index length = logits.dim(-1);
    const Index blockRows = divideRoundingUp(blockSize, length);
    const ElementLoop exponentiate = element::exp.find(dtypeOf<T>)->loop;
    parallelFor(logits.count() / length, 4 * length + 20, [&](Index begin, Index end) {
        std::vector<T> scratch(takesLog ? std::min(blockRows, end - begin) * length : 0);
        for (Index first = begin; first < end; first += blockRows) {
            const Index count = std::min(blockRows, end - first) * length;
            const T* source = logits.data<T>() + first * length;
            T* values = target.mutableData<T>() + first * length;
            T* powers = takesLog ? scratch.data() : values;
            for (Index row = 0; row < count; row += length) {
                rescale<T>(values + row, source + row, length, 1,
                           foldRow(source + row, length, simd::scalar_max_op<T, T>{}));
            }
            exponentiate(powers, values, nullptr, count);
            for (Index row = 0; row < count; row += length) {
                const T total = foldRow(powers + row, length, simd::scalar_sum_op<T, T>{});
                rescale<T>(values + row, values + row, length, takesLog ? 1 : 1 / total,
                           takesLog ? std::log(total) : 0);
            }
        }
    });
}

void normalize(Tensor& target, const Tensor& logits, bool takesLog) {
    if (logits.count() > 0) {
        dispatch(floatTypes, logits.dtype(), [&]<class T>() { normalizeRows<T>(target, logits, takesLog); });
    }
}

}  // namespace

void softmax(Tensor& target, const Tensor& logits) {
    normalize(target, logits, false);
}

void logSoftmax(Tensor& target, const Tensor& logits) {
    normalize(target, logits, true);
}

}  // namespace tensorscope::kernels
