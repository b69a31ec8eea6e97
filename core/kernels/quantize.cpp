#include "core/kernels/quantize.h"

#include "core/kernels/map_channels.h"
#include "core/kernels/rounding.h"
#include "core/tensor/dispatch.h"

#include <bit>

namespace tensorscope::kernels {
namespace {

/// Keeps NaN, and unlike std::clamp takes any bounds.
template <class T>
T clamped(T value, T min, T max) {
    const T belowMax = max < value ? max : value;
    return belowMax < min ? min : belowMax;
}

template <Rounding rounding, class T>
T codeOf(T value, const Scaling<T>& scaling) {
    const T scaled = (clamped(value, scaling.min, scaling.max) - scaling.origin) * scaling.scale + scaling.offset;
    return rounding == Rounding::Down       ? std::floor(scaled)
           : rounding == Rounding::TiesAway ? roundedAway(scaled)
                                            : std::rint(scaled);
}

template <class Visit>
Tensor dispatchRounding(Rounding rounding, const Visit& visit) {
    return rounding == Rounding::Down       ? visit.template operator()<Rounding::Down>()
           : rounding == Rounding::TiesAway ? visit.template operator()<Rounding::TiesAway>()
                                            : visit.template operator()<Rounding::TiesToEven>();
}

template <class Code>
Code narrowed(float code) {
    if constexpr (sizeof(Code) == sizeof(std::int32_t)) {
        return truncated<Code>(code);
    } else {
        // The sum's low bits are the code, and 0 for an ordinary NaN. Testing for that would double the time.
        return static_cast<Code>(std::bit_cast<std::uint32_t>(code + 0x1.8p23F));
    }
}

template <class Channel, class Formula>
Tensor mapToCodes(const Tensor& values, std::span<const Channel> channels, Index axis, DType dtype, Formula formula) {
    // Signed and unsigned codes have the same bits.
    const DType bits = sizeOf(dtype) == 1 ? DType::UInt8 : sizeOf(dtype) == 2 ? DType::UInt16 : storageOf(dtype);
    return dispatch(Types<std::uint8_t, std::uint16_t, std::int32_t>{}, bits, [&]<class Code>() {
        return mapChannels<Code, float>(values, channels, axis, dtype, [=](float value, const Channel& channel) {
            return narrowed<Code>(formula(value, channel));
        });
    });
}

}  // namespace

Tensor quantize(const Tensor& values, std::span<const Scaling<float>> channels, Index axis, Rounding rounding,
                DType dtype) {
    return dispatchRounding(rounding, [&]<Rounding chosen>() {
        return mapToCodes(values, channels, axis, dtype,
                          [](float value, const Scaling<float>& scaling) { return codeOf<chosen>(value, scaling); });
    });
}

template <class T>
Tensor quantizeAndRestore(const Tensor& values, std::span<const Scaling<T>> channels, Index axis, Rounding rounding) {
    return dispatchRounding(rounding, [&]<Rounding chosen>() {
        return mapChannels<T, T>(values, channels, axis, values.dtype(), [](T value, const Scaling<T>& scaling) {
            return codeOf<chosen>(value, scaling) * scaling.step;
        });
    });
}

template Tensor quantizeAndRestore(const Tensor&, std::span<const Scaling<float>>, Index, Rounding);
template Tensor quantizeAndRestore(const Tensor&, std::span<const Scaling<double>>, Index, Rounding);

Tensor quantize(const Tensor& values, const ShiftedScaling& scaling, DType dtype) {
    return mapToCodes(values, std::span(&scaling, 1), 0, dtype, [](float value, const ShiftedScaling& each) {
        return clamped(roundedAway(value * each.scale) - each.shift, each.lowest, each.highest);
    });
}

}  // namespace tensorscope::kernels
