#pragma once

#include "core/tensor/tensor.h"

#include <optional>
#include <string>
#include <string_view>

// Image files in and out. An image is [height, width, channels]. Asking for 0 channels gives those of the file.
// The pixels are the ones that TensorFlow decodes. A damaged or oversized file is an Error.
namespace tensorscope {

enum class ImageFormat { Unknown, Png, Jpeg, Gif, Bmp };

ImageFormat imageFormatOf(std::string_view bytes);

/// A file of any of these formats as uint8, or the first frame of an animation.
Tensor decodeImage(std::string_view bytes, int channels = 0);

/// Refuses a size past the limit that all formats share.
void requireImageWithinLimit(const Shape& shape);
/// Uninitialized pixels, within that limit, for a decoder to fill.
Tensor makeImage(DType dtype, const Shape& shape);

/// `dtype` is uint8 or uint16.
Tensor decodePng(std::string_view bytes, int channels, DType dtype);
/// The image is uint8 or uint16, with 1 to 4 channels. `compression` is zlib's level, or -1 for its default.
std::string encodePng(const Tensor& image, int compression = -1);

struct ImageWindow {
    Index top, left, height, width;
};

struct JpegDecoding {
    /// Shrinks the image by 1, 2, 4 or 8.
    int ratio = 1;
    bool smoothsChroma = true;
    bool isAccurate = false;
    /// A file that ends early is decoded as if the rest were blank.
    bool recoversTruncated = false;
    /// The share of the rows that must be intact; the others are black.
    float acceptableFraction = 1;
    /// The only part of the shrunken image to decode. It is not empty, and none of its numbers is negative.
    std::optional<ImageWindow> window = {};
};

struct JpegEncoding {
    int quality = 95;
    bool isProgressive = false;
    bool optimizesSize = false;
    bool subsamplesChroma = true;
    bool densityIsPerInch = true;
    int xDensity = 300;
    int yDensity = 300;
    std::string_view xmpMetadata = {};
};

Tensor decodeJpeg(std::string_view bytes, int channels, const JpegDecoding& options = {});
/// Reads only the header.
Shape jpegShape(std::string_view bytes);
/// The image is uint8, with 1 or 3 channels.
std::string encodeJpeg(const Tensor& image, const JpegEncoding& options = {});

enum class GifFrames { First, All };

/// [frames, height, width, 3].
Tensor decodeGif(std::string_view bytes, int channels, GifFrames frames);

Tensor decodeBmp(std::string_view bytes, int channels);

}  // namespace tensorscope
