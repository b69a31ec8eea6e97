#pragma once

#include "core/tensor/tensor.h"

#include <string>
#include <string_view>

namespace tensorscope {

struct Audio {
    /// float32 [samples, channels], from -1 to 1.
    Tensor samples;
    int sampleRate = 0;
};

enum class WavKinds {
    /// 16-bit PCM, the only kind that TensorFlow reads.
    Plain,
    /// Also 8, 24 and 32 bits, floats, the extensible header, and a recording that never wrote its length.
    Any,
};

bool isWav(std::string_view bytes);
Audio decodeWav(std::string_view bytes, WavKinds kinds = WavKinds::Plain);
/// As 16-bit PCM.
std::string encodeWav(const Audio& audio);

}  // namespace tensorscope
