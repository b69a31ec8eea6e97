#include "core/kernels/softmax.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/element_ops.h"
#include "core/tensor/dispatch.h"

#include <Eigen/Core>

namespace tensorscope::kernels {
namespace {

/// Rows are taken in blocks of about this many values: the block stays in the nearest cache between its passes,
/// and short rows share the vectors of one exponential loop.
constexpr Index blockSize = 2048;

/// Eigen's own reductions would add in an order that depends on the row's address.
template <class T, class Operation>
T fold(const T* row, Index length, T result, const Operation& operation) {
    using Vector = typename Eigen::internal::packet_traits<T>::type;
    constexpr Index lanes = Eigen::internal::packet_traits<T>::size;
    Index i = 0;
    if (length >= lanes) {
        auto results = Eigen::internal::ploadu<Vector>(row);
        for (i = lanes; i + lanes <= length; i += lanes) {
            results = operation.packetOp(results, Eigen::internal::ploadu<Vector>(row + i));
        }
        result = operation.predux(results);
    }
    for (; i < length; ++i) {
        result = operation(result, row[i]);
    }
    return result;
}

template <class T>
void subtractMaximum(T* target, const T* row, Index length) {
    const T maximum = fold(row, length, row[0], Eigen::internal::scalar_max_op<T, T>{});
    for (Index i = 0; i < length; ++i) {
        target[i] = row[i] - maximum;
    }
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
                subtractMaximum(values + row, source + row, length);
            }
            exponentiate(powers, values, nullptr, count);
            for (Index row = 0; row < count; row += length) {
                const T total = fold(powers + row, length, T{0}, Eigen::internal::scalar_sum_op<T, T>{});
                const T factor = takesLog ? 1 : 1 / total;
                const T shift = takesLog ? std::log(total) : 0;
                for (Index i = row; i < row + length; ++i) {
                    values[i] = values[i] * factor - shift;
                }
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
