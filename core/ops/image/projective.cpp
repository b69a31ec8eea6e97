#include "core/kernels/cast.h"
#include "core/kernels/warp.h"
#include "core/ops/arguments.h"
#include "core/ops/image/sampling.h"

namespace tensorscope {
namespace {

constexpr Index transformSize = 8;

kernels::FillMode fillModeOf(const Node& node) {
    return static_cast<kernels::FillMode>(choiceOf(node, "fill_mode", {"CONSTANT", "NEAREST", "REFLECT", "WRAP"}));
}

bool isBilinear(const Node& node) {
    return choiceOf(node, "interpolation", {"NEAREST", "BILINEAR"}) == 1;
}

void inferTransform(InferContext& c) {
    fillModeOf(c.node());
    isBilinear(c.node());
    const Shape images = expectRank(c, 0, 4);
    const Index transforms = expectShape(c, 1, {unknownSize, transformSize})[0];
    require(transforms == 1 || compatible({transforms}, {images[0]}), "it has {} transforms for {} images", transforms,
            images[0]);
    const Shape size = expectImageSize(c, 2);
    expectScalarsFrom(c, 3);
    c.setShape(0, {images[0], size[0], size[1], images[3]});
}

void runTransform(KernelContext& c) {
    const Tensor& images = c.input(0);
    const std::span transforms = c.input(1).values<float>();
    const double fillValue = c.inputCount() > 3 ? kernels::cast(c.input(3), c.outputType(0)).toDouble() : 0;
    Tensor& output = c.makeOutput(0);
    for (Index i = 0; i < images.dim(0); ++i) {
        const std::span matrix = transforms.subspan(i * transformSize % transforms.size()).first<transformSize>();
        Tensor target = itemOf(output, i);
        kernels::warpImage(target, itemOf(images, i), {matrix, isBilinear(c.node()), fillModeOf(c.node()), fillValue});
    }
}

OpDef transformRow(std::string_view name, std::string_view inputs) {
    return {.name = name,
            .inputs = inputs,
            .outputs = "transformed_images: dtype",
            .attributes = "dtype: type, interpolation: string, fill_mode: string = 'CONSTANT'",
            .summary = "Warps images by projective transforms, such as rotations and shifts.",
            .infer = inferTransform,
            .cost = costPerOutputElementTimes<9>,
            .kernel = runTransform,
            .widens = true};
}

}  // namespace

void registerProjectiveOps(OpRegistry& ops) {
    ops.add(transformRow("ImageProjectiveTransformV2", "images: dtype, transforms: float32, output_shape: int32"));
    ops.add(transformRow("ImageProjectiveTransformV3",
                         "images: dtype, transforms: float32, output_shape: int32, fill_value: float32"));
}

}  // namespace tensorscope
