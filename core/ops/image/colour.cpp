#include "core/kernels/colour.h"

#include "core/kernels/cast.h"
#include "core/kernels/reduce.h"
#include "core/ops/arguments.h"
#include "core/ops/formulas.h"

namespace tensorscope {
namespace {

using namespace formulas;

void inferColours(InferContext& c) {
    expectScalarsFrom(c, 1);
    const bool isAdjustment = c.inputCount() > 1;
    const Shape images = c.shape(0).withRankAtLeast(isAdjustment ? 3 : 1);
    c.setShape(0, images.hasRank() ? expectShape(c, 0, Shape::ofRank(images.rank() - 1) + Shape{3}) : images);
}

void inferContrast(InferContext& c) {
    expectScalarsFrom(c, 1);
    c.setShape(0, c.shape(0).withRankAtLeast(3));
}

Tensor withContrast(const Tensor& images, const Tensor& factor) {
    const Tensor mean = kernels::reduce(kernels::Reduction::Mean, images, Indices{-3, -2}, true);
    return (images - mean) * factor + mean;
}

void runClippedContrast(KernelContext& c) {
    Tensor adjusted = withContrast(kernels::cast(c.input(0), DType::Float32), c.input(1));
    adjusted = kernels::apply(kernels::element::minimum, std::move(adjusted), c.input(3));
    c.setOutput(0, kernels::apply(kernels::element::maximum, std::move(adjusted), c.input(2)));
}

OpDef colourRow(std::string_view name, std::string_view inputs, std::string_view summary,
                void (*kernel)(KernelContext&), void (*infer)(InferContext&) = inferColours) {
    return {.name = name,
            .inputs = inputs,
            .outputs = "output: T",
            .attributes = "T: type = float32",
            .summary = summary,
            .infer = infer,
            .cost = costPerOutputElementTimes<4>,
            .kernel = kernel,
            .widens = true};
}

}  // namespace

void registerColourOps(OpRegistry& ops) {
    ops.add(colourRow("RGBToHSV", "images: T", "Turns red, green and blue into hue, saturation and value.",
                      [](KernelContext& c) { kernels::rgbToHsv(c.makeOutput(0), c.input(0)); }));
    ops.add(colourRow("HSVToRGB", "images: T", "Turns hue, saturation and value into red, green and blue.",
                      [](KernelContext& c) { kernels::hsvToRgb(c.makeOutput(0), c.input(0)); }));
    ops.add(
        colourRow("AdjustHue", "images: T, delta: float32", "Turns the hue of RGB images round the colour wheel.",
                  [](KernelContext& c) { kernels::shiftHue(c.makeOutput(0), c.input(0), c.input(1).only<float>()); }));
    ops.add(colourRow(
        "AdjustSaturation", "images: T, scale: float32", "Scales the saturation of RGB images.",
        [](KernelContext& c) { kernels::scaleSaturation(c.makeOutput(0), c.input(0), c.input(1).only<float>()); }));
    ops.add(colourRow(
        "AdjustContrastv2", "images: T, contrast_factor: float32",
        "Scales each pixel's distance from its channel's mean.",
        [](KernelContext& c) { c.setOutput(0, withContrast(c.input(0), c.input(1))); }, inferContrast));
    ops.add({.name = "AdjustContrast",
             .inputs = "images: T, contrast_factor: float32, min_value: float32, max_value: float32",
             .outputs = "output: float32",
             .attributes = "T: type",
             .summary = "Scales each pixel's distance from its channel's mean, within limits.",
             .infer = inferContrast,
             .cost = costPerOutputElement,
             .kernel = runClippedContrast});
}

}  // namespace tensorscope
