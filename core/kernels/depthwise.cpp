#include "core/base/parallel.h"
#include "core/kernels/convolution.h"
#include "core/kernels/element_ops.h"
#include "core/tensor/dispatch.h"

#include <Eigen/Core>

namespace tensorscope::kernels {
namespace {

namespace simd = Eigen::internal;

/// One line of output positions. The pointers are at channel 0.
template <class T>
struct Line {
    /// A line of the input that the window covers, with its line of the filter.
    struct Source {
        const T* input;
        const T* weights;
    };

    std::span<const Source> sources;
    std::span<const IndexRange> tapsInside;
    WindowAxis width;
    Index channels;
    Index weightsPerTap;
    const T* bias;
    const T* addend;
    T* output;
    T low;
    T high;
};

/// `Pixels` neighbouring positions that have the same taps, for `Vectors` packets of channels.
template <class T, class Packet, int Pixels, int Vectors>
[[gnu::always_inline]] inline void convolveBlock(const Line<T>& line, Index x, Index channel) {
    constexpr Index lanes = simd::unpacket_traits<Packet>::size;
    Packet sums[Pixels][Vectors];
#pragma GCC unroll 12
    for (int i = 0; i < Pixels * Vectors; ++i) {
        sums[i / Vectors][i % Vectors] = simd::ploadu<Packet>(line.bias + channel + i % Vectors * lanes);
    }
    const IndexRange taps = line.tapsInside[x];
    const Index channels = line.channels;
    const Index pixelStep = line.width.stride * channels;
    const Index tapStep = line.width.dilation * channels;
    const Index start = line.width.source(x, taps.begin) * channels + channel;
    for (const auto& source : line.sources) {
        const T* input = source.input + start;
        const T* weights = source.weights + taps.begin * line.weightsPerTap + channel;
        for (Index tap = taps.begin; tap < taps.end; ++tap, input += tapStep, weights += line.weightsPerTap) {
#pragma GCC unroll 4
            for (int v = 0; v < Vectors; ++v) {
                const Packet weight = simd::ploadu<Packet>(weights + v * lanes);
#pragma GCC unroll 3
                for (int pixel = 0; pixel < Pixels; ++pixel) {
                    const Packet value = simd::ploadu<Packet>(input + pixel * pixelStep + v * lanes);
                    sums[pixel][v] = simd::pmadd(value, weight, sums[pixel][v]);
                }
            }
        }
    }
    const Packet low = simd::pset1<Packet>(line.low);
    const Packet high = simd::pset1<Packet>(line.high);
    const T* const addend = line.addend;
    T* const output = line.output;
#pragma GCC unroll 12
    for (int i = 0; i < Pixels * Vectors; ++i) {
        const Index at = (x + i / Vectors) * channels + channel + i % Vectors * lanes;
        Packet sum = sums[i / Vectors][i % Vectors];
        sum = addend != nullptr ? simd::padd(sum, simd::ploadu<Packet>(addend + at)) : sum;
        simd::pstoreu(output + at, simd::pmin(simd::pmax(sum, low), high));
    }
}

template <class T, class Packet, int Vectors>
[[gnu::flatten]] void convolveChannels(const Line<T>& line, Index channel) {
    constexpr int pixels = 3;
    const Index count = line.width.output;
    for (Index x = 0; x < count;) {
        if (x + pixels <= count && line.tapsInside[x].begin == 0 &&
            line.tapsInside[x + pixels - 1].end == line.width.size) {
            convolveBlock<T, Packet, pixels, Vectors>(line, x, channel);
            x += pixels;
        } else {
            convolveBlock<T, Packet, 1, Vectors>(line, x++, channel);
        }
    }
}

template <class T>
void convolveLine(const Line<T>& line) {
    using Packet = typename simd::packet_traits<T>::type;
    constexpr Index lanes = simd::packet_traits<T>::size;
    Index channel = 0;
    for (; channel + 4 * lanes <= line.channels; channel += 4 * lanes) {
        convolveChannels<T, Packet, 4>(line, channel);
    }
    if (line.channels < lanes) {
        for (; channel < line.channels; ++channel) {
            convolveChannels<T, T, 1>(line, channel);
        }
    }
    // The last packet may overlap the one before, and computes the same values again.
    for (; channel < line.channels; channel += lanes) {
        convolveChannels<T, Packet, 1>(line, std::min(channel, line.channels - lanes));
    }
}

class DepthwiseConvolution final : public Convolution {
public:
    DepthwiseConvolution(const Window& window, const Tensor& filter, const ChannelAffine& affine)
        : window_(window),
          weights_(affine.scale ? apply(element::multiply, filter, affine.scale) : filter.clone()),
          bias_(affine.bias ? affine.bias : Tensor::zeros(filter.dtype(), {filter.dim(-1)})) {
        for (Index x = 0; x < window.width.output; ++x) {
            tapsInside_.push_back(window.width.tapsInside(x));
        }
    }

