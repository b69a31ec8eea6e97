#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/image/sampling.h"

namespace tensorscope {
namespace {

using kernels::Between;

bool takesNearest(const Node& node) {
    return choiceOf(node, "method", {"bilinear", "nearest"}) == 1;
}

/// The number of boxes, given as that input and the next.
Index expectBoxes(const InferContext& c, int input) {
    takesNearest(c.node());
    return expectShape(c, input + 1, {expectShape(c, input, {unknownSize, 4})[0]})[0];
}

void inferCrop(InferContext& c) {
    const Shape size = expectImageSize(c, 3);
    c.setShape(0, {expectBoxes(c, 1), size[0], size[1], expectImages(c, 0)[3]});
}

void inferCropGradImage(InferContext& c) {
    expectShape(c, 3, {4});
    const Shape gradient = expectShape(c, 0, {expectBoxes(c, 1), unknownSize, unknownSize, unknownSize});
    c.setShape(0, merge(c.valueAsShape(3), {unknownSize, unknownSize, unknownSize, gradient[3]}));
}

void inferCropGradBoxes(InferContext& c) {
    c.setShape(0, {expectShape(c, 0, {expectBoxes(c, 2), unknownSize, unknownSize, expectImages(c, 1)[3]})[0], 4});
}

/// `count` evenly spaced positions from `begin` to `end`, which are 0 at the first pixel and 1 at the last.
std::vector<Between> positionsAlong(float begin, float end, Index count, Index size, bool isNearest) {
    require(std::isfinite(begin) && std::isfinite(end), "a box reaches from {} to {}", begin, end);
    requireMemory(checkedMultiply(count, sizeof(Between)));
    const auto last = static_cast<float>(size - 1);
    const float step = count > 1 ? (end - begin) * last / static_cast<float>(count - 1) : 0;
    const float first = count > 1 ? begin : 0.5F * (begin + end);
    const auto pixel = [&](float whole) { return std::min(static_cast<Index>(whole), size - 1); };
    std::vector<Between> positions(count);
    for (Index i = 0; i < count; ++i) {
        const float position = std::fma(first, last, static_cast<float>(i) * step);
        if (position >= 0 && position <= last) {
            const float place = isNearest ? std::round(position) : position;
            positions[i] = {pixel(std::floor(place)), pixel(std::ceil(place)), place - std::floor(place)};
        }
    }
    return positions;
}

/// Where one box samples its image.
struct Crop {
    /// The boxes are input `boxesInput`, and their images' numbers the next.
    Crop(const KernelContext& c, int boxesInput, Index box, const Shape& images, const Shape& crops)
        : image(c.input(boxesInput + 1).data<std::int32_t>()[box]) {
        require(image >= 0 && image < images[0], "box {} is in image {}, of a batch of {}", box, image, images[0]);
        const float* corners = c.input(boxesInput).data<float>() + 4 * box;
        const bool isNearest = takesNearest(c.node());
        rows = positionsAlong(corners[0], corners[2], crops[1], images[1], isNearest);
        columns = positionsAlong(corners[1], corners[3], crops[2], images[2], isNearest);
    }

    /// Calls `visit(y, x, row, column)` for each pixel of the crop that lies on the image.
    void forEachPixel(Callback<void(Index, Index, const Between&, const Between&)> visit) const {
        for (Index y = 0; y < std::ssize(rows); ++y) {
            checkCancelled();
            for (Index x = 0; x < std::ssize(columns); ++x) {
                if (!rows[y].isOutside() && !columns[x].isOutside()) {
                    visit(y, x, rows[y], columns[x]);
                }
            }
        }
    }

