#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/ops/image/codecs.h"

#include <gif_lib.h>

#include <cstring>

namespace tensorscope {
namespace {

using GifFile = std::unique_ptr<GifFileType, decltype([](GifFileType* file) { DGifCloseFile(file, nullptr); })>;

/// giflib unpacks all frames in one call, so this is also where to stop it.
int readBytes(GifFileType* file, GifByteType* target, int wanted) {
    checkCancelled();
    if (file->ImageCount > 0) {
        requireImageWithinLimit({file->ImageCount, file->Image.Height, file->Image.Width, 3});
    }
    auto& unread = *static_cast<std::string_view*>(file->UserData);
    const std::size_t size = unread.copy(reinterpret_cast<char*>(target), wanted);
    unread.remove_prefix(size);
    return static_cast<int>(size);
}

[[noreturn]] void failWith(int code) {
    const char* message = GifErrorString(code);
    fail("invalid GIF image: {}", message ? message : "it is damaged");
}

/// Paints a frame over the one before it. TensorFlow ignores how the file disposes of frames, and so do we.
void paintFrame(GifFileType& file, int index, Tensor& canvas) {
    const SavedImage& frame = file.SavedImages[index];
    const GifImageDesc& area = frame.ImageDesc;
    const ColorMapObject* palette = area.ColorMap ? area.ColorMap : file.SColorMap;
    require(palette != nullptr, "frame {} of the GIF image has no palette", index);
    GraphicsControlBlock control{};
    DGifSavedExtensionToGCB(&file, index, &control);

    const Index height = std::min<Index>(area.Height, canvas.dim(0) - area.Top);
    const Index width = std::min<Index>(area.Width, canvas.dim(1) - area.Left);
    std::uint8_t* pixels = canvas.mutableData<std::uint8_t>();
    for (Index y = 0; y < height; ++y) {
        for (Index x = 0; x < width; ++x) {
            const int colour = frame.RasterBits[y * area.Width + x];
            if (colour == control.TransparentColor) {
                continue;
            }
            require(colour < palette->ColorCount, "the GIF image uses colour {} of a palette of {}", colour,
                    palette->ColorCount);
            std::memcpy(pixels + ((area.Top + y) * canvas.dim(1) + area.Left + x) * 3, &palette->Colors[colour], 3);
        }
    }
}

}  // namespace

Tensor decodeGif(std::string_view bytes, int channels, GifFrames frames) {
    require(channels == 0 || channels == 3, "a GIF image has 3 channels, not {}", channels);
    int openError = 0;
    const GifFile file(DGifOpen(&bytes, readBytes, &openError));
    if (!file) {
        failWith(openError);
    }
    if (DGifSlurp(file.get()) != GIF_OK) {
        failWith(file->Error);
    }

    const int frameCount = frames == GifFrames::All ? file->ImageCount : std::min(file->ImageCount, 1);
    Index height = 0;
    Index width = 0;
    for (const SavedImage& frame : std::span(file->SavedImages, frameCount)) {
        height = std::max<Index>(height, frame.ImageDesc.Height);
        width = std::max<Index>(width, frame.ImageDesc.Width);
    }
    Tensor animation = makeImage(DType::UInt8, {frameCount, height, width, 3});
    const Index frameSize = height * width * 3;
    std::memset(animation.mutableBytes(), 0, frameSize);
    for (int index = 0; index < frameCount; ++index) {
        checkCancelled();
        if (index > 0) {
            copyElements(animation, index * frameSize, animation, (index - 1) * frameSize, frameSize);
        }
        Tensor canvas = animation.part(index * frameSize, {height, width, 3});
        paintFrame(*file, index, canvas);
    }
    return animation;
}

}  // namespace tensorscope
