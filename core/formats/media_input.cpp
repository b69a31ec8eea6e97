#include "core/formats/media_input.h"

#include "core/base/error.h"
#include "core/base/input_file.h"
#include "core/kernels/cast.h"
#include "core/kernels/strided.h"
#include "core/ops/audio/wav.h"
#include "core/ops/image/codecs.h"
#include "core/ops/image/sampling.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tensorscope {
namespace {

/// How an input holds one picture. Sizes are unknown where the file decides them.
struct ImageLayout {
    Index height;
    Index width;
    Index channels;
    /// The input's axes in front of the picture's.
    Shape batch;
    enum class Axes { ChannelsLast, ChannelsFirst, Grey, Flat } axes;
};

bool isChannelCount(Index size) {
    return size == 1 || size == 3 || size == 4;
}

std::optional<ImageLayout> flatLayout(const Shape& shape) {
    for (const Index channels : {1, 3}) {
        const Index pixels = std::max<Index>(shape[-1], 0) / channels;
        const Index side = std::llround(std::sqrt(static_cast<double>(pixels)));
        if (side > 1 && side == pixels / side && side * side * channels == shape[-1]) {
            return ImageLayout{side, side, channels, shape.slice(0, -1), ImageLayout::Axes::Flat};
        }
    }
    return std::nullopt;
}

ImageLayout layoutOf(const Shape& declared) {
    using Axes = ImageLayout::Axes;
    const Shape shape = declared.hasRank() ? declared : Shape{1, unknownSize, unknownSize, 3};
    const int rank = shape.rank();
    if (rank >= 3 && isChannelCount(shape[-1])) {
        return {shape[-3], shape[-2], shape[-1], shape.slice(0, -3), Axes::ChannelsLast};
    }
    if (rank >= 3 && (shape[-3] == 3 || (rank > 3 && shape[-3] == 1))) {
        return {shape[-2], shape[-1], shape[-3], shape.slice(0, -3), Axes::ChannelsFirst};
    }
    if (rank >= 3 && shape[-1] == unknownSize && (rank > 3 || shape[0] != 1)) {
        return {shape[-3], shape[-2], 3, shape.slice(0, -3), Axes::ChannelsLast};
    }
    if (rank == 3 || (rank == 2 && (shape[0] > 1 || shape[1] == unknownSize))) {
        return {shape[-2], shape[-1], 1, shape.slice(0, -2), Axes::Grey};
    }
    const std::optional<ImageLayout> flat = rank == 1 || rank == 2 ? flatLayout(shape) : std::nullopt;
    require(flat.has_value(), "a picture does not fit the shape {}", shape);
    return *flat;
}

/// As float32. The filter widens as the picture shrinks, so that a photograph does not alias.
Tensor resized(const Tensor& image, Index height, Index width) {
    const Shape shape{height == unknownSize ? image.dim(0) : height, width == unknownSize ? image.dim(1) : width,
                      image.dim(2)};
    const auto taps = [&](int axis) {
        const float scale = static_cast<float>(shape[axis]) / static_cast<float>(image.dim(axis));
        return filterTaps({image.dim(axis), shape[axis], scale, 0}, samplingFilterNamed("triangle"), true);
    };
    Tensor result = makeImage(DType::Float32, shape).reshaped(Shape{1} + shape);
    kernels::resample(result, kernels::cast(image, DType::Float32).reshaped(Shape{1} + image.shape()), taps(0),
                      taps(1));
    return result.reshaped(shape);
}

/// `colour` is 0, 1 or 2 for red, green or blue; grey counts as green.
float scaled(float byte, PixelScale scale, std::size_t colour) {
    constexpr std::array means{123.675F, 116.28F, 103.53F};
    constexpr std::array deviations{58.395F, 57.12F, 57.375F};
    constexpr std::array caffeMeans{123.68F, 116.779F, 103.939F};
    switch (scale) {
        case PixelScale::Unit:
            return byte / 255;
        case PixelScale::Signed:
            return byte / 127.5F - 1;
        case PixelScale::ImageNet:
            return (byte - means[colour]) / deviations[colour];
        case PixelScale::Caffe:
            return byte - caffeMeans[colour];
        case PixelScale::Bytes:
            break;
    }
    return byte;
}

void adjustPixels(Tensor& image, const Endpoint& input, const PixelOptions& options) {
    const auto channels = static_cast<std::size_t>(image.dim(2));
    const PixelScale scale = options.scaleFor(input);
    const bool isWhole = isInteger(input.dtype) || isQuantized(input.dtype);
    for (std::span<float> rest = image.mutableValues<float>(); !rest.empty(); rest = rest.subspan(channels)) {
        for (std::size_t channel = 0; channel < channels; ++channel) {
            const float value = scaled(rest[channel], scale, channels == 1 || channel == 3 ? 1 : channel);
            rest[channel] = isWhole ? std::round(value) : value;
        }
        if (options.isBgr && channels >= 3) {
            std::swap(rest[0], rest[2]);
        }
    }
}

Tensor arranged(const Tensor& image, ImageLayout::Axes axes) {
    switch (axes) {
        case ImageLayout::Axes::ChannelsFirst:
            return kernels::transpose(image, Indices{2, 0, 1});
        case ImageLayout::Axes::Grey:
            return image.reshaped(image.shape().slice(0, 2));
        case ImageLayout::Axes::Flat:
            return image.reshaped({image.count()});
        case ImageLayout::Axes::ChannelsLast:
            break;
    }
    return image;
}

Tensor batchOf(const Tensor& item, Shape batch) {
    for (int axis = 0; axis < batch.rank(); ++axis) {
        batch.set(axis, batch[axis] == unknownSize ? 1 : batch[axis]);
    }
    return kernels::broadcastTo(item, batch + item.shape());
}

}  // namespace

