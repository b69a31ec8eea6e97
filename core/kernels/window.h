#pragma once

#include "core/base/checked_math.h"
#include "core/tensor/shape.h"

#include <algorithm>

namespace tensorscope::kernels {

struct IndexRange {
    Index begin;
    Index end;
};

/// How a window slides along one spatial axis.
struct WindowAxis {
    Index input = 1;
    Index output = 1;
    /// The number of taps.
    Index size = 1;
    Index stride = 1;
    Index dilation = 1;
    Index padBefore = 0;

    /// The input position that a tap reads. It may lie in the padding.
    Index source(Index position, Index tap) const { return position * stride - padBefore + tap * dilation; }
    bool contains(Index inputPosition) const { return inputPosition >= 0 && inputPosition < input; }
    /// The taps of an output position that lie inside the input.
    IndexRange tapsInside(Index position) const {
        const Index start = source(position, 0);
        const Index end = std::min(size, divideRoundingUp(std::max<Index>(input - start, 0), dilation));
        return {std::min(end, divideRoundingUp(std::max<Index>(-start, 0), dilation)), end};
    }
};

/// A window over channels-last images or volumes. An image is a volume of depth 1.
struct Window {
    Index batch = 1;
    WindowAxis depth;
    WindowAxis height;
    WindowAxis width;

    Index taps() const { return depth.size * height.size * width.size; }
    /// Positions in one image.
    Index inputPixels() const { return depth.input * height.input * width.input; }
    Index outputPixels() const { return depth.output * height.output * width.output; }
};

}  // namespace tensorscope::kernels
