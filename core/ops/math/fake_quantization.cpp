#include "core/kernels/fake_quantize.h"
#include "core/kernels/quantize.h"
#include "core/kernels/reduce.h"
#include "core/ops/building.h"
#include "core/ops/math/element_rows.h"
#include "core/ops/math/quantization.h"
#include "core/tensor/dispatch.h"

// These ops round real values to the levels that integers of a few bits could hold, and leave them real.
namespace tensorscope {
namespace {

using kernels::apply;
using kernels::Levels;
using kernels::Reduction;
using kernels::Rounding;
using kernels::Scaling;

/// Shifts a range so that 0 is one of its levels.
Levels nudged(ValueRange range, const Node& node) {
    if (range.min == 0 && range.max == 0) {
        return {0, 0, 0, 0, 0};  // as before training has seen any value
    }
    const float lowest = node.flag("narrow_range") ? 1 : 0;
    const auto highest = static_cast<float>((1 << node.integer("num_bits")) - 1);
    const float step = (range.max - range.min) / (highest - lowest);
    const float inverseStep = (highest - lowest) / (range.max - range.min);
    const float zero = std::round(std::clamp(lowest - range.min / step, lowest, highest));
    const float min = (lowest - zero) * step;
    return {min, (highest - zero) * step, step, inverseStep, std::floor(-min * inverseStep + 0.5f)};
}

bool isPerChannel(const Node& node) {
    return node.opName.starts_with("FakeQuantWithMinMaxVarsPerChannel");
}

/// The range is in the attributes, or in the inputs after the `tensorCount` tensors.
std::vector<Levels> levelsOf(const KernelContext& c, int tensorCount) {
    const Node& node = c.node();
    const std::vector<ValueRange> ranges = c.inputCount() > tensorCount
                                               ? rangesOf(c.input(tensorCount), c.input(tensorCount + 1))
                                               : std::vector<ValueRange>{{node.real("min"), node.real("max")}};
    std::vector<Levels> channels;
    for (const ValueRange range : ranges) {
        channels.push_back(nudged(range, node));
    }
    return channels;
}

template <int tensorCount>
void inferFakeQuant(InferContext& c) {
    const Node& node = c.node();
    const Index bits = node.integer("num_bits");
    require(bits >= 2 && bits <= 16, "its num_bits must be from 2 to 16, but is {}", bits);
    const Shape shape = merge(c.shape(0), c.shape(tensorCount - 1)).withRankAtLeast(isPerChannel(node) ? 1 : 0);
    c.setShape(0, shape);
    if (c.inputCount() == tensorCount) {
        require(node.real("min") < node.real("max"), "its min {} is not below its max {}", node.real("min"),
                node.real("max"));
        return;
    }
    const Shape bounds = checkBounds(c, tensorCount, isPerChannel(node) ? Shape{shape[-1]} : Shape{});
    for (int i = 1; i < c.outputCount(); ++i) {
        c.setShape(i, bounds);
    }
}

void runFakeQuant(KernelContext& c) {
    const std::vector<Levels> channels = levelsOf(c, 1);
    const bool divides = c.node().opName == "FakeQuantWithMinMaxVars" && channels[0].step != 0;
    c.setOutput(0, kernels::fakeQuantize(c.input(0), channels, divides));
}

Tensor gradientsWhere(const KernelContext& c, const Tensor& condition) {
    return kernels::select(condition, c.input(0), kernels::scalarOf(c.input(0).dtype(), 0));
}

Tensor gradientsWithin(const KernelContext& c, const Tensor& min, const Tensor& max) {
    return gradientsWhere(c, apply(element::logicalAnd, apply(element::greaterEqual, c.input(1), min),
                                   apply(element::lessEqual, c.input(1), max)));
}

void runFakeQuantGradient(KernelContext& c) {
    std::vector<Levels> channels = levelsOf(c, 2);
    for (Levels& channel : channels) {
        if (channel.step == 0) {
            channel = {-INFINITY, INFINITY, 0, 0, 0};
        }
    }
    const Tensor& inputs = c.input(1);
    const Tensor min = alongAxis(channels, &Levels::min, inputs.rank(), -1);
    const Tensor max = alongAxis(channels, &Levels::max, inputs.rank(), -1);
    c.setOutput(0, gradientsWithin(c, min, max));
    for (int i = 1; i < c.outputCount(); ++i) {
        const Tensor clipped =
            gradientsWhere(c, i == 1 ? apply(element::less, inputs, min) : apply(element::greater, inputs, max));
        const Tensor rows =
            clipped.reshaped(Shape{clipped.count() / std::max<Index>(min.count(), 1)} + c.outputShape(i));
        c.setOutput(i, kernels::reduce(Reduction::Sum, rows, Indices{0}));
    }
}

/// A range, widened on one side so that it scales to the levels without a shift.
template <class T>
Scaling<T> scalingFor(T min, T max, T lowest, T highest) {
    const T fromMin = scaleBetween(min, lowest);
    const T fromMax = scaleBetween(max, highest);
    if (fromMin < fromMax) {
        return {.min = min, .max = highest * (min / lowest), .scale = fromMin, .step = min / lowest};
    }
    return {.min = lowest * (max / highest), .max = max, .scale = fromMax, .step = max / highest};
}

/// The first version of QuantizeAndDequantize lacks several attributes, and the third one the rounding mode.
struct RoundTrip {
    explicit RoundTrip(const Node& node)
        : isFirstVersion(node.opName == "QuantizeAndDequantize"),
          axis(isFirstVersion ? -1 : node.integer("axis")),
          isNarrow(node.hasFlag("narrow_range")),
          roundsTiesUp(node.findAttribute("round_mode") != nullptr && node.text("round_mode") == "HALF_UP") {}