PixelScale pixelScaleNamed(std::string_view name) {
    const auto* found = std::ranges::find(pixelScaleNames, name);
    require(found != pixelScaleNames.end(), "there is no pixel scale '{}'; there are {}", name,
            fmt::to_string(fmt::join(pixelScaleNames, ", ")));
    return static_cast<PixelScale>(found - pixelScaleNames.begin());
}

PixelScale PixelOptions::scaleFor(const Endpoint& input) const {
    return scale.value_or(isInteger(input.dtype) || isQuantized(input.dtype) ? PixelScale::Bytes : PixelScale::Unit);
}

Medium mediumOf(const InputFile& file) {
    const std::string start = file.read(0, std::min<Index>(file.size(), 64));
    if (imageFormatOf(start) == ImageFormat::Png || imageFormatOf(start) == ImageFormat::Jpeg) {
        return Medium::Picture;
    }
    return isWav(start) ? Medium::Sound : Medium::Other;
}

Tensor imageValue(std::string_view bytes, const Endpoint& input, const PixelOptions& options) {
    const ImageLayout layout = layoutOf(likelyShape(input));
    Tensor image = resized(decodeImage(bytes, static_cast<int>(layout.channels)), layout.height, layout.width);
    adjustPixels(image, input, options);
    return batchOf(arranged(image, layout.axes), layout.batch);
}

Tensor audioValue(std::string_view bytes, const Endpoint& input) {
    const Tensor samples = decodeWav(bytes).samples;
    const Shape shape = likelyShape(input).hasRank() ? likelyShape(input) : Shape{unknownSize};
    require(shape.rank() >= 1 && shape.rank() <= 3, "a sound does not fit the shape {}", shape);
    const bool hasChannels = shape.rank() == 3 || (shape.rank() == 2 && (shape[1] == 1 || shape[1] == 2));
    const int timeAxis = shape.rank() - (hasChannels ? 2 : 1);
    const Index length = shape[timeAxis] == unknownSize ? samples.dim(0) : shape[timeAxis];
    const Index stored = samples.dim(1);
    const Index channels = !hasChannels ? 1 : shape[-1] == unknownSize ? stored : shape[-1];
    require(channels <= 2 || channels == stored, "a sound does not fit the shape {}", shape);

    Tensor sound = Tensor::zeros(DType::Float32, hasChannels ? Shape{length, channels} : Shape{length});
    const std::span<float> values = sound.mutableValues<float>();
    for (Index position = 0; position < std::min(length, samples.dim(0)) * channels; ++position) {
        const std::span<const float> frame = samples.values<float>().subspan(position / channels * stored, stored);
        const float value = channels == stored ? frame[position % channels]
                                               : std::reduce(frame.begin(), frame.end()) / static_cast<float>(stored);
        values[position] = isInteger(input.dtype) ? std::round(value * 32768) : value;
    }
    return batchOf(sound, shape.slice(0, timeAxis));
}

}  // namespace tensorscope
