#include "core/kernels/element/instances.h"

namespace tensorscope::kernels::element {

template <class T>
void runPadded(ElementLoop loop, T* out, const T* x, const T* y, Index count) {
    std::array<T, lanes<T>> left;
    std::array<T, lanes<T>> right;
    for (Index lane = 0; lane < lanes<T>; ++lane) {
        left[lane] = x[std::min(lane, count - 1)];
        right[lane] = y[std::min(lane, count - 1)];
    }
    loop(left.data(), left.data(), right.data(), lanes<T>);
    std::copy_n(left.begin(), count, out);
}

template void runPadded(ElementLoop loop, float* out, const float* x, const float* y, Index count);
template void runPadded(ElementLoop loop, double* out, const double* x, const double* y, Index count);

}  // namespace tensorscope::kernels::element
