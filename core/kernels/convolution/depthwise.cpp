#include "core/base/parallel.h"
#include "core/kernels/convolution/line.h"
#include "core/kernels/convolution/methods.h"
#include "core/kernels/element_ops.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {
namespace {

/// Whether each group has as many outputs as inputs, and can be mixed within a vector.
bool mixesInVectors(Index inputChannels, const Tensor& filter) {
    return filter.dtype() == DType::Float32 && filter.dim(-1) == inputChannels &&
           fitsInVectors(filter.dim(-2), inputChannels);
}

class DepthwiseConvolution final : public Convolution {
public:
    DepthwiseConvolution(const Window& window, Index inputChannels, const Tensor& filter, const ChannelAffine& affine)
        : window_(window),
          mixes_(mixesInVectors(inputChannels, filter)),
          channels_(filter.dim(-1)),
          copies_(mixes_ ? 1 : filter.dim(-2)),
          weights_(affine.scale ? apply(element::multiply, filter, affine.scale) : filter.clone()),
          bias_(affine.bias ? affine.bias : Tensor::zeros(filter.dtype(), {filter.dim(-1)})) {
        weights_ = mixes_ ? arrangedForGroups(weights_) : weights_;
        for (Index x = 0; x < window.width.output; ++x) {
            tapsInside_.push_back(window.width.tapsInside(x));
        }
    }

    void run(const Tensor& input, Tensor& output, const Epilogue& epilogue) const override {
        if (mixes_) {
            convolve<float>(input, output, epilogue, convolveGroups);
            return;
        }
        dispatch(floatTypes, input.dtype(),
                 [&]<class T>() { convolve<T>(spread<T>(input), output, epilogue, convolveChannels<T>); });
    }

private:
    /// For each input channel of a group, a copy of the input in which every output channel finds its own value.
    template <class T>
    Tensor spread(const Tensor& input) const {
        const Index inputs = input.dim(-1);
        const Index outputs = channels_;
        if (copies_ == 1 && inputs == outputs) {
            return input;
        }
        std::vector<int> groupStarts(outputs);
        for (Index channel = 0; channel < outputs; ++channel) {
            groupStarts[channel] = static_cast<int>(channel / (outputs * copies_ / inputs) * copies_);
        }
        const Index pixels = input.count() / inputs;
        Tensor copies(input.dtype(), {copies_, pixels, outputs});
        const T* const values = input.data<T>();
        T* const targets = copies.mutableData<T>();
        parallelFor(pixels, copies_ * outputs, [&](Index begin, Index end) {
            for (Index copy = 0; copy < copies_; ++copy) {
                for (Index pixel = begin; pixel < end; ++pixel) {
                    const T* source = values + pixel * inputs + copy;
                    std::ranges::transform(groupStarts, targets + (copy * pixels + pixel) * outputs,
                                           [source](int start) { return source[start]; });
                }
            }
        });
        return copies;
    }

    template <class T>
    void findSources(std::vector<typename Line<T>::Source>& sources, const Tensor& input, Index line) const {
        const auto& [batch, depth, height, width] = window_;
        const Index y = line % height.output;
        const Index z = line / height.output % depth.output;
        const Index image = line / height.output / depth.output;
        const IndexRange planes = depth.tapsInside(z);
        const IndexRange rows = height.tapsInside(y);
        const T* const values = input.data<T>();
        const T* const weights = weights_.data<T>();
        sources.clear();
        for (Index plane = planes.begin; plane < planes.end; ++plane) {
            for (Index row = rows.begin; row < rows.end; ++row) {
                const Index inputLine =
                    (image * depth.input + depth.source(z, plane)) * height.input + height.source(y, row);
                const Index firstTap = (plane * height.size + row) * width.size;
                for (Index copy = 0; copy < copies_; ++copy) {
                    sources.push_back({values + copy * (input.count() / copies_) + inputLine * width.input * channels_,
                                       weights + (firstTap * weights_.dim(-2) + copy) * weights_.dim(-1)});
                }
            }
        }
    }

    template <class T>
    void convolve(const Tensor& input, Tensor& output, const Epilogue& epilogue, void (*kernel)(const Line<T>&)) const {
        const Index groupInputs = weights_.dim(-2);
        const Index weightsPerTap = groupInputs * weights_.dim(-1);
        const Index lineSize = window_.width.output * channels_;
        const T* const bias = bias_.data<T>();
        const Ending ending = Ending::of(epilogue, output);
        T* const results = output.mutableData<T>();
        const Index lines = window_.batch * window_.depth.output * window_.height.output;
        parallelFor(lines, lineSize * window_.taps() * groupInputs / 2, [&](Index begin, Index end) {
            std::vector<typename Line<T>::Source> sources;
            for (Index line = begin; line < end; ++line) {
                findSources<T>(sources, input, line);
                kernel({sources, tapsInside_, window_.width, channels_, weightsPerTap, weightsPerTap * window_.taps(),
                        bias, results + line * lineSize, ending});
            }
        });
    }

    Window window_;
    bool mixes_;
    Index channels_;
    Index copies_;
    Tensor weights_;
    Tensor bias_;
    std::vector<IndexRange> tapsInside_;
};

}  // namespace

bool suitsDepthwise(Index inputChannels, const Tensor& filter) {
    const Index groups = inputChannels / filter.dim(-2);
    const bool isNarrow = filter.dim(-2) == 1 || (filter.dim(-2) <= 4 && filter.dim(-1) <= 4 * groups);
    return groups > 1 && isFloating(filter.dtype()) && (isNarrow || mixesInVectors(inputChannels, filter));
}

std::unique_ptr<Convolution> depthwiseConvolution(const Window& window, Index inputChannels, const Tensor& filter,
                                                  const ChannelAffine& affine) {
    return std::make_unique<DepthwiseConvolution>(window, inputChannels, filter, affine);
}

}  // namespace tensorscope::kernels
