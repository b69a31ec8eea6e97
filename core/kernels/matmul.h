#pragma once

#include "core/tensor/tensor.h"

namespace tensorscope::kernels {

struct Transposes {
    bool left = false;
    bool right = false;
};

/// The matrix product over the last two axes; the axes before them broadcast. Both have one widened() dtype.
Tensor matmul(const Tensor& left, const Tensor& right, Transposes transposes = {});
/// Its shape, as far as it is known. Throws if the shapes do not fit.
Shape matmulShape(const Shape& left, const Shape& right, Transposes transposes);

/// Swaps the last two axes.
Tensor transposeMatrices(const Tensor& tensor);

}  // namespace tensorscope::kernels
