#include "core/kernels/progression.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {
namespace {

constexpr Index blockElements = 4096;

/// It counts in 32 bits, since vectors of wider integers cannot be converted to floats before AVX-512.
template <class T>
void fillBlock(T* block, Index first, std::int32_t count, T start, T step) {
    if constexpr (std::is_integral_v<T>) {
        std::generate_n(block, count, [step, next = start + static_cast<T>(first) * step]() mutable {
            return std::exchange(next, next + step);
        });
    } else {
        for (std::int32_t i = 0; i < count; ++i) {
            block[i] = start + static_cast<T>(static_cast<double>(first) + i) * step;
        }
    }
}

}  // namespace

void fillWithSteps(Tensor& target, const Tensor& start, const Tensor& step) {
    dispatch(wideRealTypes, target.dtype(), [&]<class T>() {
        parallelFor(divideRoundingUp(target.count(), blockElements), blockElements, [&](Index begin, Index end) {
            for (Index first = begin * blockElements; first < end * blockElements; first += blockElements) {
                const auto count = static_cast<std::int32_t>(std::min(blockElements, target.count() - first));
                fillBlock(target.mutableData<T>() + first, first, count, start.only<T>(), step.only<T>());
            }
        });
    });
}

}  // namespace tensorscope::kernels
