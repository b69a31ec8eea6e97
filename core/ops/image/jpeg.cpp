#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/kernels/strided.h"
#include "core/ops/image/codecs.h"

#include <cstdio>  // jpeglib.h needs FILE

#include <jerror.h>
#include <jpeglib.h>

#include <cstdlib>

namespace tensorscope {
namespace {

/// Each scan of a progressive image is a pass over all its pixels, and takes only a few bytes of the file.
constexpr int mostScans = 500;
constexpr std::size_t mostMarkerBytes = 65533;

/// Turns libjpeg's errors into ours, and silences its warnings.
struct JpegErrors : jpeg_error_mgr {
    explicit JpegErrors(bool allowsEarlyEnd = false) : allowsEarlyEnd(allowsEarlyEnd) {
        jpeg_std_error(this);
        error_exit = [](j_common_ptr codec) {
            std::array<char, JMSG_LENGTH_MAX> message{};
            codec->err->format_message(codec, message.data());
            fail("invalid JPEG image: {}", message.data());
        };
        emit_message = [](j_common_ptr codec, int /*level*/) {
            const auto& self = *static_cast<JpegErrors*>(codec->err);
            require(self.msg_code != JWRN_JPEG_EOF || self.allowsEarlyEnd, "the JPEG image is cut short");
        };
    }

    bool allowsEarlyEnd;
};

struct JpegReader : jpeg_decompress_struct {
    explicit JpegReader(bool allowsEarlyEnd) : jpeg_decompress_struct{}, errors(allowsEarlyEnd) {
        err = &errors;
        jpeg_create_decompress(this);
        monitor.progress_monitor = [](j_common_ptr codec) {
            checkCancelled();
            require(reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number <= mostScans,
                    "the JPEG image has more than {} scans", mostScans);
        };
        progress = &monitor;
    }
    JpegReader(const JpegReader&) = delete;
    ~JpegReader() { jpeg_destroy_decompress(this); }

    void readHeader(std::string_view bytes) {
        jpeg_mem_src(this, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
        jpeg_read_header(this, TRUE);
    }

    JpegErrors errors;
    jpeg_progress_mgr monitor{};
};

struct JpegWriter : jpeg_compress_struct {
    JpegWriter() : jpeg_compress_struct{} {
        err = &errors;
        jpeg_create_compress(this);
        jpeg_mem_dest(this, &buffer, &size);
    }
    JpegWriter(const JpegWriter&) = delete;
    ~JpegWriter() {
        dest->term_destination(this);  // after an error, `buffer` is stale until then
        jpeg_destroy_compress(this);
        std::free(buffer);
    }

