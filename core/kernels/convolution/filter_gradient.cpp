#include "core/base/parallel.h"
#include "core/kernels/convolution.h"
#include "core/kernels/packed_product.h"
#include "core/kernels/strided.h"

namespace tensorscope::kernels {
namespace {

/// The output positions at which one tap of the window lies inside the input, and the input positions there.
/// Offsets and strides are in pixels.
struct TapPositions {
    Indices sizes;
    Layout input;
    Layout output;
};

TapPositions positionsOf(const Window& window, Index tap) {
    TapPositions positions{Indices(4, window.batch), {0, Indices(4)}, {0, Indices(4)}};
    Index inputStride = 1;
    Index outputStride = 1;
    int axis = 3;
    for (const WindowAxis& along : {window.width, window.height, window.depth}) {
        const Index start = along.source(0, tap % along.size);
        const Index first = divideRoundingUp(std::max<Index>(-start, 0), along.stride);
        const Index end = divideRoundingUp(std::max<Index>(along.input - start, 0), along.stride);
        positions.sizes[axis] = std::max<Index>(std::min(end, along.output) - first, 0);
        positions.input.offset += (start + first * along.stride) * inputStride;
        positions.input.strides[axis] = along.stride * inputStride;
        positions.output.offset += first * outputStride;
        positions.output.strides[axis--] = outputStride;
        inputStride *= along.input;
        outputStride *= along.output;
        tap /= along.size;
    }
    positions.input.strides[0] = inputStride;
    positions.output.strides[0] = outputStride;
    return positions;
}

void clear(Tensor& tensor) {
    fill(tensor, Tensor::zeros(tensor.dtype(), {}));
}

}  // namespace

// For each image and tap, the inputs that the tap saw, with a row for each channel, times the gradient.
void convolutionFilterGradient(const Window& window, const Tensor& input, const Tensor& gradient, Tensor& result) {
    clear(result);
    if (gradient.count() == 0) {
        return;
    }
    const Index inputs = input.dim(-1);
    const Index outputs = result.dim(-1);
    const Index groupInputs = result.dim(-2);
    const Index groupOutputs = outputs / (inputs / groupInputs);
    constexpr Index pixelsAtOnce = 4096;
    const Index imagesAtOnce = divideRoundingUp(pixelsAtOnce, window.outputPixels());
    for (Index image = 0; image < window.batch; image += imagesAtOnce) {
        Window part = window;
        part.batch = std::min(imagesAtOnce, window.batch - image);
        const Index pixels = part.batch * window.outputPixels();
        std::vector<PackedMatrix> groups;
        for (Index first = 0; first < outputs; first += groupOutputs) {
            groups.emplace_back(
                gradient, MatrixView{image * window.outputPixels() * outputs + first, pixels, groupOutputs, outputs});
        }
        parallelFor(window.taps(), pixels * groupInputs * outputs, [&](Index begin, Index end) {
            Tensor seen(input.dtype(), {inputs, pixels});
            ProductRows rows = ProductRows::dense(groupInputs, pixels, outputs);
            for (Index tap = begin; tap < end; ++tap) {
                TapPositions at = positionsOf(part, tap);
                at.input.offset = (at.input.offset + image * window.inputPixels()) * inputs;
                std::ranges::for_each(at.input.strides, [&](Index& stride) { stride *= inputs; });
                at.sizes.insert(at.sizes.begin(), inputs);
                at.input.strides.insert(at.input.strides.begin(), 1);
                at.output.strides.insert(at.output.strides.begin(), pixels);
                clear(seen);
                copyStrided(seen, at.output, input, at.input, at.sizes);
                for (Index group = 0; group < std::ssize(groups); ++group) {
                    rows.inputOffset = group * groupInputs * pixels;
                    rows.outputOffset = tap * groupInputs * outputs + group * groupOutputs;
                    groups[group].multiply(seen, rows, result, {.addend = &result});
                }
            }
        });
    }
}

}  // namespace tensorscope::kernels
