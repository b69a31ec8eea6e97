#pragma once

#include "core/kernels/product/ending.h"
#include "core/kernels/window.h"

#include <span>

namespace tensorscope::kernels {

/// One line of a convolution's output, whose channels lie across the lanes of vectors, as the input's do.
/// The pointers are at channel 0.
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
    /// Only for convolveGroups.
    Index weightsPerVector;
    const T* bias;
    T* output;
    Ending ending;
};

/// Each output channel comes from the same channel of the sources. For float and double.
template <class T>
void convolveChannels(const Line<T>& line);

/// Whether a vector holds whole groups of so many channels, as convolveGroups needs.
bool fitsInVectors(Index groupSize, Index channels);
/// A filter as convolveGroups takes it. The axes are: the vectors of channels, the taps, each j below the groups'
/// size, and the lanes. The weight there takes input channel i to output channel i ^ j.
Tensor arrangedForGroups(const Tensor& filter);
/// Each output channel comes from the channels of its group.
void convolveGroups(const Line<float>& line);

}  // namespace tensorscope::kernels
