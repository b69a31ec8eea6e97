#include "core/kernels/matmul.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/kernels/packed_product.h"
#include "core/kernels/strided.h"

#include <numeric>

namespace tensorscope::kernels {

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

void multiplyMatrices(const Tensor& left, const Tensor& right, const ProductLayout& layout, Tensor& result) {
    const auto& [batch, rows, depth, columns] = layout;
    Index products = 1;
    for (const ProductLayout::Axis& axis : batch) {
        products *= axis.size;
    }
    const auto multiply = [&](Index begin, Index end) {
        ProductRows placed = ProductRows::dense(rows.size, rows.left, rows.result);
        for (Index product = begin; product < end; ++product) {
            MatrixView matrix{0, depth.size, columns.size, depth.right, columns.right};
            placed.inputOffset = placed.outputOffset = 0;
            Index rest = product;
            for (auto axis = batch.rbegin(); rest > 0; rest /= axis->size, ++axis) {
                placed.inputOffset += rest % axis->size * axis->left;
                matrix.offset += rest % axis->size * axis->right;
                placed.outputOffset += rest % axis->size * axis->result;
            }
            PackedMatrix(right, matrix).multiply(left, placed, result);
        }
    };
    // A last round of whole products could leave most workers idle, so then they all share each of those.
    const Index leftOver = products % threadCount();
    const Index whole = 2 * leftOver <= threadCount() ? products - leftOver : products;
    parallelFor(whole, (rows.size / 4 + 1) * depth.size * columns.size, multiply);
    multiply(whole, products);
}

Tensor matmul(const Tensor& left, const Tensor& right, Transposes transposes) {
    Tensor result(left.dtype(), matmulShape(left.shape(), right.shape(), transposes));
    if (result.count() == 0) {
        return result;
    }
    const Tensor rowMajor = transposes.left ? transposeMatrices(left) : left;
    const Index depth = rowMajor.dim(-1);
    const Index columns = result.dim(-1);
    const Index rows = result.dim(-2);
    ProductLayout layout{.batch = {},
                         .rows = {.size = rows, .left = depth, .result = columns},
                         .depth = {.size = depth, .left = 1, .right = transposes.right ? 1 : columns},
                         .columns = {.size = columns, .right = transposes.right ? depth : 1, .result = 1}};
    if (right.shape().slice(0, -2).count() == 1) {
        layout.rows.size = result.count() / columns;  // all the left matrices are a single tall one
    } else {
        for (int axis = -result.rank(); axis < -2; ++axis) {
            const auto strideIn = [&](const Tensor& tensor) {
                return axis < -tensor.rank() || tensor.dim(axis) == 1 ? 0 : tensor.shape().from(axis + 1).count();
            };
            layout.batch.push_back({result.dim(axis), strideIn(rowMajor), strideIn(right), strideIn(result)});
        }
    }
    multiplyMatrices(rowMajor, right, layout, result);
    return result;
}

}  // namespace tensorscope::kernels
