#pragma once

#include "core/base/error.h"
#include "core/graph/infer_context.h"

namespace tensorscope {

/// The rule for an op that lists its outputs' shapes in `output_shapes`.
inline void inferComponents(InferContext& c) {
    const std::span<const Shape> shapes = c.node().shapes("output_shapes");
    require(std::ssize(shapes) == c.outputCount(), "it has {} outputs, but {} shapes", c.outputCount(), shapes.size());
    for (int i = 0; i < c.outputCount(); ++i) {
        c.setShape(i, shapes[i]);
    }
}

}  // namespace tensorscope