    void run(const Tensor& input, Tensor& output, const Epilogue& epilogue) const override {
        dispatch(floatTypes, input.dtype(), [&]<class T>() { convolve<T>(spread<T>(input), output, epilogue); });
    }

private:
    /// For each input channel of a group, a copy of the input in which every output channel finds its own value.
    template <class T>
    Tensor spread(const Tensor& input) const {
        const Index inputs = input.dim(-1);
        const Index groupInputs = weights_.dim(-2);
        const Index outputs = weights_.dim(-1);
        if (groupInputs == 1 && inputs == outputs) {
            return input;
        }
        std::vector<int> groupStarts(outputs);
        for (Index channel = 0; channel < outputs; ++channel) {
            groupStarts[channel] = static_cast<int>(channel / (outputs * groupInputs / inputs) * groupInputs);
        }
        const Index pixels = input.count() / inputs;
        Tensor copies(input.dtype(), {groupInputs, pixels, outputs});
        const T* const values = input.data<T>();
        T* const targets = copies.mutableData<T>();
        parallelFor(pixels, groupInputs * outputs, [&](Index begin, Index end) {
            for (Index copy = 0; copy < groupInputs; ++copy) {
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
    void convolve(const Tensor& input, Tensor& output, const Epilogue& epilogue) const {
        const Window& window = window_;
        const Index channels = weights_.dim(-1);
        const Index groupInputs = weights_.dim(-2);
        const Index copySize = input.count() / groupInputs;
        const Index lineSize = window.width.output * channels;
        const T* const values = input.data<T>();
        const T* const weights = weights_.data<T>();
        const T* const bias = bias_.data<T>();
        const T* const addend = epilogue.addend != nullptr ? epilogue.addend->data<T>() : nullptr;
        T* const results = output.mutableData<T>();
        parallelFor(
            window.batch * window.depth.output * window.height.output, lineSize * window.taps() * groupInputs / 2,
            [&](Index begin, Index end) {
                std::vector<typename Line<T>::Source> sources;
                for (Index line = begin; line < end; ++line) {
                    const Index y = line % window.height.output;
                    const Index z = line / window.height.output % window.depth.output;
                    const Index image = line / window.height.output / window.depth.output;
                    const IndexRange planes = window.depth.tapsInside(z);
                    const IndexRange rows = window.height.tapsInside(y);
                    sources.clear();
                    for (Index plane = planes.begin; plane < planes.end; ++plane) {
                        for (Index row = rows.begin; row < rows.end; ++row) {
                            const Index inputLine =
                                (image * window.depth.input + window.depth.source(z, plane)) * window.height.input +
                                window.height.source(y, row);
                            const Index firstTap = (plane * window.height.size + row) * window.width.size;
                            for (Index copy = 0; copy < groupInputs; ++copy) {
                                sources.push_back({values + copy * copySize + inputLine * window.width.input * channels,
                                                   weights + (firstTap * groupInputs + copy) * channels});
                            }
                        }
                    }
                    convolveLine<T>({sources, tapsInside_, window.width, channels, groupInputs * channels, bias,
                                     addend != nullptr ? addend + line * lineSize : nullptr, results + line * lineSize,
                                     epilogue.low, epilogue.high});
                }
            });
    }

    Window window_;
    Tensor weights_;
    Tensor bias_;
    std::vector<IndexRange> tapsInside_;
};

}  // namespace

std::unique_ptr<Convolution> depthwiseConvolution(const Window& window, const Tensor& filter,
                                                  const ChannelAffine& affine) {
    return std::make_unique<DepthwiseConvolution>(window, filter, affine);
}

}  // namespace tensorscope::kernels
