#pragma once

#include "core/tensor/tensor.h"

#include <string>
#include <string_view>

// WAV files of 16-bit PCM, the only kind that TensorFlow reads.
namespace tensorscope {

struct Audio {
    /// float32 [samples, channels], from -1 to 1.
    Tensor samples;
    int sampleRate = 0;
};

bool isWav(std::string_view bytes);
Audio decodeWav(std::string_view bytes);
std::string encodeWav(const Audio& audio);

}  // namespace tensorscope