    Index image;
    std::vector<Between> rows;
    std::vector<Between> columns;
};

Index offsetOf(const Tensor& images, Index image, Index y, Index x) {
    return ((image * images.dim(1) + y) * images.dim(2) + x) * images.dim(3);
}

void runCrop(KernelContext& c) {
    Tensor& crops = c.makeOutput(0);
    const bool isNearest = takesNearest(c.node());
    const Tensor images = isNearest ? kernels::cast(c.input(0), DType::Float32) : kernels::interpolable(c.input(0));
    const float outside = c.node().real("extrapolation_value");
    parallelFor(crops.dim(0), 8 * crops.shape().count(1, 4), [&](Index begin, Index end) {
        for (Index box = begin; box < end; ++box) {
            const Crop crop(c, 1, box, images.shape(), crops.shape());
            Tensor target = itemOf(crops, box);
            if (!isNearest) {
                kernels::interpolate(target, itemOf(images, crop.image), crop.rows, crop.columns, outside);
                continue;
            }
            kernels::fill(target, Tensor::scalar(outside));
            crop.forEachPixel([&](Index y, Index x, const Between& row, const Between& column) {
                copyElements(crops, offsetOf(crops, box, y, x), images,
                             offsetOf(images, crop.image, row.low, column.low), images.dim(3));
            });
        }
    });
}

void runCropGradImage(KernelContext& c) {
    const Tensor& gradient = c.input(0);
    Tensor sums = Tensor::zeros(DType::Float32, c.outputShape(0));
    for (Index box = 0; box < gradient.dim(0); ++box) {
        const Crop crop(c, 1, box, sums.shape(), gradient.shape());
        crop.forEachPixel([&](Index y, Index x, const Between& row, const Between& column) {
            const float* values = gradient.data<float>() + offsetOf(gradient, box, y, x);
            const auto addTo = [&](Index imageY, Index imageX, float weight) {
                float* pixel = sums.mutableData<float>() + offsetOf(sums, crop.image, imageY, imageX);
                for (Index i = 0; i < sums.dim(3); ++i) {
                    pixel[i] += weight * values[i];
                }
            };
            addTo(row.low, column.low, (1 - row.fraction) * (1 - column.fraction));
            addTo(row.low, column.high, (1 - row.fraction) * column.fraction);
            addTo(row.high, column.low, row.fraction * (1 - column.fraction));
            addTo(row.high, column.high, row.fraction * column.fraction);
        });
    }
    c.setOutput(0, kernels::cast(sums, c.outputType(0)));
}

void runCropGradBoxes(KernelContext& c) {
    const Tensor& gradient = c.input(0);
    const Tensor images = kernels::cast(c.input(1), DType::Float32);
    Tensor sums = Tensor::zeros(DType::Float32, c.outputShape(0));
    for (Index box = 0; gradient.count() > 0 && box < gradient.dim(0); ++box) {
        float* corners = sums.mutableData<float>() + 4 * box;
        // A sample moves with each end of the box in proportion to its nearness to that end.
        const auto share = [&](int axis, Index sample, float slope) {
            const auto count = static_cast<float>(gradient.dim(axis));
            const float along = count > 1 ? static_cast<float>(sample) / (count - 1) : 0.5F;
            const float total = slope * static_cast<float>(images.dim(axis) - 1);
            corners[axis - 1] += total * (1 - along);
            corners[axis + 1] += total * along;
        };
        const Crop crop(c, 2, box, images.shape(), gradient.shape());
        crop.forEachPixel([&](Index y, Index x, const Between& row, const Between& column) {
            for (Index i = 0; i < images.dim(3); ++i) {
                const auto at = [&](Index imageY, Index imageX) {
                    return images.data<float>()[offsetOf(images, crop.image, imageY, imageX) + i];
                };
                const float incoming = gradient.data<float>()[offsetOf(gradient, box, y, x) + i];
                const auto down = [&](Index imageX) { return at(row.high, imageX) - at(row.low, imageX); };
                const auto across = [&](Index imageY) { return at(imageY, column.high) - at(imageY, column.low); };
                share(1, y, incoming * std::lerp(down(column.low), down(column.high), column.fraction));
                share(2, x, incoming * std::lerp(across(row.low), across(row.high), row.fraction));
            }
        });
    }
    c.setOutput(0, std::move(sums));
}

}  // namespace

void registerCropOps(OpRegistry& ops) {
    ops.add({.name = "CropAndResize",
             .inputs = "image: T, boxes: float32, box_ind: int32, crop_size: int32",
             .outputs = "crops: float32",
             .attributes = "T: type, method: string = 'bilinear', extrapolation_value: float = 0",
             .summary = "Cuts boxes out of images and brings them to one size.",
             .infer = inferCrop,
             .cost = costPerOutputElementTimes<6>,
             .kernel = runCrop});
    ops.add({.name = "CropAndResizeGradImage",
             .inputs = "grads: float32, boxes: float32, box_ind: int32, image_size: int32",
             .outputs = "output: T",
             .attributes = "T: type, method: string = 'bilinear'",
             .summary = "The gradient of CropAndResize for its images.",
             .infer = inferCropGradImage,
             .cost = costPerInputElement,
             .kernel = runCropGradImage});
    ops.add({.name = "CropAndResizeGradBoxes",
             .inputs = "grads: float32, image: T, boxes: float32, box_ind: int32",
             .outputs = "output: float32",
             .attributes = "T: type, method: string = 'bilinear'",
             .summary = "The gradient of CropAndResize for its boxes.",
             .infer = inferCropGradBoxes,
             .cost = costPerInputElement,
             .kernel = runCropGradBoxes});
}

}  // namespace tensorscope
