#include "core/kernels/matmul.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/kernels/packed_product.h"
#include "core/kernels/strided.h"

#include <numeric>

namespace tensorscope::kernels {
namespace {

/// Which of an operand's matrices belongs to that position among the result's.
Index operandPosition(Index position, const Shape& batch, const Shape& operand) {
    Index own = 0;
    Index stride = 1;
    for (int axis = -1; axis >= 2 - operand.rank(); --axis) {
        own += position % batch[axis] % operand[axis - 2] * stride;
        position /= batch[axis];
        stride *= operand[axis - 2];
    }
    return own;
}

}  // namespace

Shape matmulShape(const Shape& left, const Shape& right, Transposes transposes) {
    left.withRankAtLeast(2);
    right.withRankAtLeast(2);
    const Index leftDepth = left[transposes.left ? -2 : -1];
    const Index rightDepth = right[transposes.right ? -1 : -2];
    require(compatible({leftDepth}, {rightDepth}), "matrices of shapes {}{} and {}{} cannot be multiplied", left,
            transposes.left ? " (transposed)" : "", right, transposes.right ? " (transposed)" : "");
    return broadcast(left.slice(0, -2), right.slice(0, -2)) +
           Shape{left[transposes.left ? -1 : -2], right[transposes.right ? -2 : -1]};
}

Tensor transposeMatrices(const Tensor& tensor) {
    Indices axes(tensor.shape().withRankAtLeast(2).rank());
    std::iota(axes.begin(), axes.end(), 0);
    std::swap(axes.back(), axes[axes.size() - 2]);
    return transpose(tensor, axes);
}

Tensor matmul(const Tensor& left, const Tensor& right, Transposes transposes) {
    Tensor result(left.dtype(), matmulShape(left.shape(), right.shape(), transposes));
    if (result.count() == 0) {
        return result;
    }
    const Tensor rowMajor = transposes.left ? transposeMatrices(left) : left;
    const Index depth = rowMajor.dim(-1);
    const Index columns = result.dim(-1);
    const Shape batch = result.shape().slice(0, -2);
    // With one right matrix, all the left ones are a single tall one.
    const Index products = right.shape().slice(0, -2).count() == 1 ? 1 : batch.count();
    const Index rows = result.count() / columns / products;
    parallelFor(products, (rows / 4 + 1) * depth * columns, [&](Index begin, Index end) {
        ProductRows layout = ProductRows::dense(rows, depth, columns);
        for (Index product = begin; product < end; ++product) {
            const MatrixView matrix{operandPosition(product, batch, right.shape()) * depth * columns, depth, columns,
                                    transposes.right ? 1 : columns, transposes.right ? depth : 1};
            layout.inputOffset = operandPosition(product, batch, left.shape()) * rows * depth;
            layout.outputOffset = product * rows * columns;
            PackedMatrix(right, matrix).multiply(rowMajor, layout, result);
        }
    });
    return result;
}

}  // namespace tensorscope::kernels
