#include "core/ops/nn/recurrent.h"

#include "core/kernels/strided.h"

namespace tensorscope {

Tensor columnsOf(const Tensor& matrix, Index begin, Index count) {
    return kernels::slice(matrix, Indices{0, begin}, {matrix.dim(0), count});
}

Tensor sideBySide(std::span<const Tensor> matrices) {
    Index width = 0;
    for (const Tensor& matrix : matrices) {
        width += matrix.dim(1);
    }
    Tensor joined(matrices[0].dtype(), {matrices[0].dim(0), width});
    Index column = 0;
    for (const Tensor& matrix : matrices) {
        kernels::paste(joined, Indices{0, column}, matrix);
        column += matrix.dim(1);
    }
    return joined;
}

Tensor sideBySide(const Tensor& left, const Tensor& right) {
    return sideBySide(std::array{left, right});
}

Weights::Weights(const Tensor& matrix, Index begin, Index end)
    : columns_(matrix.dim(1)), packed_(matrix, {begin * columns_, end - begin, columns_, columns_}) {}

Tensor Weights::appliedTo(const Tensor& x) const {
    const Shape rows = x.shape().slice(0, -1);
    Tensor product(x.dtype(), rows + Shape{columns_});
    if (product.count() > 0) {
        packed_.multiply(x, kernels::ProductRows::dense(rows.count(), x.dim(-1), columns_), product);
    }
    return product;
}

}  // namespace tensorscope
