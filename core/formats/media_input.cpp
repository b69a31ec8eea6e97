#include "core/formats/media_input.h"

#include "core/base/error.h"
#include "core/base/input_file.h"
#include "core/formats/media/fitting.h"
#include "core/formats/reader.h"
#include "core/kernels/strided.h"
#include "core/ops/audio/wav.h"
#include "core/ops/image/codecs.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope {
namespace {

bool isPicture(std::string_view start) {
    // A table may begin with "BMI" or "GIF8", but it holds no null byte.
    return imageFormatOf(start) != ImageFormat::Unknown && start.find('\0') != std::string_view::npos;
}

/// Cameras, browsers and recorders also write these.
void refuseOtherMedia(std::string_view start) {
    const auto has = [&](std::size_t offset, std::string_view mark) {
        return start.size() > offset && start.substr(offset).starts_with(mark);
    };
    const bool isBinary = start.find('\0') != std::string_view::npos;
    const bool isImage =
        has(8, "WEBP") || has(4, "ftyphei") || has(4, "ftypavif") || has(0, "II*") || has(0, {"MM\0*", 4});
    require(!isBinary || !isImage, "it is a WebP, HEIC, AVIF or TIFF picture; save it as PNG or JPEG");
    const bool isSound = has(0, "ID3") || has(0, "fLaC") || has(0, "OggS") || has(4, "ftypM4A");
    require(!isBinary || !isSound, "it is an MP3, FLAC, Ogg or M4A sound; save it as a WAV file");
}

}  // namespace

PixelScale pixelScaleNamed(std::string_view name) {
    const auto* found = std::ranges::find(pixelScaleNames, name);
    require(found != pixelScaleNames.end(), "there is no pixel scale '{}'; there are {}", name,
            fmt::to_string(fmt::join(pixelScaleNames, ", ")));
    return static_cast<PixelScale>(found - pixelScaleNames.begin());
}

Tensor batchOf(const Tensor& item, Shape batch) {
    for (int axis = 0; axis < batch.rank(); ++axis) {
        batch.set(axis, batch[axis] == unknownSize ? 1 : batch[axis]);
    }
    return kernels::broadcastTo(item, batch + item.shape());
}

std::optional<FittedMedium> fitMedium(const InputFile& file, const Endpoint& input, const MediaOptions& options) {
    const std::string start = headOf(file, 64);
    if (isWav(start)) {
        return input.dtype == DType::String ? fitSoundFile(file.readAll(), input, options)
                                            : fitSound(file.readAll(), input, options);
    }
    if (input.dtype == DType::String) {
        return std::nullopt;
    }
    refuseOtherMedia(start);
    return isPicture(start) ? std::optional(fitPicture(file.readAll(), input, options)) : std::nullopt;
}

}  // namespace tensorscope
