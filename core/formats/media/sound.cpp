#include "core/base/error.h"
#include "core/formats/media/fitting.h"
#include "core/kernels/strided.h"
#include "core/model/input_values.h"
#include "core/ops/audio/wav.h"

#include <samplerate.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tensorscope {
namespace {

SoundUse useOf(const Endpoint& input, const MediaOptions& options) {
    return options.graph && input.tensor.node != noNode ? soundUseOf(*options.graph, input.tensor) : SoundUse{};
}

int rateFor(const Audio& file, const SoundUse& use, const MediaOptions& options) {
    require(file.sampleRate > 0, "its sample rate is {}", file.sampleRate);
    // 16,000 samples are one second. But 32,000 may be two, so a file with a lower rate is left alone.
    const bool takesOneSecond = std::ranges::count(usualSampleRates, use.length) > 0 && use.length < file.sampleRate;
    return options.sampleRate.value_or(
        use.sampleRate.value_or(takesOneSecond ? static_cast<int>(use.length) : file.sampleRate));
}

/// No more of it than `length` samples, if that is known.
Tensor resampled(const Audio& audio, int rate, Index length) {
    const double ratio = static_cast<double>(rate) / audio.sampleRate;
    const Index whole = std::llround(static_cast<double>(audio.samples.dim(0)) * ratio);
    const Shape shape{length == unknownSize ? whole : std::min(whole, length), audio.samples.dim(1)};
    if (rate == audio.sampleRate || shape.count() == 0) {
        return kernels::slice(audio.samples, Indices{0, 0}, shape);
    }
    require(src_is_valid_ratio(ratio) != 0, "it cannot be resampled from {} to {} Hz", audio.sampleRate, rate);
    Tensor result = Tensor::zeros(DType::Float32, shape);
    SRC_DATA job{};
    job.data_in = audio.samples.data<float>();
    job.input_frames = audio.samples.dim(0);
    job.data_out = result.mutableData<float>();
    job.output_frames = shape[0];
    job.src_ratio = ratio;
    if (const int error = src_simple(&job, SRC_SINC_MEDIUM_QUALITY, static_cast<int>(shape[1])); error != 0) {
        fail("it cannot be resampled: {}", src_strerror(error));
    }
    return result;
}

std::string summaryOf(const Audio& file, int rate, Index length) {
    const double seconds = static_cast<double>(file.samples.dim(0)) / file.sampleRate;
    const double kept = length == unknownSize ? seconds : static_cast<double>(length) / rate;
    std::string text = fmt::format("{:.2f} s at {} Hz", seconds, file.sampleRate);
    text += rate != file.sampleRate ? fmt::format(", resampled to {} Hz", rate) : ", not resampled";
    if (std::abs(kept - seconds) >= 0.005) {
        text += fmt::format(", {} to {:.2f} s", kept < seconds ? "cut" : "padded", kept);
    }
    return text;
}

}  // namespace

FittedMedium fitSound(std::string_view bytes, const Endpoint& input, const MediaOptions& options) {
    const Shape shape = likelyShape(input).hasRank() ? likelyShape(input) : Shape{unknownSize};
    require(shape.rank() >= 1 && shape.rank() <= 3, "a sound does not fit the shape {}", shape);
    const bool hasChannels = shape.rank() == 3 || (shape.rank() == 2 && (shape[1] == 1 || shape[1] == 2));
    const int timeAxis = shape.rank() - (hasChannels ? 2 : 1);
    const Audio file = decodeWav(bytes, WavKinds::Any);
    const Index stored = file.samples.dim(1);
    const Index channels = !hasChannels ? 1 : shape[-1] == unknownSize ? stored : shape[-1];
    require(channels <= 2 || channels == stored, "a sound does not fit the shape {}", shape);

    SoundUse use = useOf(input, options);
    use.length = shape[timeAxis];
    const int rate = rateFor(file, use, options);
    const Tensor samples = resampled(file, rate, use.length);
    const Index length = use.length == unknownSize ? samples.dim(0) : use.length;
    Tensor sound = Tensor::zeros(DType::Float32, hasChannels ? Shape{length, channels} : Shape{length});
    const std::span<float> values = sound.mutableValues<float>();
    for (Index position = 0; position < samples.dim(0) * channels; ++position) {
        const std::span<const float> frame = samples.values<float>().subspan(position / channels * stored, stored);
        const float value = channels == stored ? frame[position % channels]
                                               : std::reduce(frame.begin(), frame.end()) / static_cast<float>(stored);
        values[position] = isInteger(input.dtype) ? std::clamp(std::round(value * 32768), -32768.0F, 32767.0F) : value;
    }
    const Tensor value = batchOf(sound, shape.slice(0, timeAxis));
    return {value, fmt::format("{}, as {}", summaryOf(file, rate, use.length), value.shape()), {}, rate};
}

std::optional<FittedMedium> fitSoundFile(std::string_view bytes, const Endpoint& input, const MediaOptions& options) {
    const SoundUse use = useOf(input, options);
    if (!use.isDecoded && !options.sampleRate) {
        return std::nullopt;
    }
    const Audio file = decodeWav(bytes, WavKinds::Any);
    const int rate = rateFor(file, use, options);
    const std::string fitted = encodeWav({resampled(file, rate, unknownSize), rate});
    return FittedMedium{stringValue(fitted, input), summaryOf(file, rate, use.length), {}, rate};
}

}  // namespace tensorscope
