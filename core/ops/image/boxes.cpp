// Ops that outline a box in an image, or cut one out without resizing it.
#include "core/kernels/random.h"
#include "core/kernels/reduce.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/formulas.h"
#include "core/ops/image/sampling.h"
#include "core/ops/random/streams.h"

#include <ranges>

namespace tensorscope {
namespace {

using kernels::Reduction;

/// Towards 0. Whatever is farther off an image than this, or NaN, is as good as this.
Index pixelAt(float position) {
    constexpr float farthest = 0x1p40F;
    return static_cast<Index>(position > -farthest ? std::min(position, farthest) : -farthest);
}

void inferOutlines(InferContext& c) {
    const Shape images = expectRank(c, 0, 4);
    require(images[3] != 0 && images[3] != 2 && images[3] <= 4, "an image has 1, 3 or 4 channels, not {}", images[3]);
    expectShape(c, 1, {images[0], unknownSize, 4});
    if (c.inputCount() > 2) {
        const Shape colours = expectRank(c, 2, 2);
        require(colours[1] == unknownSize || colours[1] >= images[3], "colours of shape {} have too few channels",
                colours);
    }
    c.setShape(0, images);
}

/// A row for each. Unless they are given, they are white on a grey image.
Tensor coloursFor(const KernelContext& c) {
    if (c.inputCount() > 2 && c.input(2).count() > 0) {
        return c.input(2);
    }
    if (c.input(0).dim(3) == 1) {
        return Tensor::of<float>({1, 1}, {1});
    }
    constexpr float half = 0.5;
    constexpr auto usual = std::to_array<std::array<float, 4>>({
        {1, 1, 0, 1},
        {0, 0, 1, 1},
        {1, 0, 0, 1},
        {0, 1, 0, 1},
        {half, 0, half, 1},
        {half, half, 0, 1},
        {half, 0, 0, 1},
        {0, 0, half, 1},
        {0, 1, 1, 1},
        {1, 0, 1, 1},
    });
    Tensor colours(DType::Float32, {std::ssize(usual), 4});
    std::ranges::copy(usual | std::views::join, colours.mutableData<float>());
    return colours;
}

void outline(Tensor image, const float* corners, const Tensor& colour) {
    const Index height = image.dim(0);
    const Index width = image.dim(1);
    const auto pixel = [&](int corner) {
        return pixelAt(corners[corner] * static_cast<float>(image.dim(corner % 2) - 1));
    };
    const auto paint = [&](Index top, Index left, Index bottom, Index right) {
        top = std::max<Index>(top, 0);
        left = std::max<Index>(left, 0);
        kernels::copyStrided(
            image, {(top * width + left) * image.dim(2), image.shape().strides()}, colour, {0, {0, 0, 1}},
            std::array{std::min(bottom + 1, height) - top, std::min(right + 1, width) - left, image.dim(2)});
    };
    const auto [top, left, bottom, right] = std::array{pixel(0), pixel(1), pixel(2), pixel(3)};
    if (top <= bottom && left <= right) {
        paint(top, left, top, right);
        paint(bottom, left, bottom, right);
        paint(top, left, bottom, left);
        paint(top, right, bottom, right);
    }
}

void runOutlines(KernelContext& c) {
    const Tensor images = c.input(0).clone();
    const Tensor& boxes = c.input(1);
    const Tensor colours = coloursFor(c);
    for (Index box = 0; box < boxes.count() / 4; ++box) {
        outline(itemOf(images, box / boxes.dim(1)), boxes.data<float>() + 4 * box,
                itemOf(colours, box % boxes.dim(1) % colours.dim(0)));
    }
    c.setOutput(0, images);
}

void inferGlimpse(InferContext& c) {
    const Shape images = expectImages(c, 0);
    expectShape(c, 1, {2});
    c.setShape(0, Shape{expectShape(c, 2, {images[0], 2})[0]} + c.valueAsShape(1).withRank(2) + Shape{images[3]});
}

/// The first pixel of a glimpse along one axis. The versions differ in when the offset is that of its middle.
Index glimpseStart(const Node& node, float offset, float side, float glimpseSide) {
    const bool isScaled = node.flag("normalized");
    const bool isCentred = node.flag("centered");
    const bool isFirstVersion = node.opName == "ExtractGlimpse";
    offset *= isScaled ? side : 1;
    if (isCentred) {
        offset = offset / (isFirstVersion || isScaled ? 2.0F : 1.0F) + side / 2;
    }
    return pixelAt(isFirstVersion || (isScaled && isCentred) ? offset - glimpseSide / 2 : offset);
}

/// What lies beyond an image's edges.
Tensor noiseLike(KernelContext& c, const Tensor& image, const Shape& shape) {
    using namespace formulas;
    const int kind = choiceOf(c.node(), "noise", {"zero", "uniform", "gaussian", ""});
    if (kind == 0) {
        return Tensor::zeros(DType::Float32, shape);
    }
    const kernels::Philox stream = takeStream(c, shape.count());
    if (kind == 1 || (kind == 3 && c.node().flag("uniform_noise"))) {
        const Tensor least = kernels::reduceAll(Reduction::Min, image);
        return kernels::randomUniform(stream, DType::Float32, shape) *
                   (kernels::reduceAll(Reduction::Max, image) - least) +
               least;
    }
    const auto ofChannels = [](Reduction reduction, const Tensor& values) {
        return kernels::reduce(reduction, values, Indices{0, 1});
    };
    const Tensor mean = ofChannels(Reduction::Mean, image);
    const Tensor deviation =
        kernels::apply(kernels::element::sqrt, ofChannels(Reduction::Mean, (image - mean) * (image - mean)));
    const Tensor noise = kernels::randomNormal(stream, DType::Float32, shape) * deviation + mean;
    return kernels::apply(kernels::element::minimum,
                          kernels::apply(kernels::element::maximum, noise, ofChannels(Reduction::Min, image)),
                          ofChannels(Reduction::Max, image));
}

void runGlimpse(KernelContext& c) {
    Tensor& glimpses = c.makeOutput(0);
    const Shape shape = glimpses.shape().from(1);
    for (Index i = 0; i < glimpses.dim(0) && glimpses.count() > 0; ++i) {
        const Tensor image = itemOf(c.input(0), i);
        Indices from(3, 0);
        Indices to = {i, 0, 0, 0};
        Shape seen = shape;
        for (const int axis : {0, 1}) {
            const Index start = glimpseStart(c.node(), c.input(2).data<float>()[2 * i + axis],
                                             static_cast<float>(image.dim(axis)), static_cast<float>(shape[axis]));
            from[axis] = std::clamp<Index>(start, 0, image.dim(axis));
            to[axis + 1] = std::clamp<Index>(-start, 0, shape[axis]);
            seen.set(axis, std::clamp<Index>(start + shape[axis], 0, image.dim(axis)) - from[axis]);
        }
        if (seen != shape) {
            copyElements(glimpses, i * shape.count(), noiseLike(c, image, shape), 0, shape.count());
        }
        kernels::paste(glimpses, to, kernels::slice(image, from, seen).reshaped(Shape{1} + seen));
    }
}

OpDef outlineRow(std::string_view name, std::string_view inputs) {
    return {.name = name,
            .inputs = inputs,
            .outputs = "output: T",
            .attributes = "T: type = float32",
            .summary = "Images with the outlines of boxes drawn on them.",
            .infer = inferOutlines,
            .kernel = runOutlines,
            .widens = true};
}

}  // namespace

void registerBoxOps(OpRegistry& ops) {
    ops.add(outlineRow("DrawBoundingBoxes", "images: T, boxes: float32"));
    ops.add(outlineRow("DrawBoundingBoxesV2", "images: T, boxes: float32, colors: float32"));
    ops.addEach(
        {"ExtractGlimpse", "ExtractGlimpseV2"},
        {.inputs = "input: float32, size: int32, offsets: float32",
         .outputs = "glimpse: float32",
         .attributes =
             "centered: bool = true, normalized: bool = true, uniform_noise: bool = true, noise: string = 'uniform'",
         .summary = "A window of each image, with noise or zeros beyond its edges.",
         .infer = inferGlimpse,
         .kernel = runGlimpse,
         .effect = Effect::Stateful});
}

}  // namespace tensorscope
