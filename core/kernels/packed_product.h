#pragma once

#include "core/kernels/epilogue.h"

#include <array>

namespace tensorscope::kernels {

/// A matrix somewhere inside a tensor.
struct MatrixView {
    Index offset = 0;
    Index rows = 0;
    Index columns = 0;
    Index rowStride = 0;
    Index columnStride = 1;
};

/// Where the rows of a product's left side lie in the input, and where their results go in the output.
/// For a convolution a row is an output position, so that its window needs no copy.
struct ProductRows {
    struct Axis {
        Index size = 1;
        Index inputStride = 0;
        Index outputStride = 0;
    };

    /// Rows that follow each other, in the input and the output.
    static ProductRows dense(Index rows, Index depth, Index columns);

    /// The rows are counted through these like the digits of a number.
    std::array<Axis, 4> axes = {};
    Index inputOffset = 0;
    Index outputOffset = 0;
    /// A row consists of equally long runs of neighbouring elements, which begin at these offsets from its start.
    Indices runs = {0};
};

/// The right side of a matrix product, laid out in panels of columns in the order in which they are read.
/// Every matrix product and dense convolution comes down to this. The callers keep all positions in range.
class PackedMatrix {
public:
    PackedMatrix() = default;
    /// The affine's vectors are read from position `firstChannel` on. `runs` is how many the rows will have.
    PackedMatrix(const Tensor& tensor, const MatrixView& matrix, const ChannelAffine& affine = {},
                 Index firstChannel = 0, Index runs = 1);

    void multiply(const Tensor& input, const ProductRows& rows, Tensor& output, const Epilogue& epilogue = {}) const;

private:
    Index depth_ = 0;
    Index columns_ = 0;
    /// Each panel has a row of biases, and then `depth_` rows.
    Tensor panels_;
    bool isFiniteFloat_ = false;
};

}  // namespace tensorscope::kernels
