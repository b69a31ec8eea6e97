#include "core/ops/nn/pixel_lists.h"

#include "core/base/memory.h"
#include "core/kernels/rows.h"
#include "core/ops/building.h"

namespace tensorscope {

Indices patchPixels(const kernels::Window& window) {
    const auto& [batch, depth, height, width] = window;
    const Index count = Shape{window.outputPixels(), depth.size, height.size, width.size}.count();
    requireMemory(checkedMultiply(count, sizeof(Index)));
    Indices pixels;
    pixels.reserve(count);
    for (Index position = 0; position < window.outputPixels(); ++position) {
        for (Index tap = 0; tap < window.taps(); ++tap) {
            const Index z = depth.source(position / width.output / height.output, tap / width.size / height.size);
            const Index y = height.source(position / width.output % height.output, tap / width.size % height.size);
            const Index x = width.source(position % width.output, tap % width.size);
            const bool isInside = depth.contains(z) && height.contains(y) && width.contains(x);
            pixels.push_back(isInside ? (z * height.input + y) * width.input + x : kernels::noRow);
        }
    }
    return pixels;
}

Tensor takePixels(const Tensor& images, const Indices& pixels, const Shape& shape) {
    const kernels::RowLayout layout{images.dim(0), images.shape().count(1, images.rank() - 1), images.dim(-1)};
    return kernels::takeRows(images, layout, pixels, shape);
}

Tensor sumIntoPixels(const Tensor& values, const Indices& pixels, const Shape& images) {
    Tensor sums = Tensor::zeros(values.dtype(), images);
    for (Index i = 0; i < images[0] && sums.count() > 0; ++i) {
        Tensor image = itemOf(sums, i);
        kernels::combineRows(image, pixels, images[-1], itemOf(values, i), kernels::Combine::Add);
    }
    return sums;
}

}  // namespace tensorscope
