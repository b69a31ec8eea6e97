#pragma once

#include "core/tensor/tensor.h"

namespace tensorscope {

class InferContext;

/// Elements added to, or cut from, the two ends of an axis. In inference either may be unknownSize.
struct Margin {
    Index before = 0;
    Index after = 0;

    Index total() const { return addSizes(before, after); }
};
using Margins = std::vector<Margin>;

/// The margins in an input of shape [axes, 2].
Margins marginsOf(const InferContext& c, int input, Index axes);
Margins marginsOf(const Tensor& pairs);

/// There is a margin for each axis.
Shape paddedShape(const Shape& shape, const Margins& margins);
Shape croppedShape(const Shape& shape, const Margins& margins);
Tensor pad(const Tensor& tensor, const Margins& margins, const Tensor& value);
Tensor crop(const Tensor& tensor, const Margins& margins);

}  // namespace tensorscope
