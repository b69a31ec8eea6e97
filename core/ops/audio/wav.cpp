#include "core/ops/audio/wav.h"

#include "core/base/little_endian.h"

#include <cmath>
#include <utility>

namespace tensorscope {
namespace {

constexpr std::size_t fileHeaderSize = 12;
constexpr std::size_t chunkHeaderSize = 8;
constexpr std::uint32_t formatChunkSize = 16;
constexpr std::uint16_t pcmEncoding = 1;
constexpr int sampleSize = sizeof(std::int16_t);
constexpr float fullScale = 32768;

std::string_view chunkNamed(std::string_view bytes, std::string_view name) {
    for (std::size_t offset = fileHeaderSize; offset + chunkHeaderSize <= bytes.size();) {
        const std::size_t size = readLittleEndian<std::uint32_t>(bytes, offset + 4);
        if (bytes.substr(offset).starts_with(name)) {
            const std::string_view chunk = bytes.substr(offset + chunkHeaderSize, size);
            require(chunk.size() == size, "its '{}' chunk has only {} of its {} bytes", name, chunk.size(), size);
            return chunk;
        }
        offset += chunkHeaderSize + size + size % 2;
    }
    fail("it has no '{}' chunk", name);
}

Audio readAudio(std::string_view bytes) {
    require(isWav(bytes), "it does not start with RIFF and WAVE");
    const std::string_view format = chunkNamed(bytes, "fmt ");
    const auto encoding = readLittleEndian<std::uint16_t>(format, 0);
    const Index channels = readLittleEndian<std::uint16_t>(format, 2);
    const auto bits = readLittleEndian<std::uint16_t>(format, 14);
    require(encoding == pcmEncoding && bits == 8 * sampleSize,
            "its samples have encoding {} and {} bits, and are not 16-bit PCM", encoding, bits);
    require(channels > 0, "it has no channels");

    const std::string_view data = chunkNamed(bytes, "data");
    Tensor samples(DType::Float32, {std::ssize(data) / sampleSize / channels, channels});
    std::size_t offset = 0;
    for (float& sample : samples.mutableValues<float>()) {
        sample = readLittleEndian<std::int16_t>(data, offset) / fullScale;
        offset += sampleSize;
    }
    return {samples, readLittleEndian<std::int32_t>(format, 4)};
}

}  // namespace

bool isWav(std::string_view bytes) {
    return bytes.size() >= fileHeaderSize && bytes.starts_with("RIFF") && bytes.substr(8).starts_with("WAVE");
}

Audio decodeWav(std::string_view bytes) {
    return withSubject("cannot read the WAV file", [&] { return readAudio(bytes); });
}

std::string encodeWav(const Audio& audio) {
    const Index frameSize = audio.samples.dim(1) * sampleSize;
    const Index dataSize = audio.samples.count() * sampleSize;
    require(frameSize > 0 && std::in_range<std::uint16_t>(frameSize) && std::in_range<std::int32_t>(dataSize),
            "a WAV file cannot hold samples of shape {}", audio.samples.shape());
    require(audio.sampleRate > 0, "the sample rate must be positive, not {}", audio.sampleRate);

    std::string bytes = "RIFF";
    appendLittleEndian<std::uint32_t>(bytes, 4 + 2 * chunkHeaderSize + formatChunkSize + dataSize);
    bytes += "WAVEfmt ";
    appendLittleEndian(bytes, formatChunkSize);
    appendLittleEndian(bytes, pcmEncoding);
    appendLittleEndian<std::uint16_t>(bytes, audio.samples.dim(1));
    appendLittleEndian<std::uint32_t>(bytes, audio.sampleRate);
    appendLittleEndian<std::uint32_t>(bytes, audio.sampleRate * frameSize);
    appendLittleEndian<std::uint16_t>(bytes, frameSize);
    appendLittleEndian<std::uint16_t>(bytes, 8 * sampleSize);
    bytes += "data";
    appendLittleEndian<std::uint32_t>(bytes, dataSize);
    for (const float sample : audio.samples.values<float>()) {
        const float level =
            std::isnan(sample) ? 0 : std::clamp(std::round(sample * fullScale), -fullScale, fullScale - 1);
        appendLittleEndian(bytes, static_cast<std::int16_t>(level));
    }
    return bytes;
}

}  // namespace tensorscope
