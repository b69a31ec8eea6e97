#pragma once

#include "core/tensor/tensor.h"

// Gaussian elimination in place, in float32, float64 or complex128. It halves the matrices again and again, so that
// nearly all the work is in products, which are faster than Eigen's and use all workers.
namespace tensorscope::kernels {

/// A block of a row-major matrix inside a tensor.
struct Submatrix {
    /// One of the matrices in a tensor's last two axes.
    static Submatrix of(Tensor& matrices, Index position);

    Submatrix block(Index row, Index column, Index rowCount, Index columnCount) const {
        return {tensor, offset + row * stride + column, rowCount, columnCount, stride};
    }
    template <class T>
    T* first() const {
        return tensor.mutableData<T>() + offset;
    }

    Tensor& tensor;
    Index offset;
    Index rows;
    Index columns;
    Index stride;
};

enum class Triangle { Lower, LowerWithOnes, Upper };

/// Replaces the right sides by the solution. It reads only that triangle of the matrix.
void substitute(const Submatrix& matrix, Triangle triangle, const Submatrix& rightSides);

/// Leaves both factors in the matrix. `order` tells which row each of theirs stands for. Gives that permutation's sign.
int factorLu(const Submatrix& square, std::span<Index> order);

/// From the lower triangle, to the lower factor and its adjoint above. False unless it is positive definite.
bool factorCholesky(const Submatrix& square);

/// `diagonals` has three rows: above, on and below the main one. False if a pivot is 0. Both are overwritten.
bool substituteTridiagonal(const Submatrix& diagonals, bool pivots, const Submatrix& rightSides);

}  // namespace tensorscope::kernels
