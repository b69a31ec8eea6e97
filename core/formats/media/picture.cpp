#include "core/base/error.h"
#include "core/formats/media/fitting.h"
#include "core/kernels/cast.h"
#include "core/kernels/strided.h"
#include "core/ops/image/codecs.h"
#include "core/ops/image/sampling.h"

#include <libexif/exif-data.h>

#include <algorithm>
#include <cmath>
#include <memory>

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

/// How a camera was held, in EXIF's numbers from 1 to 8.
int orientationOf(std::string_view jpeg) {
    const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
        exif_data_new_from_data(reinterpret_cast<const unsigned char*>(jpeg.data()), jpeg.size()), exif_data_unref);
    const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    const int number = entry != nullptr && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2
                           ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get()))
                           : 1;
    return number >= 1 && number <= 8 ? number : 1;
}

Tensor upright(const Tensor& stored, int orientation) {
    Indices strides = stored.shape().strides();
    Index start = 0;
    const bool flips[] = {orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7,
                          orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8};
    for (const int axis : {0, 1}) {
        if (flips[axis]) {
            start += (stored.dim(axis) - 1) * strides[axis];
            strides[axis] = -strides[axis];
        }
    }
    Indices sizes(stored.shape().begin(), stored.shape().end());
    if (orientation >= 5) {
        std::swap(sizes[0], sizes[1]);
        std::swap(strides[0], strides[1]);
    }
    Tensor image(stored.dtype(), Shape(sizes));
    kernels::copyStrided(image, {0, image.shape().strides()}, stored, {start, strides}, sizes);
    return image;
}

/// With the file's own channels, as uint8 or uint16.
Tensor decoded(std::string_view bytes) {
    switch (imageFormatOf(bytes)) {
        case ImageFormat::Png:
            return decodePng(bytes, 0, DType::UInt16);
        case ImageFormat::Jpeg:
            return upright(decodeImage(bytes), orientationOf(bytes));
        default:
            return decodeImage(bytes, 3);
    }
}

/// As float32 from 0 to 255. Without an alpha channel, what is transparent lies on white, as a viewer shows it.
Tensor withChannels(const Tensor& stored, Index channels) {
    const float perLevel = stored.dtype() == DType::UInt16 ? 257 : 1;
    const Index count = stored.dim(2);
    Tensor image = makeImage(DType::Float32, {stored.dim(0), stored.dim(1), channels});
    float* target = image.mutableData<float>();
    for (Index row = 0; row < stored.dim(0); ++row) {
        const Tensor line =
            kernels::cast(kernels::slice(stored, Indices{row, 0, 0}, {1, stored.dim(1), count}), DType::Float32);
        for (std::span<const float> rest = line.values<float>(); !rest.empty(); rest = rest.subspan(count)) {
            const float alpha = count % 2 == 0 ? rest[count - 1] / perLevel : 255;
            const float cover = channels == 4 ? 1 : alpha / 255;
            const auto colour = [&](int index) {
                return rest[count < 3 ? 0 : index] / perLevel * cover + 255 * (1 - cover);
            };
            const std::array pixel{colour(0), colour(1), colour(2), alpha};
            if (channels == 1 && count >= 3) {
                *target++ = 0.299F * pixel[0] + 0.587F * pixel[1] + 0.114F * pixel[2];
            } else {
                target = std::copy_n(pixel.begin(), channels, target);
            }
        }
    }
    return image;
}

/// The filter widens as the picture shrinks, so that a photograph does not alias.
Tensor resized(const Tensor& image, Index height, Index width) {
    const Shape shape{height == unknownSize ? image.dim(0) : height, width == unknownSize ? image.dim(1) : width,
                      image.dim(2)};
    const auto taps = [&](int axis) {
        const float scale = static_cast<float>(shape[axis]) / static_cast<float>(image.dim(axis));
        return filterTaps({image.dim(axis), shape[axis], scale, 0}, samplingFilterNamed("triangle"), true);
    };
    Tensor result = makeImage(DType::Float32, shape).reshaped(Shape{1} + shape);
    kernels::resample(result, image.reshaped(Shape{1} + image.shape()), taps(0), taps(1));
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

bool holdsLevels(DType dtype) {
    return isInteger(dtype) || isQuantized(dtype);
}

PixelScale scaleFor(const Endpoint& input, const MediaOptions& options) {
    if (holdsLevels(input.dtype)) {
        require(options.scale.value_or(PixelScale::Bytes) == PixelScale::Bytes,
                "a picture for an input of {} can only be scaled 0-255", input.dtype);
        return PixelScale::Bytes;
    }
    if (options.scale) {
        return *options.scale;
    }
    const bool takesBytes =
        options.graph && input.tensor.node != noNode && scalesPixelsItself(*options.graph, input.tensor);
    return takesBytes ? PixelScale::Bytes : PixelScale::Unit;
}

void adjustPixels(Tensor& image, DType dtype, PixelScale scale, bool isBgr) {
    const auto channels = static_cast<std::size_t>(image.dim(2));
    const bool isWhole = holdsLevels(dtype);
    const float factor = storageOf(dtype) == DType::UInt16 ? 257 : 1;
    const float offset = storageOf(dtype) == DType::Int8 ? -128 : 0;
    for (std::span<float> rest = image.mutableValues<float>(); !rest.empty(); rest = rest.subspan(channels)) {
        for (std::size_t channel = 0; channel < channels; ++channel) {
            const float value =
                scaled(std::clamp(rest[channel], 0.0F, 255.0F), scale, channels == 1 || channel == 3 ? 1 : channel);
            rest[channel] = isWhole ? std::round(value * factor + offset) : value;
        }
        if (isBgr && channels >= 3) {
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

}  // namespace

FittedMedium fitPicture(std::string_view bytes, const Endpoint& input, const MediaOptions& options) {
    const ImageLayout layout = layoutOf(likelyShape(input));
    const PixelScale scale = scaleFor(input, options);
    const Tensor stored = decoded(bytes);
    Tensor image = resized(withChannels(stored, layout.channels), layout.height, layout.width);
    adjustPixels(image, input.dtype, scale, options.isBgr);
    const Tensor value = batchOf(arranged(image, layout.axes), layout.batch);
    return {value, fmt::format("{} × {} as {}", stored.dim(1), stored.dim(0), value.shape()), scale};
}

}  // namespace tensorscope
