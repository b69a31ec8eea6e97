#include "core/base/checked_math.h"
#include "core/kernels/cast.h"
#include "core/kernels/element_steps.h"
#include "core/kernels/fourier.h"
#include "core/kernels/matmul.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/formulas.h"

#include <bit>
#include <numbers>
#include <utility>

// Both ops work in float64, as TensorFlow's do: a quiet band beside a loud one would be lost in float32.
namespace tensorscope {
namespace {

using namespace formulas;
using kernels::apply;
using std::numbers::pi;
namespace element = kernels::element;

Index positiveAttribute(const Node& node, std::string_view name) {
    const Index value = node.integer(name);
    require(value > 0 && std::in_range<std::int32_t>(value), "its {} cannot be {}", name, value);
    return value;
}

Index transformLength(Index windowSize) {
    return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(windowSize)));
}

void inferSpectrogram(InferContext& c) {
    const Shape audio = expectRank(c, 0, 2);
    const Index size = positiveAttribute(c.node(), "window_size");
    const Index stride = positiveAttribute(c.node(), "stride");
    require(size > 1, "its window_size must be at least 2");
    const Index frames = audio[0] < size ? 0 : 1 + (audio[0] - size) / stride;
    c.setShape(0, {audio[1], audio[0] == unknownSize ? unknownSize : frames, transformLength(size) / 2 + 1});
}

Tensor hannWindow(Index size) {
    Tensor window(DType::Float64, {size});
    double position = 0;
    for (double& weight : window.mutableValues<double>()) {
        weight = 0.5 - 0.5 * std::cos(2 * pi * position++ / static_cast<double>(size));
    }
    return window;
}

void runSpectrogram(KernelContext& c) {
    const Index size = c.node().integer("window_size");
    const auto& [window, transform] = c.prepared([&] {
        return std::pair(hannWindow(size), kernels::planFourier(kernels::Fourier::RealForward, DType::Complex128, 2,
                                                                transformLength(size)));
    });
    const Index channels = c.input(0).dim(1);
    Tensor frames(DType::Float64, c.outputShape(0).slice(0, 2) + Shape{size});
    kernels::copyStrided(frames, {0, frames.shape().strides()}, kernels::cast(c.input(0), DType::Float64),
                         {0, {1, checkedMultiply(c.node().integer("stride"), channels), channels}},
                         frames.shape().sizes());
    const Tensor spectrum = transform(std::move(frames) * window);
    Tensor power = apply(element::square, apply(element::real, spectrum)) +
                   apply(element::square, apply(element::imaginary, spectrum));
    power = kernels::cast(power, DType::Float32);
    c.setOutput(0, c.node().flag("magnitude_squared") ? power : apply(element::sqrt, power));
}

void inferMfcc(InferContext& c) {
    const Shape spectrogram = expectRank(c, 0, 3);
    expectScalarsFrom(c, 1);
    const Index bands = positiveAttribute(c.node(), "filterbank_channel_count");
    const Index coefficients = positiveAttribute(c.node(), "dct_coefficient_count");
    require(coefficients <= bands, "{} bands cannot give {} coefficients", bands, coefficients);
    require(spectrogram[2] == unknownSize || spectrogram[2] > 1, "a spectrogram of shape {} has too few frequencies",
            spectrogram);
    c.setShape(0, {spectrogram[0], spectrogram[1], coefficients});
    c.index(1);  // so that the filters are made anew when the sample rate changes
}

double melOf(double hertz) {
    return 1127 * std::log1p(hertz / 700);
}

/// [bins, bands]: overlapping triangles, evenly spaced in pitch.
Tensor melFilters(const Node& node, Index bins, Index sampleRate) {
    const Index bands = node.integer("filterbank_channel_count");
    const double lowest = node.real("lower_frequency_limit");
    const double highest = node.real("upper_frequency_limit");
    const double binWidth = 0.5 * static_cast<double>(sampleRate) / static_cast<double>(bins - 1);
    require(lowest >= 0 && lowest < highest && highest < binWidth * static_cast<double>(bins),
            "a sample rate of {} does not hold the frequencies from {} to {}", sampleRate, lowest, highest);
    const double bandWidth = (melOf(highest) - melOf(lowest)) / static_cast<double>(bands + 1);
    Tensor filters = Tensor::zeros(DType::Float64, {bins, bands});
    const Index last = std::min(static_cast<Index>(highest / binWidth), bins - 1);
    for (auto bin = static_cast<Index>(1.5 + lowest / binWidth); bin <= last; ++bin) {
        const double place = (melOf(static_cast<double>(bin) * binWidth) - melOf(lowest)) / bandWidth - 1;
        for (Index band = 0; band < bands; ++band) {
            filters.mutableData<double>()[bin * bands + band] =
                std::max(1 - std::abs(place - static_cast<double>(band)), 0.0);
        }
    }
    return filters;
}

/// [bands, coefficients]: the discrete cosine transform.
Tensor cosines(Index bands, Index coefficients) {
    Tensor matrix(DType::Float64, {bands, coefficients});
    const auto length = static_cast<double>(bands);
    double* entry = matrix.mutableData<double>();
    for (Index band = 0; band < bands; ++band) {
        for (Index k = 0; k < coefficients; ++k) {
            *entry++ = std::sqrt(2 / length) * std::cos(pi / length * static_cast<double>(k * (2 * band + 1)) / 2);
        }
    }
    return matrix;
}

void runMfcc(KernelContext& c) {
    constexpr double quietest = 1e-12;
    const auto& [filters, transform] = c.prepared([&] {
        const Tensor triangles = melFilters(c.node(), c.input(0).dim(2), c.input(1).toIndex());
        return std::pair(triangles, cosines(triangles.dim(1), c.outputShape(0)[2]));
    });
    const Tensor energies =
        kernels::matmul(kernels::applySteps(c.input(0), DType::Float64, {{element::sqrt}}, DType::Float64), filters);
    const Tensor loudness = apply(element::log, apply(element::maximum, energies, Tensor::scalar(quietest)));
    c.setOutput(0, kernels::cast(kernels::matmul(loudness, transform), DType::Float32));
}

}  // namespace

void registerAudioFeatureOps(OpRegistry& ops) {
    ops.add({.name = "AudioSpectrogram",
             .inputs = "input: float32",
             .outputs = "spectrogram: float32",
             .attributes = "window_size: int, stride: int, magnitude_squared: bool = false",
             .summary = "The strength of each frequency in each window of a sound.",
             .infer = inferSpectrogram,
             .cost = costPerOutputElementTimes<50>,
             .kernel = runSpectrogram});
    ops.add({.name = "Mfcc",
             .inputs = "spectrogram: float32, sample_rate: int32",
             .outputs = "output: float32",
             .attributes = "upper_frequency_limit: float = 4000, lower_frequency_limit: float = 20, "
                           "filterbank_channel_count: int = 40, dct_coefficient_count: int = 13",
             .summary = "The mel-frequency cepstral coefficients of a power spectrogram.",
             .infer = inferMfcc,
             .cost = costPerInputElement,
             .kernel = runMfcc});
}

}  // namespace tensorscope
