#include "core/kernels/convolution.h"
#include "core/kernels/strided.h"

#include <numeric>

namespace tensorscope::kernels {
namespace {

/// Along one axis, the input positions that lie a stride apart all meet the same taps. Their gradients are a plain
/// convolution of the output's gradient with those taps, in reverse.
struct AxisPhase {
    WindowAxis convolution;
    Index lastTap;
    Index tapStep;
    Index firstInput;
    /// So many of the convolution's first results lie before the input.
    Index skipped;
};

std::vector<AxisPhase> phasesOf(const WindowAxis& axis) {
    const Index common = std::gcd(axis.stride, axis.dilation);
    const Index tapStep = axis.stride / common;
    std::vector<AxisPhase> phases;
    for (Index lastTap = std::max<Index>(axis.size - tapStep, 0); lastTap < axis.size; ++lastTap) {
        const Index start = axis.source(0, lastTap);
        const Index firstInput = (start % axis.stride + axis.stride) % axis.stride;
        if (firstInput < axis.input) {
            const Index lead = (start - firstInput) / axis.stride;
            const Index skipped = std::max<Index>(-lead, 0);
            const WindowAxis convolution{.input = axis.output,
                                         .output = skipped + divideRoundingUp(axis.input - firstInput, axis.stride),
                                         .size = lastTap / tapStep + 1,
                                         .dilation = axis.dilation / common,
                                         .padBefore = lead + skipped};
            phases.push_back({convolution, lastTap, tapStep, firstInput, skipped});
        }
    }
    return phases;
}

class Phase {
public:
    Phase(const Window& window, const std::array<AxisPhase, 3>& axes, Index inputs, const Tensor& filter,
          bool isReused) {
        const Index outputs = filter.dim(-1);
        const Index groupInputs = filter.dim(-2);
        const Index groups = inputs / groupInputs;
        const Index groupOutputs = outputs / groups;
        const auto& [z, y, x] = axes;
        const Window own{window.batch, z.convolution, y.convolution, x.convolution};
        shape_ = {window.batch, own.depth.output, own.height.output, own.width.output, inputs};
        from_.strides = shape_.strides();
        to_.strides =
            Shape{window.batch, window.depth.input, window.height.input, window.width.input, inputs}.strides();
        kept_.assign(shape_.begin(), shape_.end());

        const Indices tapStrides =
            Shape{window.depth.size, window.height.size, window.width.size, groupInputs * outputs}.strides();
        const std::array strides{window.depth.stride, window.height.stride, window.width.stride};
        Layout taps{0, {0, 0, 0, 1, groupOutputs, outputs}};
        for (int i = 0; i < 3; ++i) {
            taps.offset += axes[i].lastTap * tapStrides[i];
            taps.strides[i] = axes[i].convolution.size > 1 ? -axes[i].tapStep * tapStrides[i] : 0;
            kept_[i + 1] -= axes[i].skipped;
            from_.offset += axes[i].skipped * from_.strides[i + 1];
            to_.offset += axes[i].firstInput * to_.strides[i + 1];
            to_.strides[i + 1] *= kept_[i + 1] > 1 ? strides[i] : 0;
        }
        Tensor reversed(filter.dtype(),
                        {own.depth.size, own.height.size, own.width.size, groupOutputs, groups, groupInputs});
        copyStrided(reversed, {0, reversed.shape().strides()}, filter, taps, reversed.shape().sizes());
        convolution_ = prepareConvolution(own, outputs, reversed.reshaped(reversed.shape().slice(0, 4) + Shape{inputs}),
                                          {}, isReused);
    }

    Index count() const { return Shape(kept_).count(); }

    void run(const Tensor& gradient, Tensor& result) const {
        if (shape_.count() == result.count() && count() == result.count()) {
            convolution_->run(gradient, result, {});
            return;
        }
        Tensor own(result.dtype(), shape_);
        convolution_->run(gradient, own, {});
        copyStrided(result, to_, own, from_, kept_);
    }

private:
    std::unique_ptr<Convolution> convolution_;
    Shape shape_;
    Indices kept_;
    Layout from_;
    Layout to_;
};

}  // namespace

TransposedConvolution prepareTransposedConvolution(const Window& window, Index inputChannels, const Tensor& filter,
                                                   bool isReused) {
    const auto phases = std::make_shared<std::vector<Phase>>();
    Index reached = 0;
    if (window.outputPixels() > 0 && filter.count() > 0) {
        for (const AxisPhase& z : phasesOf(window.depth)) {
            for (const AxisPhase& y : phasesOf(window.height)) {
                for (const AxisPhase& x : phasesOf(window.width)) {
                    reached +=
                        phases->emplace_back(window, std::array{z, y, x}, inputChannels, filter, isReused).count();
                }
            }
        }
    }
    return [phases, reached](const Tensor& gradient, Tensor& result) {
        if (reached < result.count()) {
            fill(result, Tensor::zeros(result.dtype(), {}));
        }
        for (const Phase& phase : *phases) {
            phase.run(gradient, result);
        }
    };
}

}  // namespace tensorscope::kernels
