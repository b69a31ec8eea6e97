#include "core/kernels/fake_quantize.h"

#include "core/base/parallel.h"

#include <cmath>

namespace tensorscope::kernels {
namespace {

template <bool divides>
float nearestLevel(float value, const Levels& levels) {
    const float aboveMin = std::max(std::min(value, levels.max), levels.min) - levels.min;
    const float steps = divides ? aboveMin / levels.step : aboveMin * levels.inverseStep;
    return std::floor(steps - levels.zero + 0.5f) * levels.step;
}

template <bool divides>
void roundRows(float* __restrict out, const float* in, Index rows, std::span<const Levels> channels) {
    const Index width = std::ssize(channels);
    if (width == 1) {
        const Levels levels = channels[0];
        for (Index i = 0; i < rows; ++i) {
            out[i] = nearestLevel<divides>(in[i], levels);
        }
        return;
    }
    for (Index row = 0; row < rows; ++row, in += width, out += width) {
        for (Index i = 0; i < width; ++i) {
            out[i] = nearestLevel<divides>(in[i], channels[i]);
        }
    }
}

}  // namespace

Tensor fakeQuantize(const Tensor& values, std::span<const Levels> channels, bool divides) {
    Tensor result(DType::Float32, values.shape());
    const Index width = std::ssize(channels);
    const auto loop = divides ? roundRows<true> : roundRows<false>;
    parallelFor(width == 0 ? 0 : values.count() / width, 2 * width, [&](Index begin, Index end) {
        loop(result.mutableData<float>() + begin * width, values.data<float>() + begin * width, end - begin, channels);
    });
    return result;
}

}  // namespace tensorscope::kernels
