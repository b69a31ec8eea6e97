#include "core/kernels/quantize.h"

#include "core/base/parallel.h"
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

/// Fills a tensor whose elements have the size of `To` with formula(value, the value's channel).
template <class To, class From, class Channel, class Formula>
Tensor mapChannels(const Tensor& values, std::span<const Channel> channels, Index axis, DType dtype, Formula formula) {
    Tensor result(dtype, values.shape());
    const Index width = std::ssize(channels);
    const Index run = width == 1 ? values.count() : values.shape().count(values.shape().axis(axis) + 1, values.rank());
    parallelFor(values.count(), 2, [&](Index begin, Index end) {
        for (Index count = 0; begin < end; begin += count) {
            const From* __restrict in = values.data<From>() + begin;
            To* __restrict out = reinterpret_cast<To*>(result.mutableBytes()) + begin;
            const Index first = begin / run % width;
            count = std::min(end - begin, run == 1 ? width - first : run - begin % run);
            if (run == 1) {
                std::transform(in, in + count, channels.data() + first, out, formula);
            } else {
                std::transform(in, in + count, out,
                               [formula, channel = channels[first]](From value) { return formula(value, channel); });
            }
        }
    });
    return result;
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
