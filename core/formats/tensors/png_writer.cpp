#include "core/base/progress.h"
#include "core/formats/tensors/tensor_format.h"
#include "core/kernels/cast.h"
#include "core/kernels/summary.h"
#include "core/ops/image/codecs.h"
#include "core/tensor/ranges.h"

#include <cmath>

namespace tensorscope {
namespace {

constexpr Index mostChannels = 4;
constexpr Index longestSide = 1'000'000;  // libpng's limit

/// Height, width and channels, if the shape is that of one image.
std::optional<Shape> imageShapeOf(Shape shape) {
    while (shape.rank() > 2 && shape[0] == 1 && (shape.rank() > 3 || shape[-1] > mostChannels)) {
        shape.erase(0);
    }
    while (shape.rank() < 2) {
        shape.insert(0, 1);
    }
    if (shape.rank() == 2) {
        shape.append(1);
    }
    const bool fits = shape.rank() == 3 && shape[2] <= mostChannels && std::max(shape[0], shape[1]) <= longestSide;
    return fits && shape.count() > 0 ? std::optional(shape) : std::nullopt;
}

Fit fitInPng(const StoredTensor& tensor) {
    const DType dtype = tensor.source->dtype();
    if (dtype == DType::String || isComplex(dtype)) {
        return {};
    }
    const std::optional<Shape> image = imageShapeOf(tensor.source->shape());
    if (!image) {
        return {DType::Invalid, "is not one image of [height, width] or [height, width, 1 to 4 channels]"};
    }
    return {DType::UInt8, dtype == DType::UInt8 ? "" : "is scaled so that its smallest value is 0 and its largest 255"};
}

Tensor stretchedToBytes(const Tensor& tensor) {
    const kernels::Summary summary = kernels::summarize(tensor);
    const double low = summary.min / 2;  // halved, so that the range cannot overflow
    const double range = summary.max / 2 - low;
    const auto levelOf = [&](double value) {
        const double level = range > 0 ? (value / 2 - low) / range : value;
        return static_cast<std::uint8_t>(level > 0 ? std::min(level, 1.0) * 255 + 0.5 : 0);
    };
    Tensor pixels(DType::UInt8, tensor.shape());
    Progress uncounted;
    forEachRange(tensor.count(), TensorSource::Order::Concurrent, uncounted, [&](Index offset, Index count) {
        const Tensor values = kernels::cast(tensor.part(offset, {count}), DType::Float64);
        std::ranges::transform(values.values<double>(), pixels.mutableData<std::uint8_t>() + offset, levelOf);
    });
    return pixels;
}

void writePng(OutputFile& file, std::span<const OutgoingTensor> tensors, Progress& progress) {
    const Tensor values = tensors.front().source.read();
    const Tensor pixels = values.dtype() == DType::UInt8 ? values : stretchedToBytes(values);
    file.write(encodePng(pixels.reshaped(*imageShapeOf(pixels.shape()))));
    progress.advance(pixels.count());
}

}  // namespace

TensorWriter pngWriter() {
    return {{".png", "PNG image"}, fitInPng, writePng};
}

}  // namespace tensorscope
