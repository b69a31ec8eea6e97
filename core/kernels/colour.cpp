#include "core/kernels/colour.h"

#include "core/base/parallel.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {
namespace {

template <class T>
using Pixel = std::array<T, 3>;

template <class T>
T clampedToUnit(T value) {
    return std::min(std::max(value, T{0}), T{1});
}

/// A colour by its hue and its darkest and brightest channels. Unlike HSV, it also holds negative colours.
template <class T>
struct Tint {
    T hue;
    T low;
    T high;

    static Tint of(Pixel<T> rgb) {
        const auto [red, green, blue] = rgb;
        const T low = std::min(std::min(red, green), blue);
        const T high = std::max(std::max(red, green), blue);
        const T sixth = 1 / (high - low) * (T{1} / 6);
        const T hue = red == high     ? sixth * (green - blue)
                      : green == high ? sixth * (blue - red) + T{2} / 6
                                      : sixth * (red - green) + T{4} / 6;
        return {high > low ? (hue < 0 ? hue + 1 : hue) : 0, low, high};
    }

    T saturation() const { return high > 0 ? (high - low) / high : 0; }

    Pixel<T> rgb() const {
        const auto channel = [&](T strength) { return low + (high - low) * clampedToUnit(strength); };
        const T sixths = 6 * hue;
        return {channel(std::abs(sixths - 3) - 1), channel(2 - std::abs(sixths - 2)),
                channel(2 - std::abs(sixths - 4))};
    }
};

template <class Convert>
void convertPixels(Tensor& target, const Tensor& source, Convert convert) {
    dispatch(floatTypes, source.dtype(), [&]<class T>() {
        parallelFor(source.count() / 3, 30, [&](Index begin, Index end) {
            const T* from = source.data<T>();
            T* __restrict to = target.mutableData<T>();
            for (Index i = begin; i < end; ++i) {
                const Pixel<T> pixel = convert(Pixel<T>{from[3 * i], from[3 * i + 1], from[3 * i + 2]});
                to[3 * i] = pixel[0];
                to[3 * i + 1] = pixel[1];
                to[3 * i + 2] = pixel[2];
            }
        });
    });
}

}  // namespace

void rgbToHsv(Tensor& target, const Tensor& rgb) {
    convertPixels(target, rgb, []<class T>(Pixel<T> pixel) {
        const auto tint = Tint<T>::of(pixel);
        return Pixel<T>{tint.hue, tint.saturation(), tint.high};
    });
}

void hsvToRgb(Tensor& target, const Tensor& hsv) {
    convertPixels(target, hsv, []<class T>(Pixel<T> pixel) {
        const auto [hue, saturation, value] = pixel;
        return Tint<T>{hue, (1 - saturation) * value, value}.rgb();
    });
}

void shiftHue(Tensor& target, const Tensor& rgb, float delta) {
    convertPixels(target, rgb, [delta]<class T>(Pixel<T> pixel) {
        auto tint = Tint<T>::of(pixel);
        tint.hue += delta;
        tint.hue -= std::floor(tint.hue);
        return tint.rgb();
    });
}

void scaleSaturation(Tensor& target, const Tensor& rgb, float factor) {
    convertPixels(target, rgb, [factor]<class T>(Pixel<T> pixel) {
        auto tint = Tint<T>::of(pixel);
        tint.low = (1 - clampedToUnit(tint.saturation() * factor)) * tint.high;
        return tint.rgb();
    });
}

}  // namespace tensorscope::kernels
