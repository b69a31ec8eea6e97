#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/ops/image/codecs.h"

#include <png.h>

#include <bit>
#include <cstring>

namespace tensorscope {
namespace {

[[noreturn]] void throwPngError(png_structp /*png*/, png_const_charp message) {
    fail("invalid PNG image: {}", message);
}

void ignorePngWarning(png_structp /*png*/, png_const_charp /*message*/) {}

struct PngReader {
    explicit PngReader(std::string_view bytes) : unread(bytes) {
        png_set_read_fn(png, &unread, [](png_structp self, png_bytep target, std::size_t size) {
            auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(self));
            require(size <= rest.size(), "the PNG image is cut short");
            std::memcpy(target, rest.data(), size);
            rest.remove_prefix(size);
        });
    }
    PngReader(const PngReader&) = delete;
    ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

    std::string_view unread;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throwPngError, ignorePngWarning);
    png_infop info = png_create_info_struct(png);
};

struct PngWriter {
    PngWriter() {
        const auto append = [](png_structp self, png_bytep data, std::size_t size) {
            static_cast<std::string*>(png_get_io_ptr(self))->append(reinterpret_cast<const char*>(data), size);
        };
        png_set_write_fn(png, &written, append, [](png_structp) {});
    }
    PngWriter(const PngWriter&) = delete;
    ~PngWriter() { png_destroy_write_struct(&png, &info); }

    std::string written;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, throwPngError, ignorePngWarning);
    png_infop info = png_create_info_struct(png);
};

void useNativeByteOrder(png_structp png) {
    if constexpr (std::endian::native == std::endian::little) {
        png_set_swap(png);
    }
}

/// Has libpng deliver that many channels, of 8 bits or, where both the file and `dtype` have them, of 16.
void requestPixels(png_structp png, png_infop info, int channels, DType dtype) {
    const int colourType = png_get_color_type(png, info);
    const int bits = png_get_bit_depth(png, info);
    const bool hasPalette = colourType == PNG_COLOR_TYPE_PALETTE;
    const bool hasTransparentColours = png_get_valid(png, info, PNG_INFO_tRNS) != 0;
    const bool isGrey = (colourType & PNG_COLOR_MASK_COLOR) == 0;
    if (channels == 0) {
        channels = hasPalette ? (hasTransparentColours ? 4 : 3) : png_get_channels(png, info);
    }

    if (channels % 2 == 1) {
        png_set_strip_alpha(png);
    } else if (hasTransparentColours) {
        png_set_tRNS_to_alpha(png);
    } else if ((colourType & PNG_COLOR_MASK_ALPHA) == 0) {
        png_set_add_alpha(png, (1U << bits) - 1, PNG_FILLER_AFTER);  // as TensorFlow does, even below 8 bits
    }
    if (hasPalette) {
        png_set_palette_to_rgb(png);
    } else if (bits < 8) {
        png_set_expand_gray_1_2_4_to_8(png);
    }
    if (isGrey && channels >= 3) {
        png_set_gray_to_rgb(png);
    } else if (!isGrey && channels < 3) {
        png_set_rgb_to_gray(png, PNG_ERROR_ACTION_NONE, 0.299, 0.587);
    }
    if (dtype == DType::UInt8) {
        png_set_strip_16(png);
    } else {
        useNativeByteOrder(png);
    }
}

Tensor stretchedTo16Bits(const Tensor& image) {
    Tensor stretched(DType::UInt16, image.shape());
    std::ranges::transform(image.values<std::uint8_t>(), stretched.mutableData<std::uint16_t>(),
                           [](std::uint8_t value) { return static_cast<std::uint16_t>(value * 0x101); });
    return stretched;
}

}  // namespace

Tensor decodePng(std::string_view bytes, int channels, DType dtype) {
    PngReader reader(bytes);
    auto& [unread, png, info] = reader;
    png_read_info(png, info);
    requestPixels(png, info, channels, dtype);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    Tensor image =
        makeImage(png_get_bit_depth(png, info) == 16 ? DType::UInt16 : DType::UInt8,
                  {png_get_image_height(png, info), png_get_image_width(png, info), png_get_channels(png, info)});
    const Index rowBytes = image.byteCount() / image.dim(0);
    for (int pass = 0; pass < passes; ++pass) {
        for (Index row = 0; row < image.dim(0); ++row) {
            checkCancelled();
            png_read_row(png, reinterpret_cast<png_bytep>(image.mutableBytes() + row * rowBytes), nullptr);
        }
    }
    png_read_end(png, nullptr);
    return image.dtype() == dtype ? image : stretchedTo16Bits(image);
}

std::string encodePng(const Tensor& image, int compression) {
    constexpr std::array colourTypes = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                        PNG_COLOR_TYPE_RGB_ALPHA};
    require(image.dtype() == DType::UInt8 || image.dtype() == DType::UInt16,
            "a PNG image holds uint8 or uint16, not {}", image.dtype());
    require(image.rank() == 3 && image.count() > 0 && image.dim(2) <= std::ssize(colourTypes),
            "a PNG image has a height, a width and 1 to 4 channels, not the shape {}", image.shape());
    require(image.dim(0) <= PNG_USER_HEIGHT_MAX && image.dim(1) <= PNG_USER_WIDTH_MAX,
            "the shape {} is too large for a PNG image", image.shape());
    require(compression >= -1 && compression <= 9, "the compression must be from -1 to 9, not {}", compression);

    PngWriter writer;
    auto& [written, png, info] = writer;
    png_set_compression_level(png, compression);
    png_set_IHDR(png, info, image.dim(1), image.dim(0), 8 * sizeOf(image.dtype()), colourTypes[image.dim(2) - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    useNativeByteOrder(png);
    const Index rowBytes = image.byteCount() / image.dim(0);
    for (Index row = 0; row < image.dim(0); ++row) {
        checkCancelled();
        png_write_row(png, reinterpret_cast<png_const_bytep>(image.bytes() + row * rowBytes));
    }
    png_write_end(png, nullptr);
    return std::move(written);
}

}  // namespace tensorscope
