#include "core/kernels/cast.h"
#include "core/ops/arguments.h"
#include "core/ops/formulas.h"
#include "core/ops/image/codecs.h"

namespace tensorscope {
namespace {

using namespace formulas;

int channelsOf(const Node& node) {
    const Index channels = node.integer("channels");
    require(channels == 0 || channels == 1 || channels == 3 || channels == 4,
            "its channels must be 0, 1, 3 or 4, not {}", channels);
    return static_cast<int>(channels);
}

/// As far as it is known without the file.
Shape decodedShape(const InferContext& c) {
    expectRank(c, 0, 0);
    const int channels = channelsOf(c.node());
    return {unknownSize, unknownSize, channels == 0 ? unknownSize : channels};
}

void inferDecode(InferContext& c) {
    c.setShape(0, decodedShape(c));
}

void inferDecodeGif(InferContext& c) {
    expectRank(c, 0, 0);
    c.setShape(0, {unknownSize, unknownSize, unknownSize, 3});
}

void inferDecodeImage(InferContext& c) {
    const Shape still = decodedShape(c);
    c.setShape(0, c.node().flag("expand_animations") ? Shape::unknown() : still);
}

void inferDecodeAndCrop(InferContext& c) {
    expectShape(c, 1, {4});
    const Shape window = c.valueAsShape(1);
    require(window[2] != 0 && window[3] != 0, "its crop_window is empty");
    c.setShape(0, {window[2], window[3], decodedShape(c)[2]});
}

const std::string& contentsOf(const KernelContext& c) {
    return c.input(0).only<std::string>();
}

/// Stretches uint8 or uint16 pixels over the range of a wider dtype, which for float32 is 0 to 1.
Tensor withDepth(const Tensor& image, DType dtype) {
    if (dtype == image.dtype()) {
        return image;
    }
    require(dtype == DType::UInt16 || dtype == DType::Float32, "an image decodes to uint8, uint16 or float32, not {}",
            dtype);
    const double factor = dtype == DType::UInt16 ? 256 : 1.0 / (image.dtype() == DType::UInt8 ? 0xff : 0xffff);
    return kernels::cast(image, dtype) * factor;
}

/// A file of any format, whichever the op is named for.
Tensor decodeStill(std::string_view bytes, int channels, DType dtype) {
    const bool keeps16Bits = dtype != DType::UInt8 && imageFormatOf(bytes) == ImageFormat::Png;
    return withDepth(keeps16Bits ? decodePng(bytes, channels, DType::UInt16) : decodeImage(bytes, channels), dtype);
}

void runDecode(KernelContext& c) {
    const std::string& bytes = contentsOf(c);
    if (imageFormatOf(bytes) != ImageFormat::Gif) {
        c.setOutput(0, decodeStill(bytes, channelsOf(c.node()), c.outputType(0)));
        return;
    }
    const Tensor frames = decodeGif(bytes, channelsOf(c.node()), GifFrames::All);
    require(frames.dim(0) == 1, "this GIF image has {} frames, which takes DecodeGif or DecodeImage", frames.dim(0));
    c.setOutput(0, withDepth(frames.reshaped(frames.shape().from(1)), c.outputType(0)));
}

JpegDecoding jpegDecodingOf(const Node& node) {
    const Index ratio = node.integer("ratio");
    require(ratio == 1 || ratio == 2 || ratio == 4 || ratio == 8, "its ratio must be 1, 2, 4 or 8, not {}", ratio);
    return {.ratio = static_cast<int>(ratio),
            .smoothsChroma = node.flag("fancy_upscaling"),
            .isAccurate = choiceOf(node, "dct_method", {"", "INTEGER_FAST", "INTEGER_ACCURATE"}) == 2,
            .recoversTruncated = node.flag("try_recover_truncated"),
            .acceptableFraction = node.real("acceptable_fraction")};
}

void runDecodeJpeg(KernelContext& c) {
    if (imageFormatOf(contentsOf(c)) == ImageFormat::Jpeg) {
        c.setOutput(0, decodeJpeg(contentsOf(c), channelsOf(c.node()), jpegDecodingOf(c.node())));
    } else {
        runDecode(c);
    }
}

void runDecodeAndCrop(KernelContext& c) {
    const Indices window = c.input(1).toIndices();
    JpegDecoding options = jpegDecodingOf(c.node());
    options.window = {window[0], window[1], window[2], window[3]};
    c.setOutput(0, decodeJpeg(contentsOf(c), channelsOf(c.node()), options));
}

void runDecodeGif(KernelContext& c) {
    if (imageFormatOf(contentsOf(c)) == ImageFormat::Gif) {
        c.setOutput(0, decodeGif(contentsOf(c), 3, GifFrames::All));
    } else {
        const Tensor image = decodeImage(contentsOf(c), 3);
        c.setOutput(0, image.reshaped(Shape{1} + image.shape()));
    }
}

void runDecodeImage(KernelContext& c) {
    const std::string& bytes = contentsOf(c);
    const int channels = channelsOf(c.node());
    const bool isAnimation = c.node().flag("expand_animations") && imageFormatOf(bytes) == ImageFormat::Gif;
    c.setOutput(0, isAnimation ? withDepth(decodeGif(bytes, channels, GifFrames::All), c.outputType(0))
                               : decodeStill(bytes, channels, c.outputType(0)));
}

void inferJpegShape(InferContext& c) {
    expectRank(c, 0, 0);
    c.setShape(0, {3});
}

void runJpegShape(KernelContext& c) {
    c.setOutput(0, Tensor::ofIndices(c.outputType(0), {3}, jpegShape(contentsOf(c)).sizes()));
}

void inferEncodePng(InferContext& c) {
    const Shape images = c.shape(0).withRankAtLeast(3);
    c.setShape(0, images.hasRank() ? images.slice(0, -3) : images);
}

void runEncodePng(KernelContext& c) {
    const Shape shape = c.input(0).shape().from(-3);
    const auto compression = static_cast<int>(c.node().integer("compression"));
    Index offset = 0;
    for (std::string& contents : c.makeOutput(0).mutableValues<std::string>()) {
        contents = encodePng(c.input(0).part(offset, shape), compression);
        offset += shape.count();
    }
}

void inferEncodeJpeg(InferContext& c) {
    expectRank(c, 0, 3);
    expectScalarsFrom(c, 1);
    c.setShape(0, {});
}

int checkedQuality(Index quality) {
    require(quality >= 0 && quality <= 100, "the quality must be from 0 to 100, not {}", quality);
    return static_cast<int>(quality);
}

void runEncodeJpeg(KernelContext& c) {
    const Node& node = c.node();
    const Tensor& image = c.input(0);
    const Index channels = std::array<Index, 3>{image.dim(2), 1, 3}[choiceOf(node, "format", {"", "grayscale", "rgb"})];
    require(image.dim(2) == channels, "an image of shape {} is not {}", image.shape(), node.text("format"));
    const JpegEncoding options{.quality = checkedQuality(node.integer("quality")),
                               .isProgressive = node.flag("progressive"),
                               .optimizesSize = node.flag("optimize_size"),
                               .subsamplesChroma = node.flag("chroma_downsampling"),
                               .densityIsPerInch = choiceOf(node, "density_unit", {"in", "cm"}) == 0,
                               .xDensity = static_cast<int>(node.integer("x_density")),
                               .yDensity = static_cast<int>(node.integer("y_density")),
                               .xmpMetadata = node.text("xmp_metadata")};
    c.setOutput(0, Tensor::scalar(encodeJpeg(image, options)));
}

void runEncodeJpegWithQuality(KernelContext& c) {
    c.setOutput(0, Tensor::scalar(encodeJpeg(c.input(0), {.quality = checkedQuality(c.input(1).toIndex())})));
}

void registerDecoders(OpRegistry& ops) {
    constexpr std::string_view jpegAttributes =
        "channels: int = 0, ratio: int = 1, fancy_upscaling: bool = true, try_recover_truncated: bool = false, "
        "acceptable_fraction: float = 1, dct_method: string = ''";
    ops.add({.name = "DecodePng",
             .inputs = "contents: string",
             .outputs = "image: dtype",
             .attributes = "channels: int = 0, dtype: type = uint8",
             .summary = "The pixels of a PNG file, or of another still image.",
             .infer = inferDecode,
             .kernel = runDecode});
    ops.add({.name = "DecodeBmp",
             .inputs = "contents: string",
             .outputs = "image: uint8",
             .attributes = "channels: int = 0",
             .summary = "The pixels of a BMP file, or of another still image.",
             .infer = inferDecode,
             .kernel = runDecode});
    ops.add({.name = "DecodeJpeg",
             .inputs = "contents: string",
             .outputs = "image: uint8",
             .attributes = jpegAttributes,
             .summary = "The pixels of a JPEG file, or of another still image.",
             .infer = inferDecode,
             .kernel = runDecodeJpeg});
    ops.add({.name = "DecodeAndCropJpeg",
             .inputs = "contents: string, crop_window: int32",
             .outputs = "image: uint8",
             .attributes = jpegAttributes,
             .summary = "The pixels of a part of a JPEG file.",
             .infer = inferDecodeAndCrop,
             .kernel = runDecodeAndCrop});
    ops.add({.name = "DecodeGif",
             .inputs = "contents: string",
             .outputs = "image: uint8",
             .summary = "The frames of a GIF file, or another image as one frame.",
             .infer = inferDecodeGif,
             .kernel = runDecodeGif});
    ops.add({.name = "DecodeImage",
             .inputs = "contents: string",
             .outputs = "image: dtype",
             .attributes = "channels: int = 0, dtype: type = uint8, expand_animations: bool = true",
             .summary = "The pixels of a PNG, JPEG, GIF or BMP file.",
             .infer = inferDecodeImage,
             .kernel = runDecodeImage});
    ops.add({.name = "ExtractJpegShape",
             .inputs = "contents: string",
             .outputs = "image_shape: output_type",
             .attributes = "output_type: type = int32",
             .summary = "The height, width and channels of a JPEG file.",
             .infer = inferJpegShape,
             .kernel = runJpegShape});
}

void registerEncoders(OpRegistry& ops) {
    ops.add({.name = "EncodePng",
             .inputs = "image: T",
             .outputs = "contents: string",
             .attributes = "compression: int = -1, T: type = uint8",
             .summary = "The bytes of a PNG file for each image.",
             .infer = inferEncodePng,
             .kernel = runEncodePng});
    ops.add({.name = "EncodeJpeg",
             .inputs = "image: uint8",
             .outputs = "contents: string",
             .attributes = "format: string = '', quality: int = 95, progressive: bool = false, "
                           "optimize_size: bool = false, chroma_downsampling: bool = true, "
                           "density_unit: string = 'in', x_density: int = 300, y_density: int = 300, "
                           "xmp_metadata: string = ''",
             .summary = "The bytes of a JPEG file.",
             .infer = inferEncodeJpeg,
             .kernel = runEncodeJpeg});
    ops.add({.name = "EncodeJpegVariableQuality",
             .inputs = "images: uint8, quality: int32",
             .outputs = "contents: string",
             .summary = "The bytes of a JPEG file, of a quality that an input gives.",
             .infer = inferEncodeJpeg,
             .kernel = runEncodeJpegWithQuality});
}

}  // namespace

void registerImageCodingOps(OpRegistry& ops) {
    registerDecoders(ops);
    registerEncoders(ops);
}

}  // namespace tensorscope
