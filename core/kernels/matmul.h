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

/// Where the matrices of a batch of products lie in three tensors.
struct ProductLayout {
    /// A size, and its stride in each tensor that has it.
    struct Axis {
        Index size = 1;
        Index left = 0;
        Index right = 0;
        Index result = 0;
    };

    std::vector<Axis> batch;
    Axis rows;
    /// Neighbours in the left tensor.
    Axis depth;
    /// Neighbours in the result.
    Axis columns;
};

/// The caller keeps all positions in range.
void multiplyMatrices(const Tensor& left, const Tensor& right, const ProductLayout& layout, Tensor& result);

}  // namespace tensorscope::kernels