    bool isFirstVersion;
    Index axis;
    bool isNarrow;
    bool roundsTiesUp;
};

void inferRoundTrip(InferContext& c) {
    const RoundTrip options(c.node());
    const Shape bounds = boundsShapeFor(c.shape(0), options.axis);
    if (!options.isFirstVersion && c.node().flag("range_given")) {
        checkBounds(c, 1, bounds);
    }
    inferSameShape(c);
}

/// The smallest (Min) or largest (Max) value for each channel: as given, or as found in the input.
Tensor boundOf(const KernelContext& c, const RoundTrip& options, Reduction side) {
    const Tensor& input = c.input(0);
    if (!c.node().flag("range_given")) {
        Indices axes = countingIndices(input.rank());
        std::erase(axes, options.axis);
        return kernels::reduce(side, input, axes);
    }
    if (options.isFirstVersion) {
        return kernels::scalarOf(input.dtype(), c.node().real(side == Reduction::Min ? "input_min" : "input_max"));
    }
    return c.input(side == Reduction::Min ? 1 : 2);
}

template <class T>
Tensor roundTrip(const KernelContext& c) {
    const RoundTrip options(c.node());
    const bool isSigned = c.node().flag("signed_input");
    const bool isGiven = c.node().flag("range_given");
    const Index bits = c.inputCount() > 3 ? c.input(3).toIndex() : c.node().integer("num_bits");
    require(bits > 0 && bits < (isSigned ? 62 : 63), "it cannot quantize to {} bits", bits);
    const Index highest = (Index{1} << (isSigned ? bits - 1 : bits)) - 1;
    const Index lowest = isSigned ? -highest - (options.isNarrow ? 0 : 1) : 0;
    const Tensor mins = boundOf(c, options, Reduction::Min);
    const Tensor maxes = boundOf(c, options, Reduction::Max);
    std::vector<Scaling<T>> channels;
    for (Index i = 0; i < mins.count(); ++i) {
        const T min = mins.data<T>()[i];
        const T max = maxes.data<T>()[i];
        require(!(min > max), "its minimum {} is above its maximum {}", min, max);
        Scaling<T>& scaling = channels.emplace_back(scalingFor<T>(min, max, lowest, highest));
        if (!isGiven) {
            scaling.max = std::numeric_limits<T>::infinity();
            scaling.min = -scaling.max;
        }
        if (options.roundsTiesUp) {
            scaling.offset = 0.5;
        }
    }
    return kernels::quantizeAndRestore<T>(c.input(0), channels, options.axis,
                                          options.roundsTiesUp ? Rounding::Down : Rounding::TiesToEven);
}

void runRoundTrip(KernelContext& c) {
    c.setOutput(0, dispatch(floatTypes, c.input(0).dtype(), [&]<class T>() { return roundTrip<T>(c); }));
}

void inferRoundTripGradient(InferContext& c) {
    c.setShape(0, merge(c.shape(0), c.shape(1)));
    const Shape bounds = checkBounds(c, 2, boundsShapeFor(c.outputShape(0), c.node().integer("axis")));
    c.setShape(1, bounds);
    c.setShape(2, bounds);
}

void runRoundTripGradient(KernelContext& c) {
    const auto bound = [&](int input) {
        return alongAxis(c.input(input), c.input(0).rank(), c.node().integer("axis"));
    };
    c.setOutput(0, gradientsWithin(c, bound(2), bound(3)));
    c.setOutput(1, Tensor::zeros(c.outputType(1), c.outputShape(1)));
    c.setOutput(2, Tensor::zeros(c.outputType(2), c.outputShape(2)));
}

void addFakeQuantRows(OpRegistry& ops) {
    constexpr std::string_view fixed = "min: float = -6, max: float = 6, num_bits: int = 8, narrow_range: bool = false";
    constexpr std::string_view learned = "num_bits: int = 8, narrow_range: bool = false";
    constexpr ElementSignature forward{"inputs: float32, min: float32, max: float32", "outputs: float32",
                                       inferFakeQuant<1>, learned};
    constexpr ElementSignature backward{
        "gradients: float32, inputs: float32, min: float32, max: float32",
        "backprops_wrt_input: float32, backprop_wrt_min: float32, backprop_wrt_max: float32", inferFakeQuant<2>,
        learned};
    addElementRow(ops, "FakeQuantWithMinMaxArgs", {"inputs: float32", "outputs: float32", inferFakeQuant<1>, fixed},
                  "Rounds to evenly spaced levels in a fixed range.", runFakeQuant);
    addElementRow(ops, "FakeQuantWithMinMaxVars", forward, "Rounds to evenly spaced levels in a given range.",
                  runFakeQuant);
    addElementRow(ops, "FakeQuantWithMinMaxVarsPerChannel", forward,
                  "Rounds to evenly spaced levels in a range for each channel.", runFakeQuant);
    addElementRow(ops, "FakeQuantWithMinMaxArgsGradient",
                  {"gradients: float32, inputs: float32", "backprops: float32", inferFakeQuant<2>, fixed},
                  "The gradient of FakeQuantWithMinMaxArgs.", runFakeQuantGradient);
    addElementRow(ops, "FakeQuantWithMinMaxVarsGradient", backward, "The gradients of FakeQuantWithMinMaxVars.",
                  runFakeQuantGradient);
    addElementRow(ops, "FakeQuantWithMinMaxVarsPerChannelGradient", backward,
                  "The gradients of FakeQuantWithMinMaxVarsPerChannel.", runFakeQuantGradient);
}

OpDef roundTripRow(std::string_view name, std::string_view inputs, std::string_view attributes) {
    return {.name = name,
            .inputs = inputs,
            .outputs = "output: T",
            .attributes = attributes,
            .summary = "Rounds to the levels of a scaled integer.",
            .infer = inferRoundTrip,
            .cost = costPerOutputElement,
            .kernel = runRoundTrip,
            .widens = true};
}

}  // namespace

void registerFakeQuantizationOps(OpRegistry& ops) {
    addFakeQuantRows(ops);
    ops.add(roundTripRow("QuantizeAndDequantize", "input: T",
                         "signed_input: bool = true, num_bits: int = 8, range_given: bool = false, input_min: float = "
                         "0, input_max: float = 0, T: type"));
    for (const char* name : {"QuantizeAndDequantizeV2", "QuantizeAndDequantizeV4"}) {
        ops.add(roundTripRow(name, "input: T, input_min: T, input_max: T",
                             "signed_input: bool = true, num_bits: int = 8, range_given: bool = false, T: type, "
                             "round_mode: string = 'HALF_TO_EVEN', narrow_range: bool = false, axis: int = -1"));
    }
    ops.add(roundTripRow(
        "QuantizeAndDequantizeV3", "input: T, input_min: T, input_max: T, num_bits: int32",
        "signed_input: bool = true, range_given: bool = true, T: type, narrow_range: bool = false, axis: int = -1"));
    addElementRow(ops, "QuantizeAndDequantizeV4Grad",
                  {"gradients: T, input: T, input_min: T, input_max: T",
                   "input_backprop: T, input_min_backprop: T, input_max_backprop: T", inferRoundTripGradient,
                   "T: type, axis: int = -1"},
                  "The gradients of QuantizeAndDequantizeV4.", runRoundTripGradient);
}

}  // namespace tensorscope
