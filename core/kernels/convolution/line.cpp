#include "core/kernels/convolution/line.h"

#include "core/kernels/product/registers.h"

#include <array>
#include <utility>

namespace tensorscope::kernels {
namespace {

/// With four vectors each, the sums of so many neighbouring positions fill the registers.
constexpr int blockPixels = 3;
constexpr int blockVectors = 4;
/// With one vector each, the sums of so many and a line of the filter do.
constexpr int slidingPixels = 7;

/// Adds the products of `Pixels` neighbouring positions that have the same taps. `inputStep` leads from one of the
/// `Vectors` to the next.
template <class T, class Vector, int Pixels, int Vectors>
[[gnu::always_inline]] inline void accumulate(Vector (&sums)[Pixels][Vectors], const Line<T>& line, Index x,
                                              Index channel, Index inputStep, Index firstWeight) {
    const IndexRange taps = line.tapsInside[x];
    const Index pixelStep = line.width.stride * line.channels;
    const Index tapStep = line.width.dilation * line.channels;
    const Index start = line.width.source(x, taps.begin) * line.channels + channel;
    for (const auto& source : line.sources) {
        const T* input = source.input + start;
        const T* weights = source.weights + taps.begin * line.weightsPerTap + firstWeight;
        for (Index tap = taps.begin; tap < taps.end; ++tap, input += tapStep, weights += line.weightsPerTap) {
#pragma GCC unroll 4
            for (int v = 0; v < Vectors; ++v) {
                const Vector weight = simd::ploadu<Vector>(weights + v * simd::unpacket_traits<Vector>::size);
#pragma GCC unroll 3
                for (int pixel = 0; pixel < Pixels; ++pixel) {
                    const Vector value = simd::ploadu<Vector>(input + pixel * pixelStep + v * inputStep);
                    sums[pixel][v] = simd::pmadd(value, weight, sums[pixel][v]);
                }
            }
        }
    }
}

template <class T, class Vector, int Pixels, int Vectors>
[[gnu::always_inline]] inline void store(Vector (&sums)[Pixels][Vectors], const Line<T>& line, Index x, Index channel) {
    constexpr Index step = simd::unpacket_traits<Vector>::size;
    const Index channels = line.channels;
    T* const first = line.output + x * channels + channel;
#pragma GCC unroll 3
    for (int pixel = 0; pixel < Pixels; ++pixel) {
        storeVectors<Vectors>(sums[pixel], line.ending, [=](int v) { return first + pixel * channels + v * step; });
    }
}

template <class T, class Vector, int Pixels, int Vectors>
[[gnu::always_inline]] inline void channelBlock(const Line<T>& line, Index x, Index channel) {
    constexpr Index step = simd::unpacket_traits<Vector>::size;
    Vector sums[Pixels][Vectors];
#pragma GCC unroll 12
    for (int i = 0; i < Pixels * Vectors; ++i) {
        sums[i / Vectors][i % Vectors] = simd::ploadu<Vector>(line.bias + channel + i % Vectors * step);
    }
    accumulate(sums, line, x, channel, step, channel);
    store(sums, line, x, channel);
}

template <class T, int Pixels>
[[gnu::flatten]] void channelsAt(const Line<T>& line, Index x) {
    Index channel = 0;
    for (; channel + blockVectors * lanes<T> <= line.channels; channel += blockVectors * lanes<T>) {
        channelBlock<T, PacketOf<T>, Pixels, blockVectors>(line, x, channel);
    }
    for (; line.channels < lanes<T> && channel < line.channels; ++channel) {
        channelBlock<T, T, Pixels, 1>(line, x, channel);
    }
    // The last packet may overlap the one before, and computes the same values again.
    for (; channel < line.channels; channel += lanes<T>) {
        channelBlock<T, PacketOf<T>, Pixels, 1>(line, x, std::min(channel, line.channels - lanes<T>));
    }
}

/// Asks for the next `Count` elements that are due from memory, in its order: those of the next line's new inputs
/// after the first `done`, and outputs a little ahead.
template <Index Count>
[[gnu::always_inline]] inline void prefetchAfter(const Line<float>& line, Index done) {
    constexpr Index outputsAhead = 512;
    const float* const nextInputs = line.sources.back().input + line.width.input * line.channels;
#pragma GCC unroll 7
    for (Index at = 0; at < Count; at += floatsPerCacheLine) {
        __builtin_prefetch(line.output + outputsAhead + done + at, 1);
        __builtin_prefetch(nextInputs + done + at, 0, 2);
    }
}

/// Adds one source to the sums of neighbouring positions, loading each input once for all windows that hold it.
/// Bit i of `isInside` tells whether the i-th from `input` on exists.
template <int Taps>
[[gnu::always_inline]] inline void slide(Packet (&sums)[slidingPixels], const float* input, const float* weights,
                                         Index channels, unsigned isInside) {
    Packet taps[Taps];
#pragma GCC unroll 7
    for (int tap = 0; tap < Taps; ++tap) {
        taps[tap] = simd::ploadu<Packet>(weights + tap * channels);
    }
#pragma GCC unroll 13
    for (int column = 0; column < slidingPixels + Taps - 1; ++column, input += channels) {
        asm("" : "+r"(input));  // otherwise the compiler keeps each column's offset on the stack
        if ((isInside >> column & 1) != 0) [[likely]] {
            const Packet value = simd::ploadu<Packet>(input);
#pragma GCC unroll 7
            for (int pixel = 0; pixel < slidingPixels; ++pixel) {
                if (const int tap = column - pixel; tap >= 0 && tap < Taps) {
                    sums[pixel] = simd::pmadd(value, taps[tap], sums[pixel]);
                }
            }
        }
    }
}

/// For windows that move by one. The last positions and channels may overlap those before.
template <int Taps>
[[gnu::flatten]] void slideAlong(const Line<float>& line) {
    const Index channels = line.channels;
    for (Index nextX = 0; nextX < line.width.output; nextX += slidingPixels) {
        const Index x = std::min(nextX, line.width.output - slidingPixels);
        const Index start = line.width.source(x, 0);
        const auto columnsBefore = [&](Index end) {
            return (1U << std::clamp<Index>(end - start, 0, slidingPixels + Taps - 1)) - 1;
        };
        const unsigned isInside = columnsBefore(line.width.input) & ~columnsBefore(0);
        for (Index next = 0; next < channels; next += lanes<float>) {
            const Index channel = std::min(next, channels - lanes<float>);
            prefetchAfter<slidingPixels * lanes<float>>(line, x * channels + channel * slidingPixels);
            Packet sums[slidingPixels];
#pragma GCC unroll 7
            for (Packet& sum : sums) {
                sum = simd::ploadu<Packet>(line.bias + channel);
            }
            for (const auto& source : line.sources) {
                slide<Taps>(sums, source.input + start * channels + channel, source.weights + channel, channels,
                            isInside);
            }
            float* const output = line.output + x * channels + channel;
            storeVectors<slidingPixels>(sums, line.ending, [=](int pixel) { return output + pixel * channels; });
        }
    }
}

bool suitsSliding(const Line<float>& line) {
    const WindowAxis& width = line.width;
    return width.stride == 1 && width.dilation == 1 && (width.size == 3 || width.size == 5 || width.size == 7) &&
           width.output >= slidingPixels && line.channels >= lanes<float> && line.weightsPerTap == line.channels &&
           !line.sources.empty();
}

/// Lane i of the result is lane i ^ J.
template <int J>
Packet swapped(Packet values) {
    return [&]<int... Lanes>(std::integer_sequence<int, Lanes...>) {
        return __builtin_shufflevector(values, values, (Lanes ^ J) % lanes<float>...);
    }(std::make_integer_sequence<int, lanes<float>>());
}

// The sums stay in the lanes of their inputs, and move to those of their outputs only once, at the end.
template <int Pixels>
[[gnu::flatten]] void groupsAt(const Line<float>& line, Index x) {
    const Index channels = line.channels;
    for (Index next = 0; next < channels; next += lanes<float>) {
        const Index channel = std::min(next, channels - lanes<float>);
        Packet totals[Pixels][1];
#pragma GCC unroll 3
        for (auto& total : totals) {
            total[0] = simd::ploadu<Packet>(line.bias + channel);
        }
        const Index firstWeight = next / lanes<float> * line.weightsPerVector;
        for (Index j = 0; j * lanes<float> < line.weightsPerTap; j += blockVectors) {
            Packet sums[Pixels][blockVectors] = {};
            accumulate(sums, line, x, channel, 0, firstWeight + j * lanes<float>);
#pragma GCC unroll 3
            for (int pixel = 0; pixel < Pixels; ++pixel) {
                const auto& own = sums[pixel];
                Packet sum = own[0] + swapped<1>(own[1]) + swapped<2>(own[2] + swapped<1>(own[3]));
                sum = (j & 4) != 0 ? swapped<4>(sum) : sum;
                totals[pixel][0] += (j & 8) != 0 ? swapped<8>(sum) : sum;
            }
        }
        store(totals, line, x, channel);
    }
}

/// Goes through the line in the order of its memory.
template <class T>
void forEachBlock(const Line<T>& line, void (*whole)(const Line<T>&, Index), void (*single)(const Line<T>&, Index)) {
    const Index count = line.width.output;
    for (Index x = 0; x < count;) {
        const bool isWhole = x + blockPixels <= count && line.tapsInside[x].begin == 0 &&
                             line.tapsInside[x + blockPixels - 1].end == line.width.size;
        (isWhole ? whole : single)(line, x);
        x += isWhole ? blockPixels : 1;
    }
}

}  // namespace

template <class T>
void convolveChannels(const Line<T>& line) {
    if constexpr (std::is_same_v<T, float>) {
        if (suitsSliding(line)) {
            std::array{slideAlong<3>, slideAlong<5>, slideAlong<7>}[line.width.size / 2 - 1](line);
            return;
        }
    }
    forEachBlock(line, channelsAt<T, blockPixels>, channelsAt<T, 1>);
}

template void convolveChannels(const Line<float>&);
template void convolveChannels(const Line<double>&);

bool fitsInVectors(Index groupSize, Index channels) {
    return groupSize >= blockVectors && lanes<float> % groupSize == 0 && channels >= lanes<float>;
}

Tensor arrangedForGroups(const Tensor& filter) {
    const Index groupSize = filter.dim(-2);
    const Index channels = filter.dim(-1);
    const Index rows = filter.count() / channels;
    Tensor arranged(DType::Float32,
                    {divideRoundingUp(channels, lanes<float>), rows / groupSize, groupSize, lanes<float>});
    const float* const weights = filter.data<float>();
    float* target = arranged.mutableData<float>();
    for (Index next = 0; next < channels; next += lanes<float>) {
        const Index first = std::min(next, channels - lanes<float>);
        for (Index row = 0; row < rows; ++row) {
            const Index j = row % groupSize;
            for (Index input = first; input < first + lanes<float>; ++input) {
                *target++ = weights[(row - j + (input & (groupSize - 1))) * channels + (input ^ j)];
            }
        }
    }
    return arranged;
}

void convolveGroups(const Line<float>& line) {
    forEachBlock(line, groupsAt<blockPixels>, groupsAt<1>);
}

}  // namespace tensorscope::kernels
