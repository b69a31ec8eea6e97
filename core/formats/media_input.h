#pragma once

#include "core/graph/graph.h"
#include "core/model/entry_point.h"

#include <array>
#include <functional>
#include <optional>
#include <string_view>

// Pictures and sounds, made to fit an input.
namespace tensorscope {

class InputFile;

enum class PixelScale {
    /// From 0 to 255; for int8 and uint16, over their whole range.
    Bytes,
    Unit,
    Signed,
    /// From 0 to 1, and then standardized by ImageNet's means and deviations.
    ImageNet,
    /// From 0 to 255, less ImageNet's means.
    Caffe,
};

/// In the order of PixelScale.
inline constexpr std::array<std::string_view, 5> pixelScaleNames{"0-255", "0-1", "-1-1", "imagenet", "caffe"};
inline constexpr std::array usualSampleRates{8000, 11025, 16000, 22050, 24000, 32000, 44100, 48000};

PixelScale pixelScaleNamed(std::string_view name);

/// What is not chosen follows from the input, and from what the graph does with it.
struct MediaOptions {
    std::optional<PixelScale> scale = {};
    bool isBgr = false;
    std::optional<int> sampleRate = {};
    /// The one that the input belongs to. It may be null.
    GraphPointer graph = {};
    /// If set, fileValue() tells it how a file was made to fit.
    std::function<void(const std::string&)> tell = {};
};

struct FittedMedium {
    Tensor value;
    /// "640 × 480 as [1, 224, 224, 3]".
    std::string summary;
    /// The one that was used: a picture has a scale, and a sound a rate.
    std::optional<PixelScale> scale = {};
    std::optional<int> sampleRate = {};
};

/// Nothing if the file is neither a picture nor a sound, or if the input takes its bytes as they are.
std::optional<FittedMedium> fitMedium(const InputFile& file, const Endpoint& input, const MediaOptions& options);

}  // namespace tensorscope
