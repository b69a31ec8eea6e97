#include "core/kernels/cast.h"
#include "core/ops/arguments.h"
#include "core/ops/math/element_rows.h"
#include "core/ops/math/quantization.h"

namespace tensorscope {
namespace {

enum class Mode { MinCombined, MinFirst, Scaled };

Mode modeOf(const Node& node) {
    return static_cast<Mode>(choiceOf(node, "mode", {"MIN_COMBINED", "MIN_FIRST", "SCALED"}));
}

void inferConversion(InferContext& c) {
    const Shape bounds = checkBounds(c, 1, boundsShapeFor(c.shape(0), c.node().integer("axis")));
    require(modeOf(c.node()) != Mode::MinFirst || bounds.count() == 1 || !bounds.isComplete(),
            "the mode MIN_FIRST takes only one range");
    inferSameShape(c);
    for (int i = 1; i < c.outputCount(); ++i) {
        c.setShape(i, bounds);
    }
}

struct Channel {
    float min;
    float max;
    float scale;
};

float lowestScaledCode(const Node& node, const CodeRange& codes) {
    return static_cast<float>(codes.lowest + (node.flag("narrow_range") ? 1 : 0));
}

/// The range grows to hold 0, and to a least width.
Channel quantizingChannel(ValueRange range, const Node& node, const CodeRange& codes) {
    require(!(range.max < range.min), "its minimum {} is above its maximum {}", range.min, range.max);
    const float leastWidth =
        std::max({1.f, std::abs(range.min), std::abs(range.max)}) * node.real("ensure_minimum_range");
    const float min = std::min(0.f, range.min);
    const float max = std::max({0.f, range.max, min + leastWidth});
    if (modeOf(node) != Mode::Scaled) {
        return {min, max, static_cast<float>(codes.steps() / (max - min))};
    }
    const float lowest = lowestScaledCode(node, codes);
    const auto highest = static_cast<float>(codes.highest);
    const float scale = std::min(scaleBetween(min, lowest), scaleBetween(max, highest));
    return {lowest / scale, highest / scale, scale};
}

void runQuantize(KernelContext& c) {
    const Node& node = c.node();
    const CodeRange codes(c.outputType(0));
    std::vector<Channel> channels;
    for (const ValueRange range : rangesOf(c.input(1), c.input(2))) {
        channels.push_back(quantizingChannel(range, node, codes));
    }
    const auto each = [&](float Channel::* member) {
        return alongAxis(channels, member, c.input(0).rank(), node.integer("axis"));
    };
    c.setOutput(1, each(&Channel::min).reshaped(c.outputShape(1)));
    c.setOutput(2, each(&Channel::max).reshaped(c.outputShape(2)));
    if (modeOf(node) == Mode::MinFirst) {
        c.setOutput(0, quantizeFromMin(c.input(0), {channels[0].min, channels[0].max}, c.outputType(0)));
        return;
    }
    const kernels::ElementStep belowMax{element::minimum, each(&Channel::max)};
    const kernels::ElementStep aboveMin{element::maximum, each(&Channel::min)};
    const kernels::ElementStep scaled{element::multiply, each(&Channel::scale)};
    const auto setCodes = [&](std::initializer_list<kernels::ElementStep> steps) {
        c.setOutput(0, kernels::applySteps(c.input(0), DType::Float32, steps, c.outputType(0)));
    };
    if (modeOf(node) == Mode::Scaled) {
        setCodes({belowMax,
                  aboveMin,
                  scaled,
                  {node.text("round_mode") == "HALF_TO_EVEN" ? element::round : element::roundTiesAway}});
    } else {
        const bool isSigned = codes.lowest < 0;
        setCodes({belowMax,
                  aboveMin,
                  {element::subtract, each(&Channel::min)},
                  scaled,
                  {element::add, Tensor::scalar<float>(isSigned ? codes.lowest : 0.5)},
                  {isSigned ? element::roundTiesAway : element::floor}});
    }
}

Tensor dequantizeEachChannel(const KernelContext& c) {
    const CodeRange codes(c.input(0).dtype());
    const bool isScaled = modeOf(c.node()) == Mode::Scaled;
    std::vector<Channel> channels;
    for (const auto [min, max] : rangesOf(c.input(1), c.input(2))) {
        const float fromMax = max / static_cast<float>(codes.highest);
        const float scaledStep =
            codes.lowest == 0 ? fromMax : std::max(min / lowestScaledCode(c.node(), codes), fromMax);
        channels.push_back({min, max, isScaled ? scaledStep : (max - min) / static_cast<float>(codes.steps())});
    }
    const auto each = [&](float Channel::* member) {
        return alongAxis(channels, member, c.input(0).rank(), c.node().integer("axis"));
    };
    const kernels::ElementStep scaled{element::multiply, each(&Channel::scale)};
    if (isScaled) {
        return kernels::applySteps(c.input(0), DType::Float32, {scaled}, DType::Float32);
    }
    return kernels::applySteps(
        c.input(0), DType::Float32,
        {{element::subtract, Tensor::scalar<float>(codes.lowest)}, scaled, {element::add, each(&Channel::min)}},
        DType::Float32);
}

void runDequantize(KernelContext& c) {
    const Tensor values = modeOf(c.node()) == Mode::MinFirst
                              ? dequantizeFromMin(c.input(0), rangesOf(c.input(1), c.input(2))[0])
                              : dequantizeEachChannel(c);
    c.setOutput(0, kernels::cast(values, c.outputType(0)));
}

}  // namespace

void registerQuantizeOps(OpRegistry& ops) {
    ops.add({.name = "QuantizeV2",
             .inputs = "input: float32, min_range: float32, max_range: float32",
             .outputs = "output: T, output_min: float32, output_max: float32",
             .attributes = "T: type, mode: string = 'MIN_COMBINED', round_mode: string = 'HALF_AWAY_FROM_ZERO', "
                           "narrow_range: bool = false, axis: int = -1, ensure_minimum_range: float = 0.01",
             .summary = "Turns real values into integer codes, and gives the range that those stand for.",
             .infer = inferConversion,
             .cost = costPerOutputElement,
             .kernel = runQuantize});
    ops.add({.name = "Dequantize",
             .inputs = "input: T, min_range: float32, max_range: float32",
             .outputs = "output: dtype",
             .attributes = "T: type, mode: string = 'MIN_COMBINED', narrow_range: bool = false, axis: int = -1, dtype: "
                           "type = float32",
             .summary = "Turns integer codes into the real values that they stand for.",
             .infer = inferConversion,
             .cost = costPerOutputElement,
             .kernel = runDequantize});
}

}  // namespace tensorscope
