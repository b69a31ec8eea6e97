#pragma once

#include "core/model/entry_point.h"

#include <array>
#include <optional>
#include <string_view>

// Pictures and sounds, made to fit an input.
namespace tensorscope {

class InputFile;

enum class PixelScale {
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

PixelScale pixelScaleNamed(std::string_view name);

struct PixelOptions {
    std::optional<PixelScale> scale = {};
    bool isBgr = false;

    /// Unless one is chosen, floats go from 0 to 1 and integers from 0 to 255.
    PixelScale scaleFor(const Endpoint& input) const;
};

enum class Medium { Picture, Sound, Other };

/// By the file's first bytes. A picture is a PNG or a JPEG, and a sound is a WAV file.
Medium mediumOf(const InputFile& file);

/// A picture file, stretched to the input's height and width where it has them. The channels go
/// first or last as its shape says, a flat input takes a square picture, and a fixed batch is filled with copies.
Tensor imageValue(std::string_view bytes, const Endpoint& input, const PixelOptions& options);

/// A WAV file's samples, cut or padded with silence where the input has a length. Its channels are mixed unless
/// the input has as many. Floats go from -1 to 1; integers are the 16-bit samples.
Tensor audioValue(std::string_view bytes, const Endpoint& input);

}  // namespace tensorscope
