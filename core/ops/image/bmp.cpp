#include "core/base/checked_math.h"
#include "core/base/little_endian.h"
#include "core/ops/image/codecs.h"

namespace tensorscope {
namespace {

struct BmpHeader {
    explicit BmpHeader(std::string_view bytes)
        : pixelsOffset(readLittleEndian<std::uint32_t>(bytes, 10)),
          width(readLittleEndian<std::int32_t>(bytes, 18)),
          height(readLittleEndian<std::int32_t>(bytes, 22)),
          bitsPerPixel(readLittleEndian<std::uint16_t>(bytes, 28)),
          compression(readLittleEndian<std::uint32_t>(bytes, 30)) {
        constexpr Index none = 0;
        constexpr Index bitFields = 3;
        require(bitsPerPixel == 8 || bitsPerPixel == 24 || bitsPerPixel == 32,
                "it has {} bits a pixel, not 8, 24 or 32", bitsPerPixel);
        require(compression == none || compression == bitFields, "it is compressed");
        require(width > 0, "its width is {}", width);
        require(std::abs(height) <= (std::ssize(bytes) - pixelsOffset) / rowSize(),
                "{} bytes are too few for {} x {} pixels", bytes.size(), width, std::abs(height));
    }

    Index channels() const { return bitsPerPixel / 8; }
    Index rowSize() const { return divideRoundingUp(width * channels(), 4) * 4; }

    Index pixelsOffset;
    Index width;
    /// Negative if the top row comes first.
    Index height;
    Index bitsPerPixel;
    Index compression;
};

}  // namespace

// As in TensorFlow, an 8-bit pixel is a grey level, whatever the palette says.
Tensor decodeBmp(std::string_view bytes, int channels) {
    require(channels != 1, "a BMP image has 3 or 4 channels, not 1");
    const BmpHeader header = withSubject("invalid BMP image", [&] { return BmpHeader(bytes); });
    const Index stored = header.channels();
    const Index height = std::abs(header.height);
    const Index wanted = channels == 0 ? stored : channels;
    Tensor image = makeImage(DType::UInt8, {height, header.width, wanted});
    std::uint8_t* target = image.mutableData<std::uint8_t>();
    for (Index y = 0; y < height; ++y) {
        const char* pixel = &bytes[header.pixelsOffset + (header.height < 0 ? y : height - 1 - y) * header.rowSize()];
        for (Index x = 0; x < header.width; ++x, pixel += stored) {
            const char alpha = stored == 4 ? pixel[3] : '\xff';
            const std::array rgba = stored == 1 ? std::array{*pixel, *pixel, *pixel, alpha}
                                                : std::array{pixel[2], pixel[1], pixel[0], alpha};
            target = std::copy_n(rgba.begin(), wanted, target);
        }
    }
    return image;
}

}  // namespace tensorscope
