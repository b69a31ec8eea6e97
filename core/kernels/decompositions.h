#pragma once

#include <cstdint>

/// Eigen's decompositions of one matrix that is not empty, for double and std::complex<double>. They take longer to
/// compile than any other file, so this header and its source include nothing of ours and are seldom rebuilt.
namespace tensorscope::kernels {

/// Results are written row-major too, to memory of the right size.
template <class T>
struct MatrixView {
    const T* values;
    std::int64_t rows;
    std::int64_t columns;
};

template <class T>
struct Decompositions {
    /// False if the matrix is not positive definite.
    static bool cholesky(MatrixView<T> matrix, T* factor);
    /// `order` tells which row of the matrix each row of the factors stands for. Gives the sign of that permutation.
    static int lu(MatrixView<T> matrix, T* factors, std::int64_t* order);
    /// False if the matrix is singular.
    static bool solve(MatrixView<T> matrix, MatrixView<T> rightSides, T* solution);
    static void solveTriangular(MatrixView<T> matrix, MatrixView<T> rightSides, bool isLower, T* solution);
    /// `depth` is the number of Q's columns and R's rows. This one takes float too.
    static void qr(MatrixView<T> matrix, std::int64_t depth, T* q, T* r);
    /// These two give false if they find no answer. The pointers for vectors may be null.
    static bool selfAdjointEigen(MatrixView<T> matrix, T* values, T* vectors);
    static bool singularValues(MatrixView<T> square, T* values, T* u, T* v);
};

}  // namespace tensorscope::kernels
