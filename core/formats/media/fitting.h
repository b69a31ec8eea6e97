#pragma once

#include "core/formats/media_input.h"

// The parts of fitMedium().
namespace tensorscope {

/// A picture file, upright and stretched to the input's height and width where it has them. The channels go first or
/// last as its shape says, a flat input takes a square picture, and a fixed batch is filled with copies.
FittedMedium fitPicture(std::string_view bytes, const Endpoint& input, const MediaOptions& options);

/// A WAV file's samples, cut or padded with silence where the input has a length. Its channels are mixed unless
/// the input has as many. Floats go from -1 to 1; integers are 16-bit samples.
FittedMedium fitSound(std::string_view bytes, const Endpoint& input, const MediaOptions& options);
/// For a string input that the graph decodes as a WAV file: the same sound in the 16 bits that it can read.
std::optional<FittedMedium> fitSoundFile(std::string_view bytes, const Endpoint& input, const MediaOptions& options);

/// `item` at each place of a batch, whose unknown sizes are 1.
Tensor batchOf(const Tensor& item, Shape batch);

/// Whether the graph begins by scaling the tensor as one does pixels from 0 to 255.
bool scalesPixelsItself(const Graph& graph, Output input);

/// What a graph does with a sound.
struct SoundUse {
    bool isDecoded = false;
    /// The number of samples that it is cut to.
    Index length = unknownSize;
    /// A constant that an op takes for its rate.
    std::optional<int> sampleRate = {};
};

SoundUse soundUseOf(const Graph& graph, Output input);

}  // namespace tensorscope
