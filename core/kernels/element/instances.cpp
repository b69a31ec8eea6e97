#include "core/kernels/element/instances.h"

namespace tensorscope::kernels::element {

void runPadded(ElementLoop loop, float* out, const float* x, const float* y, Index count) {
    std::array<float, packetLanes> left;
    std::array<float, packetLanes> right;
    for (Index lane = 0; lane < packetLanes; ++lane) {
        left[lane] = x[std::min(lane, count - 1)];
        right[lane] = y[std::min(lane, count - 1)];
    }
    loop(left.data(), left.data(), right.data(), packetLanes);
    std::copy_n(left.begin(), count, out);
}

}  // namespace tensorscope::kernels::element
