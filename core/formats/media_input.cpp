#include "core/formats/media_input.h"

#include "core/base/error.h"
#include "core/base/input_file.h"
#include "core/formats/media/fitting.h"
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
    const std::string start = file.read(0, std::min<Index>(file.size(), 64));
    if (isWav(start)) {
        return input.dtype == DType::String ? fitSoundFile(file.readAll(), input, options)
                                            : fitSound(file.readAll(), input, options);
    }
    if (isPicture(start) && input.dtype != DType::String) {
        return fitPicture(file.readAll(), input, options);
    }
    return std::nullopt;
}

}  // namespace tensorscope