    JpegErrors errors;
    unsigned char* buffer = nullptr;
    unsigned long size = 0;
};

Tensor readRows(JpegReader& reader, const ImageWindow& window, float acceptableFraction) {
    auto left = static_cast<JDIMENSION>(window.left);
    auto width = static_cast<JDIMENSION>(window.width);
    jpeg_crop_scanline(&reader, &left, &width);  // widens it to the edge of a block
    jpeg_skip_scanlines(&reader, window.top);
    Tensor image(DType::UInt8, {window.height, width, reader.output_components});
    const std::span pixels = image.mutableValues<std::uint8_t>();
    const Index rowSize = image.count() / window.height;
    Index done = 0;
    try {
        for (; done < window.height; ++done) {
            JSAMPROW row = &pixels[done * rowSize];
            jpeg_read_scanlines(&reader, &row, 1);
        }
    } catch (const Error&) {
        if (static_cast<float>(done) < std::min(1.0F, acceptableFraction) * static_cast<float>(window.height)) {
            throw;
        }
        std::ranges::fill(pixels.subspan(done * rowSize), 0);
    }
    return kernels::slice(image, Indices{0, window.left - left, 0}, {window.height, window.width, image.dim(2)});
}

/// Adobe's files store the inks inverted.
Tensor inksToRgb(const Tensor& inks, bool isInverted) {
    Tensor image(DType::UInt8, {inks.dim(0), inks.dim(1), 3});
    const auto light = [&](std::uint8_t ink) { return isInverted ? ink : 255 - ink; };
    const std::uint8_t* cmyk = inks.data<std::uint8_t>();
    std::uint8_t* rgb = image.mutableData<std::uint8_t>();
    for (Index pixel = 0; pixel < inks.count() / 4; ++pixel, cmyk += 4) {
        for (int channel = 0; channel < 3; ++channel) {
            *rgb++ = light(cmyk[channel]) * light(cmyk[3]) / 255;
        }
    }
    return image;
}

void writeXmp(JpegWriter& writer, std::string_view metadata) {
    const std::string marker = std::string("http://ns.adobe.com/xap/1.0/") + '\0' + std::string(metadata);
    require(marker.size() <= mostMarkerBytes, "{} bytes of XMP metadata do not fit in a JPEG image", metadata.size());
    jpeg_write_marker(&writer, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(marker.data()), marker.size());
}

}  // namespace

Tensor decodeJpeg(std::string_view bytes, int channels, const JpegDecoding& options) {
    require(channels == 0 || channels == 1 || channels == 3, "a JPEG image has 1 or 3 channels, not {}", channels);
    JpegReader reader(options.recoversTruncated);
    reader.readHeader(bytes);
    const bool isGrey = (channels == 0 ? reader.num_components : channels) == 1;
    const bool hasInks = reader.jpeg_color_space == JCS_CMYK || reader.jpeg_color_space == JCS_YCCK;
    reader.out_color_space = isGrey ? JCS_GRAYSCALE : (hasInks ? JCS_CMYK : JCS_RGB);
    reader.scale_num = 1;
    reader.scale_denom = options.ratio;
    reader.do_fancy_upsampling = options.smoothsChroma;
    reader.dct_method = options.isAccurate ? JDCT_ISLOW : JDCT_IFAST;
    jpeg_calc_output_dimensions(&reader);

    const Shape whole{reader.output_height, reader.output_width, reader.output_components};
    requireImageWithinLimit(whole);
    const ImageWindow window = options.window.value_or(ImageWindow{0, 0, whole[0], whole[1]});
    require(window.top + window.height <= whole[0] && window.left + window.width <= whole[1],
            "a window of {} x {} at ({}, {}) leaves an image of shape {}", window.height, window.width, window.top,
            window.left, whole);
    if (jpeg_has_multiple_scans(&reader)) {  // all its coefficients are then held at once
        requireMemory(Index{reader.image_height} * reader.image_width * reader.num_components * Index{sizeof(JCOEF)});
    }
    jpeg_start_decompress(&reader);
    const Tensor image = readRows(reader, window, options.acceptableFraction);
    return reader.out_color_space == JCS_CMYK ? inksToRgb(image, reader.saw_Adobe_marker) : image;
}

Shape jpegShape(std::string_view bytes) {
    JpegReader reader(false);
    reader.readHeader(bytes);
    return {reader.image_height, reader.image_width, reader.num_components};
}

std::string encodeJpeg(const Tensor& image, const JpegEncoding& options) {
    require(image.rank() == 3 && image.count() > 0 && (image.dim(2) == 1 || image.dim(2) == 3),
            "a JPEG image has a height, a width and 1 or 3 channels, not the shape {}", image.shape());
    require(std::max(image.dim(0), image.dim(1)) <= JPEG_MAX_DIMENSION, "the shape {} is too large for a JPEG image",
            image.shape());
    JpegWriter writer;
    writer.image_height = image.dim(0);
    writer.image_width = image.dim(1);
    writer.input_components = static_cast<int>(image.dim(2));
    writer.in_color_space = image.dim(2) == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&writer);
    jpeg_set_quality(&writer, options.quality, TRUE);
    writer.optimize_coding = options.optimizesSize;
    writer.density_unit = options.densityIsPerInch ? 1 : 2;
    writer.X_density = options.xDensity;
    writer.Y_density = options.yDensity;
    if (options.isProgressive) {
        jpeg_simple_progression(&writer);
    }
    if (!options.subsamplesChroma) {
        writer.comp_info[0].h_samp_factor = 1;
        writer.comp_info[0].v_samp_factor = 1;
    }

    jpeg_start_compress(&writer, TRUE);
    if (!options.xmpMetadata.empty()) {
        writeXmp(writer, options.xmpMetadata);
    }
    const Index rowSize = image.count() / image.dim(0);
    while (writer.next_scanline < writer.image_height) {
        checkCancelled();
        auto* row = const_cast<JSAMPROW>(image.data<std::uint8_t>() + writer.next_scanline * rowSize);
        jpeg_write_scanlines(&writer, &row, 1);
    }
    jpeg_finish_compress(&writer);
    return {reinterpret_cast<const char*>(writer.buffer), writer.size};
}

}  // namespace tensorscope
