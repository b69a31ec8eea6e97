#include "core/base/checked_math.h"
#include "core/kernels/cast.h"
#include "core/kernels/random.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"
#include "core/ops/random/streams.h"

namespace tensorscope {
namespace {

using kernels::Philox;

void inferSample(InferContext& c) {
    checkStreamInputs(c);
    c.setShape(0, c.valueAsShape(inputNamed(c.node(), "shape")));
}

Philox streamForOutput(KernelContext& c) {
    return takeStream(c, kernels::blocksPerValue * c.outputShape(0).count());
}

template <Tensor (*Sample)(const Philox&, DType, const Shape&)>
void runSample(KernelContext& c) {
    c.setOutput(0, Sample(streamForOutput(c), c.outputType(0), c.outputShape(0)));
}

void inferIntegers(InferContext& c) {
    inferSample(c);
    expectScalarsFrom(c, c.inputCount() - 2);
}

void runIntegers(KernelContext& c) {
    const Index low = c.input(c.inputCount() - 2).toIndex();
    const Index high = c.input(c.inputCount() - 1).toIndex();
    const bool isOrdered = c.outputType(0) == DType::UInt64
                               ? static_cast<std::uint64_t>(low) < static_cast<std::uint64_t>(high)
                               : low < high;
    require(isOrdered || c.outputShape(0).count() == 0, "minval {} must be less than maxval {}", low, high);
    c.setOutput(0, kernels::randomIntegers(streamForOutput(c), c.outputType(0), c.outputShape(0), low, high));
}

/// The last input holds parameters. A stateless op's `shape` ends with their shape; the others' comes before it.
void inferParameterized(InferContext& c) {
    inferSample(c);
    const Shape shape = c.outputShape(0);
    const Shape& parameters = c.shape(c.inputCount() - 1);
    if (c.node().op->effect != Effect::None) {
        c.setShape(0, shape + parameters);
    } else if (shape.hasRank() && parameters.hasRank()) {
        require(
            parameters.rank() <= shape.rank() && compatible(shape.from(shape.rank() - parameters.rank()), parameters),
            "the shape {} must end with that of the parameters, {}", shape, parameters);
    }
}

template <Tensor (*Sample)(const Philox&, const Shape&, const Tensor&)>
void runParameterized(KernelContext& c) {
    const Tensor parameters = kernels::cast(c.input(c.inputCount() - 1), DType::Float64);
    c.setOutput(0, kernels::cast(Sample(streamForOutput(c), c.outputShape(0), parameters), c.outputType(0)));
}

void inferMultinomial(InferContext& c) {
    checkStreamInputs(c);
    const Shape logits = expectRank(c, 0, 2);
    require(logits[1] != 0, "logits of shape {} have no classes", logits);
    expectRank(c, 1, 0);
    c.setShape(0, {logits[0], sizeInput(c, 1, "num_samples")});
}

void runMultinomial(KernelContext& c) {
    const Shape& shape = c.outputShape(0);
    const Philox stream = takeStream(c, kernels::blocksPerValue * shape[0] * divideRoundingUp(shape[1], 4) * 8);
    const Tensor classes = kernels::randomClasses(stream, kernels::cast(c.input(0), DType::Float64), shape[1]);
    c.setOutput(0, kernels::cast(classes, c.outputType(0)));
}

void inferShuffle(InferContext& c) {
    checkStreamInputs(c);
    inferSameShape(c);
}

void runShuffle(KernelContext& c) {
    const Tensor& value = c.input(0);
    if (value.count() <= 1) {
        c.setOutput(0, value);
        return;
    }
    const Index rows = value.dim(0);
    const Indices order = kernels::randomPermutation(takeStream(c, divideRoundingUp(rows - 1, 4)), rows);
    c.setOutput(0, pickRows(value, order));
}

struct Distribution {
    std::string_view summary;
    void (*infer)(InferContext&);
    void (*kernel)(KernelContext&);
};

constexpr Distribution uniform{"Random values from 0 up to 1.", inferSample, runSample<kernels::randomUniform>};
constexpr Distribution normal{"Random values from the standard normal distribution.", inferSample,
                              runSample<kernels::randomNormal>};
constexpr Distribution truncated{"Random normal values within two standard deviations.", inferSample,
                                 runSample<kernels::randomTruncatedNormal>};
constexpr Distribution bits{"Random integers over their dtype's whole range.", inferSample,
                            runSample<kernels::randomBits>};
constexpr Distribution integers{"Random integers from minval up to maxval.", inferIntegers, runIntegers};
constexpr Distribution gammas{"Random values from gamma distributions.", inferParameterized,
                              runParameterized<kernels::randomGamma>};
constexpr Distribution poisson{"Random values from Poisson distributions.", inferParameterized,
                               runParameterized<kernels::randomPoisson>};
constexpr Distribution multinomial{"Random classes, drawn by each row's log-probabilities.", inferMultinomial,
                                   runMultinomial};
constexpr Distribution shuffle{"The rows in a random order.", inferShuffle, runShuffle};

/// Adds ops that have one effect.
auto adderOf(OpRegistry& ops, Effect effect) {
    return [&ops, effect](std::string_view name, const Distribution& distribution, std::string_view inputs,
                          std::string_view attributes, std::string_view outputs = "output: dtype") {
        ops.add({.name = name,
                 .inputs = inputs,
                 .outputs = outputs,
                 .attributes = attributes,
                 .summary = distribution.summary,
                 .infer = distribution.infer,
                 .kernel = distribution.kernel,
                 .effect = effect});
    };
}

void registerSeededByAttributes(OpRegistry& ops) {
    const auto add = adderOf(ops, Effect::Stateful);
    const std::string_view attributes = "seed: int = 0, seed2: int = 0, dtype: type, T: type";
    add("RandomUniform", uniform, "shape: T", attributes);
    add("RandomStandardNormal", normal, "shape: T", attributes);
    add("TruncatedNormal", truncated, "shape: T", attributes);
    add("RandomUniformInt", integers, "shape: T, minval: Tout, maxval: Tout",
        "seed: int = 0, seed2: int = 0, Tout: type, T: type", "output: Tout");
    add("RandomGamma", gammas, "shape: S, alpha: T", "seed: int = 0, seed2: int = 0, S: type, T: type", "output: T");
    add("RandomPoisson", poisson, "shape: S, rate: dtype", "seed: int = 0, seed2: int = 0, S: type, dtype: type");
    add("RandomPoissonV2", poisson, "shape: S, rate: R",
        "seed: int = 0, seed2: int = 0, S: type, R: type = float64, dtype: type = int64");
    add("Multinomial", multinomial, "logits: T, num_samples: int32",
        "seed: int = 0, seed2: int = 0, T: type, output_dtype: type = int64", "output: output_dtype");
    add("NonDeterministicInts", bits, "shape: shape_dtype", "dtype: type = int64, shape_dtype: type = int64");
    add("RandomShuffle", shuffle, "value: T", "seed: int = 0, seed2: int = 0, T: type", "output: T");
}

void registerSeededByInput(OpRegistry& ops) {
    const auto add = adderOf(ops, Effect::None);
    const std::string_view inputs = "shape: T, seed: Tseed";
    const std::string_view attributes = "dtype: type = float32, T: type = int32, Tseed: type = int64";
    add("StatelessRandomUniform", uniform, inputs, attributes);
    add("StatelessRandomNormal", normal, inputs, attributes);
    add("StatelessTruncatedNormal", truncated, inputs, attributes);
    add("StatelessRandomUniformFullInt", bits, inputs, "dtype: type = uint64, T: type = int32, Tseed: type = int64");
    add("StatelessRandomUniformInt", integers, "shape: T, seed: Tseed, minval: dtype, maxval: dtype",
        "dtype: type, T: type, Tseed: type = int64");
    add("StatelessRandomGammaV2", gammas, "shape: T, seed: Tseed, alpha: dtype",
        "dtype: type, T: type, Tseed: type = int64");
    add("StatelessRandomPoisson", poisson, "shape: T, seed: Tseed, lam: Rtype",
        "Rtype: type, dtype: type, T: type, Tseed: type = int64");
    add("StatelessMultinomial", multinomial, "logits: T, num_samples: int32, seed: Tseed",
        "T: type, Tseed: type = int64, output_dtype: type = int64", "output: output_dtype");
}

void registerKeyed(OpRegistry& ops) {
    const auto add = adderOf(ops, Effect::None);
    const std::string_view inputs = "shape: Tshape, key: uint64, counter: uint64, alg: int32";
    const std::string_view attributes = "dtype: type = float32, Tshape: type = int32";
    add("StatelessRandomUniformV2", uniform, inputs, attributes);
    add("StatelessRandomNormalV2", normal, inputs, attributes);
    add("StatelessTruncatedNormalV2", truncated, inputs, attributes);
    add("StatelessRandomUniformFullIntV2", bits, inputs, "dtype: type = uint64, Tshape: type = int32");
    add("StatelessRandomUniformIntV2", integers,
        "shape: Tshape, key: uint64, counter: uint64, alg: int32, minval: dtype, maxval: dtype",
        "dtype: type, Tshape: type = int32");
    add("StatelessRandomGammaV3", gammas, "shape: shape_dtype, key: uint64, counter: uint64, alg: int32, alpha: dtype",
        "dtype: type, shape_dtype: type = int32");
    add("StatelessShuffle", shuffle, "value: T, key: uint64, counter: uint64, alg: int32", "T: type", "output: T");
}

void registerGenerated(OpRegistry& ops) {
    const auto add = adderOf(ops, Effect::WritesVariables);
    const std::string_view inputs = "resource: resource, algorithm: int64, shape: shape_dtype";
    const std::string_view attributes = "dtype: type = float32, shape_dtype: type = int64";
    add("StatefulUniform", uniform, inputs, attributes);
    add("StatefulStandardNormal", normal, "resource: resource, shape: shape_dtype", attributes);
    add("StatefulStandardNormalV2", normal, inputs, attributes);
    add("StatefulTruncatedNormal", truncated, inputs, attributes);
    add("StatefulUniformFullInt", bits, inputs, "dtype: type = uint64, shape_dtype: type = int64");
    add("StatefulUniformInt", integers,
        "resource: resource, algorithm: int64, shape: shape_dtype, minval: dtype, maxval: dtype",
        "dtype: type = int64, shape_dtype: type = int64");
}

}  // namespace

void registerDistributionOps(OpRegistry& ops) {
    registerSeededByAttributes(ops);
    registerSeededByInput(ops);
    registerKeyed(ops);
    registerGenerated(ops);
}

}  // namespace tensorscope
