#include "core/ops/image/codecs.h"

#include "core/base/error.h"

namespace tensorscope {
namespace {

/// A few bytes of header can claim any size.
constexpr Index mostImageValues = Index{1} << 30;

}  // namespace

ImageFormat imageFormatOf(std::string_view bytes) {
    if (bytes.starts_with("\x89PNG\r\n\x1a\n")) {
        return ImageFormat::Png;
    }
    if (bytes.starts_with("\xff\xd8\xff")) {
        return ImageFormat::Jpeg;
    }
    if (bytes.starts_with("GIF8")) {
        return ImageFormat::Gif;
    }
    return bytes.starts_with("BM") ? ImageFormat::Bmp : ImageFormat::Unknown;
}

Tensor decodeImage(std::string_view bytes, int channels) {
    switch (imageFormatOf(bytes)) {
        case ImageFormat::Png:
            return decodePng(bytes, channels, DType::UInt8);
        case ImageFormat::Jpeg:
            return decodeJpeg(bytes, channels);
        case ImageFormat::Gif: {
            const Tensor frames = decodeGif(bytes, channels, GifFrames::First);
            return frames.reshaped(frames.shape().from(1));
        }
        case ImageFormat::Bmp:
            return decodeBmp(bytes, channels);
        case ImageFormat::Unknown:
            break;
    }
    fail("these {} bytes are not a PNG, JPEG, GIF or BMP image", bytes.size());
}

void requireImageWithinLimit(const Shape& shape) {
    require(shape.count() <= mostImageValues, "an image of shape {} is past the limit of {} values", shape,
            mostImageValues);
}

Tensor makeImage(DType dtype, const Shape& shape) {
    require(shape.count() > 0, "an image of shape {} has no pixels", shape);
    requireImageWithinLimit(shape);
    return {dtype, shape};
}

}  // namespace tensorscope
