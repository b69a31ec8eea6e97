#pragma once

#include "core/tensor/tensor.h"

/// Each function works on the matrices in the last two axes of float32, float64 or complex128 tensors, on all
/// workers. The caller has checked the shapes.
namespace tensorscope::kernels {

/// The conjugate transpose, of any number dtype.
Tensor adjointOf(const Tensor& matrices);

/// The lower factor, from the lower triangle. It is NaN where a matrix is not positive definite.
Tensor cholesky(const Tensor& matrices);

/// Both factors in one matrix, and the int64 row of the input that each of its rows stands for.
/// This and solve() throw if a matrix is singular.
Tensors luFactors(const Tensor& matrices);
Tensor solve(const Tensor& matrices, const Tensor& rightSides);
Tensor inverse(const Tensor& matrices);
/// The batch of matrices broadcasts to that of the right sides.
Tensor solveTriangular(Tensor matrices, const Tensor& rightSides, bool isLower);
/// The three rows of each matrix are the diagonals above, on and below the main one. Where a pivot is 0, it gives NaN.
Tensor solveTridiagonal(const Tensor& diagonals, const Tensor& rightSides, bool pivots);
/// These two give float64 or complex128.
Tensor determinant(const Tensor& matrices);
/// The determinant's sign, and the logarithm of its magnitude.
Tensors logDeterminant(const Tensor& matrices);

/// Q and R. Q is square if `isFull`.
Tensors qrFactors(const Tensor& matrices, bool isFull);

/// Rising eigenvalues and, if wanted, eigenvectors in columns, from the lower triangle of self-adjoint matrices.
Tensors selfAdjointEigen(const Tensor& matrices, bool wantsVectors);

enum class SingularVectors { None, Thin, Full };
enum class Precision { Single, Double };
/// Falling singular values and, if wanted, U and V. It takes no float32, but is faster if that precision is enough.
Tensors singularValueDecomposition(const Tensor& matrices, SingularVectors vectors, Precision precision);

}  // namespace tensorscope::kernels
