#include "core/kernels/cast.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"
#include "core/ops/image/sampling.h"

namespace tensorscope {
namespace {

Alignment alignmentOf(const Node& node) {
    const bool halfPixels = node.hasFlag("half_pixel_centers");
    if (node.flag("align_corners")) {
        require(!halfPixels, "align_corners and half_pixel_centers cannot both be set");
        return Alignment::CornerPixels;
    }
    return halfPixels ? Alignment::Edges : Alignment::FirstPixels;
}

void inferResize(InferContext& c) {
    const Shape images = expectImages(c, 0);
    const Shape size = expectImageSize(c, 1);
    c.setShape(0, {images[0], size[0], size[1], images[3]});
}

void inferResizeGrad(InferContext& c) {
    const Shape gradient = expectImages(c, 0);
    expectImages(c, 1);
    c.setShape(0, expectShape(c, 1, {gradient[0], unknownSize, unknownSize, gradient[3]}));
}

template <void (*InferShape)(InferContext&)>
void inferScaled(InferContext& c) {
    InferShape(c);
    expectShape(c, 2, {2});
    expectShape(c, 3, {2});
    samplingFilterNamed(c.node().text("kernel_type"));
}

ResizedAxis resizedAxis(const KernelContext& c, int axis) {
    return {c.input(0).dim(axis), c.outputShape(0)[axis], alignmentOf(c.node())};
}

void runNearest(KernelContext& c) {
    Tensor images = c.input(0);
    // Whole rows are cheaper to copy than pixels, so the columns are picked where the rows are fewer.
    const bool growsTaller = c.outputShape(0)[1] > images.dim(1);
    for (const int axis : {growsTaller ? 2 : 1, growsTaller ? 1 : 2}) {
        images = pickRows(images, nearestPixels(resizedAxis(c, axis)), axis);
    }
    c.setOutput(0, std::move(images));
}

void runBilinear(KernelContext& c) {
    Tensor& resized = c.makeOutput(0);
    const Tensor images = kernels::interpolable(c.input(0));
    const auto& [rows, columns] = c.prepared(
        [&] { return std::pair(bilinearPositions(resizedAxis(c, 1)), bilinearPositions(resizedAxis(c, 2))); });
    for (Index i = 0; i < images.dim(0); ++i) {
        Tensor target = itemOf(resized, i);
        kernels::interpolate(target, itemOf(images, i), rows, columns);
    }
}

/// Gives the taps along axis 1 or 2, between images of those sizes.
using TapRule = kernels::Taps (*)(const KernelContext& c, int axis, Index sourceSize, Index targetSize);

template <kernels::Taps (*TapsOf)(const ResizedAxis&)>
kernels::Taps resizing(const KernelContext& c, int /*axis*/, Index sourceSize, Index targetSize) {
    return TapsOf({sourceSize, targetSize, alignmentOf(c.node())});
}

kernels::Taps scaling(const KernelContext& c, int axis, Index sourceSize, Index targetSize) {
    const ScaledAxis scaled{sourceSize, targetSize, c.input(2).data<float>()[axis - 1],
                            c.input(3).data<float>()[axis - 1]};
    return filterTaps(scaled, samplingFilterNamed(c.node().text("kernel_type")), c.node().flag("antialias"));
}

template <TapRule Rule>
void runFilter(KernelContext& c) {
    Tensor& resized = c.makeOutput(0);
    const auto tapsAlong = [&](int axis) { return Rule(c, axis, c.input(0).dim(axis), resized.dim(axis)); };
    kernels::resample(resized, kernels::cast(c.input(0), DType::Float32), tapsAlong(1), tapsAlong(2));
}

template <TapRule Rule>
void runFilterGrad(KernelContext& c) {
    const DType dtype = widened(c.outputType(0));
    Tensor sums(dtype == DType::Float32 ? dtype : DType::Float64, c.outputShape(0));
    const auto tapsAlong = [&](int axis) {
        return kernels::reversed(Rule(c, axis, sums.dim(axis), c.input(0).dim(axis)));
    };
    kernels::resample(sums, kernels::cast(c.input(0), sums.dtype()), tapsAlong(1), tapsAlong(2));
    c.setOutput(0, kernels::cast(sums, dtype));
}

constexpr std::string_view alignedAttributes = "T: type, align_corners: bool = false, half_pixel_centers: bool = false";
constexpr std::string_view scaledAttributes = "T: type, kernel_type: string = 'lanczos3', antialias: bool = true";

OpDef gradientRow(std::string_view name, std::string_view summary, void (*kernel)(KernelContext&)) {
    return {.name = name,
            .inputs = "grads: float32, original_image: T",
            .outputs = "output: T",
            .attributes = alignedAttributes,
            .summary = summary,
            .infer = inferResizeGrad,
            .cost = costPerInputElement,
            .kernel = kernel,
            .widens = true};
}

OpDef resizeRow(std::string_view name, std::string_view summary, double (*cost)(const InferContext&),
                void (*kernel)(KernelContext&), std::string_view attributes = alignedAttributes) {
    return {.name = name,
            .inputs = "images: T, size: int32",
            .outputs = "resized_images: float32",
            .attributes = attributes,
            .summary = summary,
            .infer = inferResize,
            .cost = cost,
            .kernel = kernel};
}

}  // namespace

void registerResizeOps(OpRegistry& ops) {
    ops.add({.name = "ResizeNearestNeighbor",
             .inputs = "images: T, size: int32",
             .outputs = "resized_images: T",
             .attributes = alignedAttributes,
             .summary = "Resizes images by taking the nearest pixel.",
             .infer = inferResize,
             .kernel = runNearest});
    ops.add(resizeRow("ResizeBilinear", "Resizes images by blending the 2 x 2 nearest pixels.",
                      costPerOutputElementTimes<6>, runBilinear));
    ops.add(resizeRow("ResizeBicubic", "Resizes images by blending the 4 x 4 nearest pixels.",
                      costPerOutputElementTimes<16>, runFilter<resizing<bicubicTaps>>));
    ops.add(resizeRow("ResizeArea", "Resizes images by averaging the area that each new pixel covers.",
                      costPerInputElement, runFilter<resizing<areaTaps>>, "T: type, align_corners: bool = false"));
    ops.add({.name = "ScaleAndTranslate",
             .inputs = "images: T, size: int32, scale: float32, translation: float32",
             .outputs = "resized_images: float32",
             .attributes = scaledAttributes,
             .summary = "Scales and shifts images through a sampling filter.",
             .infer = inferScaled<inferResize>,
             .cost = costPerOutputElementTimes<16>,
             .kernel = runFilter<scaling>});

    ops.add({.name = "ResizeNearestNeighborGrad",
             .inputs = "grads: T, size: int32",
             .outputs = "output: T",
             .attributes = alignedAttributes,
             .summary = "The gradient of ResizeNearestNeighbor.",
             .infer = inferResize,
             .cost = costPerInputElement,
             .kernel = runFilterGrad<resizing<nearestTaps>>,
             .widens = true});
    ops.add(
        gradientRow("ResizeBilinearGrad", "The gradient of ResizeBilinear.", runFilterGrad<resizing<bilinearTaps>>));
    ops.add(gradientRow("ResizeBicubicGrad", "The gradient of ResizeBicubic.", runFilterGrad<resizing<bicubicTaps>>));
    ops.add({.name = "ScaleAndTranslateGrad",
             .inputs = "grads: T, original_image: T, scale: float32, translation: float32",
             .outputs = "output: T",
             .attributes = scaledAttributes,
             .summary = "The gradient of ScaleAndTranslate.",
             .infer = inferScaled<inferResizeGrad>,
             .cost = costPerInputElement,
             .kernel = runFilterGrad<scaling>,
             .widens = true});
}

}  // namespace tensorscope
