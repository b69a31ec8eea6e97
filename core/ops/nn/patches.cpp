#include "core/kernels/pooling.h"
#include "core/kernels/rows.h"
#include "core/ops/arguments.h"
#include "core/ops/nn/pixel_lists.h"
#include "core/ops/nn/window_attributes.h"

namespace tensorscope {
namespace {

template <int SpatialRank>
void inferPatches(InferContext& c) {
    const WindowAttributes attributes(c.node(), SpatialRank);
    const Indices sizes = attributes.spatialPart(c.node().integers("ksizes"), "ksizes");
    const Shape input = expectRank(c, 0, SpatialRank + 2);
    c.setShape(0, attributes.outputShape(input, sizes, multiplySizes(Shape(sizes).count(), input[-1])));
}

void runPatches(KernelContext& c) {
    const Tensor& input = c.input(0);
    const Indices& pixels = c.prepared([&] {
        const WindowAttributes attributes(c.node(), input.rank() - 2);
        return patchPixels(
            attributes.window(input.shape(), attributes.spatialPart(c.node().integers("ksizes"), "ksizes")));
    });
    c.setOutput(0, takePixels(input, pixels, c.outputShape(0)));
}

Shape dilatedShape(const InferContext& c) {
    const Shape input = expectRank(c, 0, 4);
    const Shape filter = expectShape(c, 1, {unknownSize, unknownSize, input[3]});
    return WindowAttributes(c.node(), 2).outputShape(input, filter.sizes().first(2), filter[2]);
}

template <int Input>
void inferDilationGrad(InferContext& c) {
    expectShape(c, 2, dilatedShape(c));
    c.setShape(0, c.shape(Input));
}

double costOfDilation(const InferContext& c) {
    return 2 * static_cast<double>(dilatedShape(c).count()) * static_cast<double>(c.shape(1).count(0, 2));
}

kernels::Window dilationWindow(const KernelContext& c) {
    return WindowAttributes(c.node(), 2).window(c.input(0).shape(), c.input(1).shape().sizes().first(2));
}

void runDilation(KernelContext& c) {
    kernels::locateMaxima(c.makeOutput(0), c.input(0), dilationWindow(c), c.input(1));
}

/// Turns positions in the input into those of the filter's elements that lay over them.
void traceToFilter(Indices& positions, const kernels::Window& window, Index channels) {
    const auto& [batch, depth, height, width] = window;
    for (Index i = 0; i < std::ssize(positions); ++i) {
        if (positions[i] != kernels::noRow) {
            const Index output = i / channels;
            const Index input = positions[i] / channels;
            const Index down =
                input / width.input % height.input - height.source(output / width.output % height.output, 0);
            const Index across = input % width.input - width.source(output % width.output, 0);
            positions[i] = (down / height.dilation * width.size + across / width.dilation) * channels + i % channels;
        }
    }
}

template <int Input>
void runDilationGrad(KernelContext& c) {
    const Tensor& gradient = c.input(2);
    const kernels::Window window = dilationWindow(c);
    Tensor maxima(gradient.dtype(), gradient.shape());
    Indices positions = kernels::locateMaxima(maxima, c.input(0), window, c.input(1));
    if (Input == 1) {
        traceToFilter(positions, window, gradient.dim(3));
    }
    c.setOutput(0, sumsAt(positions, gradient, c.outputShape(0)));
}

constexpr std::string_view dilationAttributes = "T: type, strides: list(int), rates: list(int), padding: string";

template <int Input>
OpDef dilationGradRow(std::string_view name, std::string_view outputs, std::string_view summary) {
    return {.name = name,
            .inputs = "input: T, filter: T, out_backprop: T",
            .outputs = outputs,
            .attributes = dilationAttributes,
            .summary = summary,
            .infer = inferDilationGrad<Input>,
            .cost = costOfDilation,
            .kernel = runDilationGrad<Input>,
            .widens = true};
}

}  // namespace

void registerPatchOps(OpRegistry& ops) {
    ops.add({.name = "ExtractImagePatches",
             .inputs = "images: T",
             .outputs = "patches: T",
             .attributes = "ksizes: list(int), strides: list(int), rates: list(int), T: type, padding: string",
             .summary = "Lays each window of an image out along the channels.",
             .infer = inferPatches<2>,
             .kernel = runPatches});
    ops.add({.name = "ExtractVolumePatches",
             .inputs = "input: T",
             .outputs = "patches: T",
             .attributes = "ksizes: list(int), strides: list(int), T: type, padding: string",
             .summary = "Lays each window of a volume out along the channels.",
             .infer = inferPatches<3>,
             .kernel = runPatches});
    ops.add({.name = "Dilation2D",
             .inputs = "input: T, filter: T",
             .outputs = "output: T",
             .attributes = dilationAttributes,
             .summary = "The largest sum of a pixel and the filter in each window.",
             .infer = [](InferContext& c) { c.setShape(0, dilatedShape(c)); },
             .cost = costOfDilation,
             .kernel = runDilation,
             .widens = true});
    ops.add(
        dilationGradRow<0>("Dilation2DBackpropInput", "in_backprop: T", "The gradient of Dilation2D for its input."));
    ops.add(dilationGradRow<1>("Dilation2DBackpropFilter", "filter_backprop: T",
                               "The gradient of Dilation2D for its filter."));
}

}  // namespace tensorscope
