#include "core/kernels/fake_quantize.h"

#include "core/kernels/map_channels.h"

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
Tensor nearestLevels(const Tensor& values, std::span<const Levels> channels) {
    return mapChannels<float, float>(values, channels, -1, DType::Float32, [](float value, const Levels& levels) {
        return nearestLevel<divides>(value, levels);
    });
}

}  // namespace

Tensor fakeQuantize(const Tensor& values, std::span<const Levels> channels, bool divides) {
    return divides ? nearestLevels<true>(values, channels) : nearestLevels<false>(values, channels);
}

}  // namespace tensorscope::kernels
