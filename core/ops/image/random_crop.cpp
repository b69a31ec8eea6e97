// The random crop with which image classifiers are trained. From one seed it is TensorFlow's, so it rounds alike.
#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/ops/arguments.h"
#include "core/ops/random/streams.h"

namespace tensorscope {
namespace {

struct Rectangle {
    Index top, left, bottom, right;

    float area() const { return static_cast<float>((bottom - top) * (right - left)); }
    float areaWithin(const Rectangle& other) const {
        const Rectangle shared{std::max(top, other.top), std::max(left, other.left), std::min(bottom, other.bottom),
                               std::min(right, other.right)};
        return shared.top < shared.bottom && shared.left < shared.right ? shared.area() : 0;
    }
};

void inferCrop(InferContext& c) {
    checkStreamInputs(c);
    expectShape(c, 0, {3});
    expectShape(c, 1, {unknownSize, unknownSize, 4});
    for (const auto& [name, limit] : {std::pair{"aspect_ratio_range", 1e9F}, {"area_range", 1.0F}}) {
        const std::span<const float> range = c.node().reals(name);
        require(
            range.size() == 2 && std::ranges::all_of(range, [&](float end) { return end >= 1e-9F && end <= limit; }),
            "its {} must be two positive numbers, up to {}", name, limit);
    }
    require(c.node().integer("max_attempts") > 0, "its max_attempts must be positive");
    c.setShape(0, {3});
    c.setShape(1, {3});
    c.setShape(2, {1, 1, 4});
}

Index scaled(float fraction, Index size) {
    return static_cast<Index>(fraction * static_cast<float>(size));
}

std::vector<Rectangle> objectsIn(const KernelContext& c, const Rectangle& image) {
    std::vector<Rectangle> objects;
    for (std::span ends = c.input(1).values<float>(); !ends.empty(); ends = ends.subspan(4)) {
        require(std::ranges::all_of(ends.first(4), [](float end) { return end >= 0 && end <= 1; }),
                "a box must lie between 0 and 1");
        objects.push_back({scaled(ends[0], image.bottom), scaled(ends[1], image.right), scaled(ends[2], image.bottom),
                           scaled(ends[3], image.right)});
    }
    require(!objects.empty() || c.node().flag("use_image_if_no_bounding_boxes"),
            "it has no boxes, and may not use the whole image");
    return objects.empty() ? std::vector{image} : objects;
}

/// Nothing if the aspect ratio that it draws leaves no crop of an allowed area.
std::optional<Rectangle> drawCrop(const Node& node, const Rectangle& image, kernels::WordStream& words) {
    const std::span<const float> aspects = node.reals("aspect_ratio_range");
    const float aspect =
        std::fma(static_cast<float>(words.word() & 0x7fffff) * 0x1p-23F, aspects[1] - aspects[0], aspects[0]);
    const auto areaAt = [&](int end) {
        return node.reals("area_range")[end] * static_cast<float>(image.right) * static_cast<float>(image.bottom);
    };
    const float least = areaAt(0);
    const float most = areaAt(1);
    if (image.area() == 0 || least > most) {
        return std::nullopt;
    }
    const auto widthAt = [&](Index height) -> Index { return std::lrint(static_cast<float>(height) * aspect); };
    const auto areaOf = [&](Index height) { return static_cast<float>(height) * static_cast<float>(widthAt(height)); };
    const auto drawBelow = [&](Index limit) -> Index { return limit > 0 ? words.word() % limit : 0; };

    Index tallest = std::lrint(std::sqrt(most / aspect));
    if (widthAt(tallest) > image.right) {
        tallest = static_cast<Index>((static_cast<double>(image.right) + 0.5 - 1e-7) / aspect);
        tallest -= widthAt(tallest) > image.right ? 1 : 0;
    }
    tallest = std::min(tallest, image.bottom);
    Index height = std::min<Index>(std::lrint(std::sqrt(least / aspect)), tallest);
    height += height < tallest ? drawBelow(tallest - height + 1) : 0;
    height += areaOf(height) < least ? 1 : 0;
    height -= areaOf(height) > most ? 1 : 0;
    const Index width = widthAt(height);
    if (areaOf(height) < least || areaOf(height) > most || width > image.right || height > image.bottom || width <= 0) {
        return std::nullopt;
    }
    const Index top = drawBelow(image.bottom - height);
    const Index left = drawBelow(image.right - width);
    return Rectangle{top, left, top + height, left + width};
}

Rectangle chooseCrop(KernelContext& c, const Rectangle& image) {
    const float share = c.inputCount() > 2 ? c.input(2).only<float>() : c.node().real("min_object_covered");
    require(share >= 0, "min_object_covered cannot be {}", share);
    const std::vector<Rectangle> objects = objectsIn(c, image);
    const Index attempts = c.node().integer("max_attempts");
    kernels::WordStream words(takeStream(c, attempts));
    for (Index attempt = 0; attempt < attempts; ++attempt) {
        checkCancelled();
        const std::optional<Rectangle> crop = drawCrop(c.node(), image, words);
        if (crop && std::ranges::any_of(objects, [&](const Rectangle& object) {
                return object.area() >= 1 && crop->areaWithin(object) / object.area() >= share;
            })) {
            return *crop;
        }
    }
    return image;
}

void runCrop(KernelContext& c) {
    const Indices size = c.input(0).toIndices();
    require(std::ranges::all_of(std::span(size).first(2),
                                [](Index side) { return side >= 0 && std::in_range<std::int32_t>(side); }),
            "an image cannot have {} x {} pixels", size[0], size[1]);
    const auto [top, left, bottom, right] = chooseCrop(c, {0, 0, size[0], size[1]});
    const auto fraction = [&](Index position, int axis) {
        return static_cast<float>(position) / static_cast<float>(size[axis]);
    };
    const auto indices = [&](const Indices& values) { return kernels::cast(Tensor::vector(values), c.outputType(0)); };
    c.setOutputs(
        {indices({top, left, 0}), indices({bottom - top, right - left, -1}),
         Tensor::of<float>({1, 1, 4}, {fraction(top, 0), fraction(left, 1), fraction(bottom, 0), fraction(right, 1)})});
}

OpDef cropRow(std::string_view name, std::string_view inputs, std::string_view attributes, Effect effect) {
    return {.name = name,
            .inputs = inputs,
            .outputs = "begin: T, size: T, bboxes: float32",
            .attributes = attributes,
            .summary = "A random part of an image that covers enough of one of the boxes.",
            .infer = inferCrop,
            .kernel = runCrop,
            .effect = effect};
}

}  // namespace

void registerRandomCropOps(OpRegistry& ops) {
    ops.add(cropRow("SampleDistortedBoundingBox", "image_size: T, bounding_boxes: float32",
                    "T: type, seed: int = 0, seed2: int = 0, min_object_covered: float = 0.1, "
                    "aspect_ratio_range: list(float) = [0.75, 1.33], area_range: list(float) = [0.05, 1], "
                    "max_attempts: int = 100, use_image_if_no_bounding_boxes: bool = false",
                    Effect::Stateful));
    ops.add(cropRow("SampleDistortedBoundingBoxV2",
                    "image_size: T, bounding_boxes: float32, min_object_covered: float32",
                    "T: type, seed: int = 0, seed2: int = 0, aspect_ratio_range: list(float) = [0.75, 1.33], "
                    "area_range: list(float) = [0.05, 1], max_attempts: int = 100, "
                    "use_image_if_no_bounding_boxes: bool = false",
                    Effect::Stateful));
    ops.add(cropRow("StatelessSampleDistortedBoundingBox",
                    "image_size: T, bounding_boxes: float32, min_object_covered: float32, seed: Tseed",
                    "T: type, Tseed: type, aspect_ratio_range: list(float) = [0.75, 1.33], "
                    "area_range: list(float) = [0.05, 1], max_attempts: int = 100, "
                    "use_image_if_no_bounding_boxes: bool = false",
                    Effect::None));
}

}  // namespace tensorscope
