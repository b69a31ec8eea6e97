#include "core/kernels/quantize.h"
#include "core/kernels/cast.h"
#include "core/ops/arguments.h"
#include "core/ops/math/element_rows.h"
#include "core/ops/math/quantization.h"

namespace tensorscope {
namespace {

using kernels::Rounding;
using Scaling = kernels::Scaling<float>;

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

float lowestScaledCode(const Node& node, const CodeRange& codes) {
    return static_cast<float>(codes.lowest + (node.flag("narrow_range") ? 1 : 0));
}

/// The range grows to hold 0, and to a least width.
Scaling scalingFor(ValueRange range, const Node& node, const CodeRange& codes) {
    require(!(range.max < range.min), "its minimum {} is above its maximum {}", range.min, range.max);
    const float leastWidth =
        std::max({1.f, std::abs(range.min), std::abs(range.max)}) * node.real("ensure_minimum_range");
    const float min = std::min(0.f, range.min);
    const float max = std::max({0.f, range.max, min + leastWidth});
    if (modeOf(node) != Mode::Scaled) {
        return {.min = min,
                .max = max,
                .scale = static_cast<float>(codes.steps() / (max - min)),
                .origin = min,
                .offset = static_cast<float>(codes.lowest < 0 ? codes.lowest : 0.5)};
    }
    const float lowest = lowestScaledCode(node, codes);
    const auto highest = static_cast<float>(codes.highest);
    const float scale = std::min(scaleBetween(min, lowest), scaleBetween(max, highest));
    return {lowest / scale, highest / scale, scale};
}

Rounding roundingFor(const Node& node, const CodeRange& codes) {
    if (modeOf(node) == Mode::Scaled) {
        return node.text("round_mode") == "HALF_TO_EVEN" ? Rounding::TiesToEven : Rounding::TiesAway;
    }
    return codes.lowest < 0 ? Rounding::TiesAway : Rounding::Down;
}

void runQuantize(KernelContext& c) {
    const Node& node = c.node();
    const DType dtype = c.outputType(0);
    const CodeRange codes(dtype);
    std::vector<Scaling> channels;
    for (const ValueRange range : rangesOf(c.input(1), c.input(2))) {
        channels.push_back(scalingFor(range, node, codes));
    }
    c.setOutput(0,
                modeOf(node) == Mode::MinFirst
                    ? quantizeFromMin(c.input(0), {channels[0].min, channels[0].max}, dtype)
                    : kernels::quantize(c.input(0), channels, node.integer("axis"), roundingFor(node, codes), dtype));
    std::ranges::transform(channels, c.makeOutput(1).mutableData<float>(), &Scaling::min);
    std::ranges::transform(channels, c.makeOutput(2).mutableData<float>(), &Scaling::max);
}

struct Channel {
    float min;
    float max;
    float scale;
};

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
