#include "ui/style/colour_scale.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tensorscope::ui {
namespace {

using Stops = std::array<QRgb, 5>;

constexpr Stops diverging{0x173f8f, 0x6b9be0, 0xf7f7f5, 0xf0a455, 0x9a4506};
constexpr Stops sequential{0x151238, 0x31538c, 0x21918c, 0x6ccd5a, 0xfdf06a};

int blend(int from, int to, double share) {
    return from + static_cast<int>((to - from) * std::clamp(share, 0.0, 1.0));
}

QRgb colourAt(const Stops& stops, double share) {
    const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
    const std::size_t stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    const auto mixed = [&](int (*part)(QRgb)) {
        return blend(part(stops[stop]), part(stops[stop + 1]), place - static_cast<double>(stop));
    };
    return qRgb(mixed(qRed), mixed(qGreen), mixed(qBlue));
}

}  // namespace

double ValueRange::shareOf(double value) const {
    // Halved, because the difference of two finite numbers may overflow.
    const double width = high / 2 - low / 2;
    return width > 0 ? (value / 2 - low / 2) / width : 0.5;
}

double ValueRange::at(double share) const {
    return std::lerp(low, high, share);
}

QRgb ColourScale::colourOf(double value) const {
    if (!std::isfinite(value)) {
        return std::isnan(value) ? nan : value > 0 ? positiveInfinity : negativeInfinity;
    }
    if (isGrey) {
        return marksNegatives && value < 0 ? negative : colourOf(value, value, value);
    }
    if (range.low < 0 && range.high > 0) {
        return colourAt(diverging, 0.5 + 0.5 * value / (value < 0 ? -range.low : range.high));
    }
    return colourAt(sequential, range.shareOf(value));
}

QRgb ColourScale::colourOf(double red, double green, double blue) const {
    for (const double value : {red, green, blue}) {
        if (!std::isfinite(value)) {
            return colourOf(value);
        }
    }
    const auto level = [this](double value) { return blend(0, 255, range.shareOf(value)); };
    return qRgb(level(red), level(green), level(blue));
}

}  // namespace tensorscope::ui
