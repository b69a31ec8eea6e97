#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/audio/wav.h"

namespace tensorscope {
namespace {

void inferDecodeWav(InferContext& c) {
    expectRank(c, 0, 0);
    const Index samples = c.node().integer("desired_samples");
    const Index channels = c.node().integer("desired_channels");
    require(std::min(samples, channels) >= unknownSize, "it cannot give {} samples of {} channels", samples, channels);
    c.setShape(0, {samples, channels});
    c.setShape(1, {});
}

/// Missing samples are silent, and missing channels repeat the last one.
Tensor fitted(const Tensor& samples, const Shape& shape) {
    Tensor result = Tensor::zeros(DType::Float32, shape);
    const Index length = std::min(shape[0], samples.dim(0));
    const Index kept = std::min(shape[1], samples.dim(1));
    const Indices strides = shape.strides();
    kernels::copyStrided(result, {0, strides}, samples, {0, {samples.dim(1), 1}}, Indices{length, kept});
    kernels::copyStrided(result, {kept, strides}, samples, {kept - 1, {samples.dim(1), 0}},
                         Indices{length, shape[1] - kept});
    return result;
}

void runDecodeWav(KernelContext& c) {
    const Audio audio = decodeWav(c.input(0).only<std::string>());
    const auto sizeOf = [&](int axis) {
        const Index desired = c.outputShape(0)[axis];
        return desired == unknownSize ? audio.samples.dim(axis) : desired;
    };
    c.setOutput(0, fitted(audio.samples, {sizeOf(0), sizeOf(1)}));
    c.setOutput(1, Tensor::scalar<std::int32_t>(audio.sampleRate));
}

void inferEncodeWav(InferContext& c) {
    expectRank(c, 0, 2);
    expectScalarsFrom(c, 1);
    c.setShape(0, {});
}

void runEncodeWav(KernelContext& c) {
    c.setOutput(0, Tensor::scalar(encodeWav({c.input(0), c.input(1).only<std::int32_t>()})));
}

}  // namespace

void registerWavOps(OpRegistry& ops) {
    ops.add({.name = "DecodeWav",
             .inputs = "contents: string",
             .outputs = "audio: float32, sample_rate: int32",
             .attributes = "desired_channels: int = -1, desired_samples: int = -1",
             .summary = "The samples and the sample rate of a 16-bit WAV file.",
             .infer = inferDecodeWav,
             .kernel = runDecodeWav});
    ops.add({.name = "EncodeWav",
             .inputs = "audio: float32, sample_rate: int32",
             .outputs = "contents: string",
             .summary = "The bytes of a 16-bit WAV file.",
             .infer = inferEncodeWav,
             .kernel = runEncodeWav});
}

}  // namespace tensorscope
