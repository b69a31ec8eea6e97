#include "core/graph/kernel_runner.h"
#include "core/graph/node_inference.h"
#include "core/kernels/cast.h"
#include "core/kernels/reduce.h"
#include "core/ops/builtin_ops.h"
#include "core/ops/math/element_rows.h"
#include "core/ops/math/quantization.h"

// The layers of eight-bit graphs. A tensor of codes travels with the two scalars that give its range. Each op
// leaves shapes and loops to its ordinary namesake, run in float64, which holds every sum of codes exactly.
namespace tensorscope {
namespace {

using kernels::apply;
using kernels::applySteps;
using kernels::cast;
using kernels::Reduction;

/// The same node as the op whose name lacks "Quantized".
Node ordinaryNode(const Node& node, DType dtype) {
    const std::string name = node.opName.substr(std::string_view("Quantized").size());
    return {.name = node.name,
            .opName = name,
            .op = builtinOps().find(name),
            .attributes = node.attributes.with("T", dtype)};
}

Tensor runOrdinary(const KernelContext& c, DType dtype, Tensors inputs) {
    return runOnce(ordinaryNode(c.node(), dtype), std::move(inputs))[0];
}

void requireBounds(const InferContext& c, int first) {
    for (int i = first; i < c.inputCount(); ++i) {
        require(c.shape(i).count() == 1 || !c.shape(i).isComplete(), "a bound must be a scalar, but has the shape {}",
                c.shape(i));
    }
}

void inferRange(InferContext& c) {
    requireBounds(c, 1);
    inferScalars(c);
}

void inferSameCodes(InferContext& c) {
    inferRange(c);
    inferSameShape(c);
}

void inferAsOrdinary(InferContext& c, int tensorCount) {
    requireBounds(c, tensorCount);
    Facts inputs;
    for (int i = 0; i < tensorCount; ++i) {
        inputs.push_back(isQuantized(c.dtype(i)) ? Fact{DType::Float64, c.shape(i)} : c.fact(i));
    }
    inferScalars(c);
    c.setShape(0, inferNode(ordinaryNode(c.node(), DType::Float64), inputs, nullptr)[0].shape);
}

template <int tensorCount>
void inferLayer(InferContext& c) {
    inferAsOrdinary(c, tensorCount);
}

ValueRange rangeAt(const KernelContext& c, int first) {
    return {c.input(first).only<float>(), c.input(first + 1).only<float>()};
}

void setRange(KernelContext& c, ValueRange range) {
    c.setOutput(c.outputCount() - 2, Tensor::scalar(range.min));
    c.setOutput(c.outputCount() - 1, Tensor::scalar(range.max));
}

void setCodes(KernelContext& c, const Tensor& codes, ValueRange range) {
    c.setOutput(0, cast(codes, c.outputType(0)));
    setRange(c, range);
}

/// The code for a value, which may lie outside the dtype.
double codeOf(float value, ValueRange range, DType dtype) {
    const CodeRange codes(dtype);
    const double levels = codes.steps() + 1;
    // In a range around 0 the minimum falls on a tie, so the order of these operations decides how it rounds.
    const double scale = range.min == range.max ? 0 : levels / ((range.max - range.min) * (levels / codes.steps()));
    return std::round(value * scale) - std::round(range.min * scale) + codes.lowest;
}

float valueOf(double code, ValueRange range, DType dtype) {
    if (range.min == range.max) {
        return range.min;
    }
    const CodeRange codes(dtype);
    const double step = (range.max - range.min) / codes.steps();
    const float roundedMin = std::round(range.min / static_cast<float>(step)) * static_cast<float>(step);
    return static_cast<float>(roundedMin + (code - codes.lowest) * step);
}

Tensor nearestCodeOf(float value, ValueRange range, DType dtype) {
    const CodeRange codes(dtype);
    return kernels::scalarOf(dtype, std::clamp(codeOf(value, range, dtype), codes.lowest, codes.highest));
}

/// Multiplies how many steps each operand is from 0.
void runProduct(KernelContext& c) {
    Tensors operands;
    float step = 1;
    for (const int i : {0, 1}) {
        const ValueRange range = rangeAt(c, 2 + 2 * i);
        const DType dtype = c.input(i).dtype();
        operands.push_back(applySteps(c.input(i), DType::Float64,
                                      {{element::subtract, Tensor::scalar(codeOf(0, range, dtype))}}, DType::Float64));
        step *= (range.max - range.min) / static_cast<float>(CodeRange(dtype).steps());
    }
    const CodeRange codes(c.outputType(0));
    setCodes(c, runOrdinary(c, DType::Float64, std::move(operands)),
             {step * static_cast<float>(codes.lowest), step * static_cast<float>(codes.highest)});
}

Tensor inRange(const Tensor& codes, ValueRange from, ValueRange to, DType dtype) {
    return quantizeFromMin(dequantizeFromMin(codes, from), to, dtype);
}

/// A range around 0 that is wider than both operands' by that many bits.
ValueRange rangeOfSum(const KernelContext& c, int spareBits) {
    const ValueRange a = rangeAt(c, 2);
    const ValueRange b = rangeAt(c, 4);
    const float limit = std::ldexp(std::max({a.max, -a.min, b.max, -b.min}), spareBits);
    return {-limit, limit};
}

void runBiasAdd(KernelContext& c) {
    const ValueRange range = rangeOfSum(c, 17);
    const DType dtype = c.outputType(0);
    const auto operand = [&](int i) { return inRange(c.input(i), rangeAt(c, 2 + 2 * i), range, dtype); };
    setCodes(c, apply(element::add, operand(0), apply(element::add, operand(1), nearestCodeOf(0, range, dtype))),
             range);
}

/// One step of an operand is taken as a whole number of steps of the sum, unless the operand is a single code.
void runAdd(KernelContext& c) {
    const ValueRange range = rangeOfSum(c, 14);
    const auto operand = [&](int i) {
        const Tensor& codes = c.input(i);
        const auto rescaled = [&](double code) {
            return codeOf(valueOf(code, rangeAt(c, 2 + 2 * i), codes.dtype()), range, c.outputType(0));
        };
        if (codes.count() == 1 && (i == 0 || c.input(0).count() != 1)) {
            return Tensor::of<double>(codes.shape(), {rescaled(codes.toDouble())});
        }
        return applySteps(codes, DType::Float64,
                          {{element::multiply, Tensor::scalar(rescaled(1) - rescaled(0))},
                           {element::add, Tensor::scalar(rescaled(0))}},
                          DType::Float64);
    };
    setCodes(c, apply(element::add, operand(0), operand(1)), range);
}

void runRelu(KernelContext& c) {
    const ValueRange range = rangeAt(c, 1);
    const DType dtype = c.input(0).dtype();
    Tensor codes = apply(element::maximum, c.input(0), nearestCodeOf(0, range, dtype));
    if (c.node().opName == "QuantizedRelu6") {
        codes = apply(element::minimum, std::move(codes), nearestCodeOf(6, range, dtype));
    }
    setCodes(c, codes, range);
}

void runPool(KernelContext& c) {
    const Tensor pooled = runOrdinary(c, DType::Float64, {cast(c.input(0), DType::Float64)});
    // A mean is rounded down, but not for having come out a hair below a whole number.
    setCodes(c, applySteps(pooled, {{element::add, Tensor::scalar(1e-9)}, {element::floor}}), rangeAt(c, 1));
}

void runQuantizedReshape(KernelContext& c) {
    setCodes(c, c.input(0).reshaped(c.outputShape(0)), rangeAt(c, 2));
}

int partCountOf(const Node& node) {
    return static_cast<int>(node.integer("N"));
}

void runConcat(KernelContext& c) {
    const int parts = partCountOf(c.node());
    const DType dtype = c.outputType(0);
    std::vector<ValueRange> ranges;
    ValueRange whole{0, std::numeric_limits<float>::lowest()};
    for (int i = 1; i <= parts; ++i) {
        ranges.push_back({c.input(parts + i).only<float>(), c.input(2 * parts + i).only<float>()});
        whole = {std::min(whole.min, ranges.back().min), std::max(whole.max, ranges.back().max)};
    }
    if (CodeRange(dtype).lowest < 0) {
        const float limit = std::max(-whole.min, std::abs(whole.max));
        whole = {-limit, limit};
    }
    Tensors inputs{c.input(0)};
    for (int i = 0; i < parts; ++i) {
        const bool fits = ranges[i].min == whole.min && ranges[i].max == whole.max;
        inputs.push_back(fits ? c.input(i + 1) : inRange(c.input(i + 1), ranges[i], whole, dtype));
    }
    setCodes(c, runOrdinary(c, dtype, std::move(inputs)), whole);
}

/// The range of the values that input 0 really holds, from 0 at the latest.
ValueRange usedRangeOf(const KernelContext& c) {
    const auto extreme = [&](Reduction side) {
        return valueOf(kernels::reduceAll(side, c.input(0)).toDouble(), rangeAt(c, 1), c.input(0).dtype());
    };
    return {std::min(0.f, extreme(Reduction::Min)), extreme(Reduction::Max)};
}

/// From qint32 to quint8, in fixed point with 16 bits of fraction.
void narrowTo(KernelContext& c, ValueRange to) {
    require(c.input(0).dtype() == DType::QInt32 && c.outputType(0) == DType::QUInt8,
            "it converts qint32 to quint8, not {} to {}", c.input(0).dtype(), c.outputType(0));
    const ValueRange from = rangeAt(c, 1);
    constexpr double one = 1 << 16;
    const double scale = to.max == to.min ? 0 : 255.0 / (to.max - to.min);
    const float middle = (from.min + from.max) / 2 * static_cast<float>(scale);
    const double offset = std::trunc(middle * one) - std::round(to.min * scale * one) + one / 2;
    const auto integer = [](double value) { return kernels::scalarOf(DType::Int64, value); };
    setCodes(c,
             applySteps(c.input(0), DType::Int64,
                        {{element::multiply, integer((from.max - from.min) * scale * one)},
                         {element::rightShift, integer(32)},
                         {element::add, integer(offset)},
                         {element::rightShift, integer(16)},
                         {element::maximum, integer(0)},
                         {element::minimum, integer(255)}},
                        DType::QUInt8),
             to);
}

void runRequantize(KernelContext& c) {
    const ValueRange range = rangeAt(c, 3);
    require(range.min <= 0 && range.min <= range.max, "the range from {} to {} is empty or starts above 0", range.min,
            range.max);
    narrowTo(c, range);
}

void addProductRows(OpRegistry& ops) {
    constexpr ElementSignature elementwise{
        "x: T1, y: T2, min_x: float32, max_x: float32, min_y: float32, max_y: float32",
        "z: Toutput, min_z: float32, max_z: float32", inferLayer<2>, "T1: type, T2: type, Toutput: type = qint32"};
    addElementRow(ops, "QuantizedAdd", elementwise, "Add, on integer codes.", runAdd);
    addElementRow(ops, "QuantizedMul", elementwise, "Mul, on integer codes.", runProduct);
    addElementRow(
        ops, "QuantizedBiasAdd",
        {"input: T1, bias: T2, min_input: float32, max_input: float32, min_bias: float32, max_bias: float32",
         "output: out_type, min_out: float32, max_out: float32", inferLayer<2>, "T1: type, T2: type, out_type: type"},
        "BiasAdd, on integer codes.", runBiasAdd);
    ops.add({.name = "QuantizedMatMul",
             .inputs = "a: T1, b: T2, min_a: float32, max_a: float32, min_b: float32, max_b: float32",
             .outputs = "out: Toutput, min_out: float32, max_out: float32",
             .attributes = "T1: type, T2: type, Toutput: type = qint32, transpose_a: bool = false, transpose_b: bool = "
                           "false, Tactivation: type = quint8",
             .summary = "MatMul, on integer codes.",
             .infer = inferLayer<2>,
             .cost =
                 [](const InferContext& c) {
                     return 2 * costPerOutputElement(c) *
                            static_cast<double>(c.shape(1)[c.node().flag("transpose_b") ? 1 : 0]);
                 },
             .kernel = runProduct});
    ops.add({.name = "QuantizedConv2D",
             .inputs = "input: Tinput, filter: Tfilter, min_input: float32, max_input: float32, min_filter: float32, "
                       "max_filter: float32",
             .outputs = "output: out_type, min_output: float32, max_output: float32",
             .attributes = "Tinput: type, Tfilter: type, out_type: type = qint32, strides: list(int), padding: string, "
                           "dilations: list(int) = [1, 1, 1, 1]",
             .summary = "Conv2D, on integer codes.",
             .infer = inferLayer<2>,
             .cost =
                 [](const InferContext& c) {
                     return 2 * costPerOutputElement(c) * static_cast<double>(c.shape(1).count(0, 3));
                 },
             .kernel = runProduct});
}

void addRangeRows(OpRegistry& ops) {
    constexpr std::string_view inputs = "input: Tinput, input_min: float32, input_max: float32";
    constexpr std::string_view outputs = "output: out_type, output_min: float32, output_max: float32";
    constexpr std::string_view attributes = "Tinput: type, out_type: type";
    addElementRow(ops, "RequantizationRange",
                  {inputs, "output_min: float32, output_max: float32", inferRange, "Tinput: type"},
                  "The range of the values that a tensor of codes really holds.",
                  [](KernelContext& c) { setRange(c, usedRangeOf(c)); });
    addElementRow(ops, "Requantize",
                  {"input: Tinput, input_min: float32, input_max: float32, requested_output_min: float32, "
                   "requested_output_max: float32",
                   outputs, inferSameCodes, attributes},
                  "Turns 32-bit codes into 8-bit ones for a given range.", runRequantize);
    addElementRow(ops, "QuantizeDownAndShrinkRange", {inputs, outputs, inferSameCodes, attributes},
                  "Turns 32-bit codes into 8-bit ones for the range that they really use.",
                  [](KernelContext& c) { narrowTo(c, usedRangeOf(c)); });
}

}  // namespace

void registerQuantizedLayerOps(OpRegistry& ops) {
    addProductRows(ops);
    addRangeRows(ops);
    constexpr ElementSignature relu{"features: Tinput, min_features: float32, max_features: float32",
                                    "activations: out_type, min_activations: float32, max_activations: float32",
                                    inferSameCodes, "Tinput: type, out_type: type = quint8"};
    addElementRow(ops, "QuantizedRelu", relu, "Relu, on integer codes.", runRelu);
    addElementRow(ops, "QuantizedRelu6", relu, "Relu6, on integer codes.", runRelu);
    constexpr ElementSignature pool{"input: T, min_input: float32, max_input: float32",
                                    "output: T, min_output: float32, max_output: float32", inferLayer<1>,
                                    "T: type, ksize: list(int), strides: list(int), padding: string"};
    addElementRow(ops, "QuantizedMaxPool", pool, "MaxPool, on integer codes.", runPool);
    addElementRow(ops, "QuantizedAvgPool", pool, "AvgPool, on integer codes.", runPool);
    ops.add({.name = "QuantizedReshape",
             .inputs = "tensor: T, shape: Tshape, input_min: float32, input_max: float32",
             .outputs = "output: T, output_min: float32, output_max: float32",
             .attributes = "T: type, Tshape: type = int32",
             .summary = "Reshape, on integer codes.",
             .infer = inferLayer<2>,
             .kernel = runQuantizedReshape});
    ops.add({.name = "QuantizedConcat",
             .inputs = "concat_dim: int32, values: N*T, input_mins: N*float32, input_maxes: N*float32",
             .outputs = "output: T, output_min: float32, output_max: float32",
             .attributes = "N: int, T: type",
             .summary = "Concat, on integer codes, which it brings to one range.",
             .infer = [](InferContext& c) { inferAsOrdinary(c, 1 + partCountOf(c.node())); },
             .kernel = runConcat});
}

}  // namespace tensorscope
