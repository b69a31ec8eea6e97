#include "core/ops/image/sampling.h"

#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/ops/arguments.h"

#include <numbers>

namespace tensorscope {
namespace {

using kernels::Between;
using kernels::Tap;
using kernels::Taps;

template <class T>
std::vector<T> withRoomFor(Index count) {
    requireMemory(checkedMultiply(count, sizeof(T)));
    std::vector<T> values;
    values.reserve(count);
    return values;
}

float stepOf(const ResizedAxis& axis) {
    const Index ends = axis.alignment == Alignment::CornerPixels && axis.targetSize > 1 ? 1 : 0;
    return static_cast<float>(axis.sourceSize - ends) / static_cast<float>(axis.targetSize - ends);
}

float positionOf(const ResizedAxis& axis, Index target) {
    const auto pixel = static_cast<float>(target);
    return axis.alignment == Alignment::Edges ? std::fma(pixel + 0.5F, stepOf(axis), -0.5F) : pixel * stepOf(axis);
}

/// `position` is a whole number, perhaps a huge one.
Index clampedPixel(double position, Index size) {
    return static_cast<Index>(std::clamp(position, 0.0, static_cast<double>(size - 1)));
}

/// Makes the weights of the taps from `first` on add up to 1.
void normalize(Taps& taps, std::size_t first) {
    const std::span added = std::span(taps).subspan(first);
    float total = 0;
    for (const Tap& tap : added) {
        total += tap.weight;
    }
    const float factor = std::abs(total) >= 1000 * std::numeric_limits<float>::min() ? 1 / total : 0;
    for (Tap& tap : added) {
        tap.weight *= factor;
    }
}

/// Keys' cubic convolution, whose slope at distance 1 is `a`.
float cubic(double a, double x) {
    return static_cast<float>(x <= 1  ? ((a + 2) * x - (a + 3)) * x * x + 1
                              : x < 2 ? ((x - 5) * x + 8) * x * a - 4 * a
                                      : 0);
}

template <int Lobes>
float lanczos(float x) {
    if (x <= 1e-3F || x > Lobes) {
        return x > Lobes ? 0 : 1;
    }
    const float angle = std::numbers::pi_v<float> * x;
    return Lobes * std::sin(angle) * std::sin(angle / Lobes) / (angle * angle);
}

float mitchell(float x) {
    if (x >= 1) {
        return x >= 2 ? 0 : ((-7.0F / 18 * x + 2) * x - 10.0F / 3) * x + 16.0F / 9;
    }
    return (7.0F / 6 * x - 2) * x * x + 8.0F / 9;
}

constexpr std::array<SamplingFilter, 8> samplingFilters = {{
    {"lanczos1", 1, lanczos<1>},
    {"lanczos3", 3, lanczos<3>},
    {"lanczos5", 5, lanczos<5>},
    {"gaussian", 1.5F, [](float x) { return x >= 1.5F ? 0 : std::exp(-2 * x * x); }},
    {"box", 1, [](float x) { return x < 0.5F ? 1 : (x == 0.5F ? 0.5F : 0); }},
    {"triangle", 1, [](float x) { return std::max(1 - x, 0.0F); }},
    {"keyscubic", 2, [](float x) { return cubic(-0.5, x); }},
    {"mitchellcubic", 2, mitchell},
}};

}  // namespace

Shape expectImages(const InferContext& c, int input) {
    const Shape images = expectRank(c, input, 4);
    require(images[1] != 0 && images[2] != 0, "images of shape {} have no pixels", images);
    return images;
}

Shape expectImageSize(const InferContext& c, int input) {
    expectShape(c, input, {2});
    const Shape size = c.valueAsShape(input).withRank(2);
    require(size[0] != 0 && size[1] != 0, "the new height and width must be positive, not {}", size);
    return size;
}

Indices nearestPixels(const ResizedAxis& axis) {
    const float offset = axis.alignment == Alignment::Edges ? 0.5F : 0;
    Indices pixels = withRoomFor<Index>(axis.targetSize);
    for (Index target = 0; target < axis.targetSize; ++target) {
        const float position = (static_cast<float>(target) + offset) * stepOf(axis);
        const float pixel = axis.alignment == Alignment::CornerPixels ? std::round(position) : std::floor(position);
        pixels.push_back(clampedPixel(pixel, axis.sourceSize));
    }
    return pixels;
}

std::vector<Between> bilinearPositions(const ResizedAxis& axis) {
    auto positions = withRoomFor<Between>(axis.targetSize);
    for (Index target = 0; target < axis.targetSize; ++target) {
        const float position = positionOf(axis, target);
        positions.push_back({clampedPixel(std::floor(position), axis.sourceSize),
                             clampedPixel(std::ceil(position), axis.sourceSize), position - std::floor(position)});
    }
    return positions;
}

Taps nearestTaps(const ResizedAxis& axis) {
    Taps taps = withRoomFor<Tap>(axis.targetSize);
    for (const Index source : nearestPixels(axis)) {
        taps.push_back({std::ssize(taps), source, 1});
    }
    return taps;
}

Taps bilinearTaps(const ResizedAxis& axis) {
    Taps taps = withRoomFor<Tap>(2 * axis.targetSize);
    for (const Between& position : bilinearPositions(axis)) {
        const Index target = std::ssize(taps) / 2;
        taps.push_back({target, position.low, 1 - position.fraction});
        taps.push_back({target, position.high, position.fraction});
    }
    return taps;
}

Taps bicubicTaps(const ResizedAxis& axis) {
    constexpr float stepsPerPixel = 1024;  // TensorFlow takes its weights from a table this fine
    const bool ignoresOutside = axis.alignment == Alignment::Edges;
    Taps taps = withRoomFor<Tap>(4 * axis.targetSize);
    for (Index target = 0; target < axis.targetSize; ++target) {
        const float position = positionOf(axis, target);
        const float pixel = std::floor(position);
        const double fraction = std::rint((position - pixel) * stepsPerPixel) / stepsPerPixel;
        const std::size_t first = taps.size();
        for (const double offset : {-1, 0, 1, 2}) {
            const Index source = clampedPixel(pixel + offset, axis.sourceSize);
            if (!ignoresOutside || static_cast<double>(source) == pixel + offset) {
                taps.push_back({target, source, cubic(ignoresOutside ? -0.5 : -0.75, std::abs(offset - fraction))});
            }
        }
        if (ignoresOutside) {
            normalize(taps, first);
        }
    }
    return taps;
}

Taps areaTaps(const ResizedAxis& axis) {
    const float step = stepOf(axis);
    Taps taps = withRoomFor<Tap>(axis.sourceSize + 2 * axis.targetSize);
    for (Index target = 0; target < axis.targetSize; ++target) {
        const double begin = positionOf(axis, target);
        const double end = positionOf(axis, target + 1);
        for (double pixel = std::floor(begin); pixel < end; ++pixel) {
            const bool isWithinPixel = pixel < begin && pixel + 1 > end;
            const double covered = isWithinPixel ? step : std::min(pixel + 1, end) - std::max(pixel, begin);
            taps.push_back({target, clampedPixel(pixel, axis.sourceSize), static_cast<float>(covered / step)});
        }
    }
    return taps;
}

const SamplingFilter& samplingFilterNamed(std::string_view name) {
    const auto* found = std::ranges::find(samplingFilters, name, &SamplingFilter::name);
    require(found != samplingFilters.end(), "'{}' is not a sampling kernel", printable(name));
    return *found;
}

Taps filterTaps(const ScaledAxis& axis, const SamplingFilter& filter, bool antialias) {
    const float step = 1 / axis.scale;
    require(axis.scale > 0 && std::isfinite(step), "the scale must be positive, not {}", axis.scale);
    const float shift = -step * axis.translation;
    const float widening = antialias ? std::max(step, 1.0F) : 1;
    const float reach = filter.radius * widening;
    Taps taps =
        withRoomFor<Tap>(checkedMultiply(axis.targetSize, 1 + clampedPixel(std::ceil(2 * reach), axis.sourceSize)));
    for (Index target = 0; target < axis.targetSize; ++target) {
        const float centre = std::fma(static_cast<float>(target) + 0.5F, step, shift);
        if (!(centre >= 0 && centre <= static_cast<float>(axis.sourceSize))) {
            continue;
        }
        const std::size_t first = taps.size();
        const Index last = clampedPixel(std::floor(centre + reach - 0.5F), axis.sourceSize);
        for (Index source = clampedPixel(std::ceil(centre - reach - 0.5F), axis.sourceSize); source <= last; ++source) {
            const float distance = std::abs((static_cast<float>(source) + 0.5F - centre) * (1 / widening));
            taps.push_back({target, source, filter.weight(distance)});
        }
        normalize(taps, first);
    }
    return taps;
}

}  // namespace tensorscope
