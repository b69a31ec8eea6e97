#include "core/ops/audio/wav.h"

#include "core/base/little_endian.h"
#include "core/kernels/element_steps.h"

#include <bit>
#include <utility>

namespace tensorscope {
namespace {

constexpr std::size_t fileHeaderSize = 12;
constexpr std::size_t chunkHeaderSize = 8;
constexpr std::uint32_t formatChunkSize = 16;
constexpr std::uint16_t pcmEncoding = 1;
constexpr std::uint16_t floatEncoding = 3;
/// The real one then begins an identifier further on.
constexpr std::uint16_t extensibleEncoding = 0xfffe;
constexpr int sampleSize = sizeof(std::int16_t);
constexpr float fullScale = 32768;

std::string_view chunkNamed(std::string_view bytes, std::string_view name, bool mayEndEarly = false) {
    for (std::size_t offset = fileHeaderSize; offset + chunkHeaderSize <= bytes.size();) {
        const std::size_t size = readLittleEndian<std::uint32_t>(bytes, offset + 4);
        if (bytes.substr(offset).starts_with(name)) {
            const std::string_view chunk = bytes.substr(offset + chunkHeaderSize, size);
            require(chunk.size() == size || mayEndEarly, "its '{}' chunk has only {} of its {} bytes", name,
                    chunk.size(), size);
            return chunk;
        }
        offset += chunkHeaderSize + size + size % 2;
    }
    fail("it has no '{}' chunk", name);
}

float sampleAt(std::string_view data, std::size_t offset, int size, bool isFloat) {
    if (isFloat) {
        return size == 4 ? std::bit_cast<float>(readLittleEndian<std::uint32_t>(data, offset))
                         : static_cast<float>(std::bit_cast<double>(readLittleEndian<std::uint64_t>(data, offset)));
    }
    std::uint32_t level = 0;
    for (const char byte : data.substr(offset, size)) {
        level = level >> 8 | std::uint32_t{static_cast<std::uint8_t>(byte)} << 24;
    }
    // Only samples of one byte have no sign.
    return static_cast<float>(static_cast<std::int32_t>(size == 1 ? level ^ 0x80000000U : level)) / 0x1p31F;
}

Audio readAudio(std::string_view bytes, bool takesAny) {
    require(isWav(bytes), "it does not start with RIFF and WAVE");
    const std::string_view format = chunkNamed(bytes, "fmt ");
    auto encoding = readLittleEndian<std::uint16_t>(format, 0);
    const Index channels = readLittleEndian<std::uint16_t>(format, 2);
    const auto bits = readLittleEndian<std::uint16_t>(format, 14);
    require(takesAny || (encoding == pcmEncoding && bits == 8 * sampleSize),
            "its samples have encoding {} and {} bits, and are not 16-bit PCM", encoding, bits);
    encoding = encoding == extensibleEncoding ? readLittleEndian<std::uint16_t>(format, 24) : encoding;
    const int size = (bits + 7) / 8;
    require((encoding == pcmEncoding && size >= 1 && size <= 4) ||
                (encoding == floatEncoding && (bits == 32 || bits == 64)),
            "its samples have encoding {} and {} bits; save it uncompressed, as PCM or floats", encoding, bits);
    require(channels > 0, "it has no channels");

    const std::string_view data = chunkNamed(bytes, "data", takesAny);
    Tensor samples(DType::Float32, {std::ssize(data) / size / channels, channels});
    std::size_t offset = 0;
    for (float& sample : samples.mutableValues<float>()) {
        sample = sampleAt(data, offset, size, encoding == floatEncoding);
        offset += size;
    }
    return {samples, readLittleEndian<std::int32_t>(format, 4)};
}

}  // namespace

bool isWav(std::string_view bytes) {
    return bytes.size() >= fileHeaderSize && bytes.starts_with("RIFF") && bytes.substr(8).starts_with("WAVE");
}

Audio decodeWav(std::string_view bytes, WavKinds kinds) {
    return withSubject("cannot read the WAV file", [&] { return readAudio(bytes, kinds == WavKinds::Any); });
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
    namespace element = kernels::element;
    // A NaN becomes 0.
    const Tensor levels = kernels::applySteps(audio.samples, DType::Float32,
                                              {{element::multiply, Tensor::scalar(fullScale)},
                                               {element::roundTiesAway},
                                               {element::maximum, Tensor::scalar(-fullScale)},
                                               {element::minimum, Tensor::scalar(fullScale - 1)}},
                                              DType::Int16);
    bytes.append(reinterpret_cast<const char*>(levels.bytes()), dataSize);
    return bytes;
}

}  // namespace tensorscope
