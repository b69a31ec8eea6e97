#include "core/kernels/decompositions.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>

namespace tensorscope::kernels {
namespace {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using StoredMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T>
Matrix<T> load(MatrixView<T> matrix) {
    return Eigen::Map<const StoredMatrix<T>>(matrix.values, matrix.rows, matrix.columns);
}

template <class T>
void store(T* target, const Matrix<T>& matrix) {
    Eigen::Map<StoredMatrix<T>>(target, matrix.rows(), matrix.cols()) = matrix;
}

}  // namespace

template <class T>
bool Decompositions<T>::cholesky(MatrixView<T> matrix, T* factor) {
    const Eigen::LLT<Matrix<T>> llt(load(matrix));
    store<T>(factor, llt.matrixL());
    return llt.info() == Eigen::Success;
}

template <class T>
int Decompositions<T>::lu(MatrixView<T> matrix, T* factors, std::int64_t* order) {
    const Eigen::PartialPivLU<Matrix<T>> lu(load(matrix));
    store(factors, lu.matrixLU());
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
        order[lu.permutationP().indices()[row]] = row;
    }
    return static_cast<int>(lu.permutationP().determinant());
}

template <class T>
bool Decompositions<T>::solve(MatrixView<T> matrix, MatrixView<T> rightSides, T* solution) {
    const Eigen::PartialPivLU<Matrix<T>> lu(load(matrix));
    store<T>(solution, lu.solve(load(rightSides)));
    return (lu.matrixLU().diagonal().array() != T(0)).all();
}

template <class T>
void Decompositions<T>::solveTriangular(MatrixView<T> matrix, MatrixView<T> rightSides, bool isLower, T* solution) {
    const Matrix<T> triangle = load(matrix);
    Matrix<T> result = load(rightSides);
    if (isLower) {
        triangle.template triangularView<Eigen::Lower>().solveInPlace(result);
    } else {
        triangle.template triangularView<Eigen::Upper>().solveInPlace(result);
    }
    store(solution, result);
}

template <class T>
void Decompositions<T>::qr(MatrixView<T> matrix, std::int64_t depth, T* q, T* r) {
    const Eigen::HouseholderQR<Matrix<T>> qr(load(matrix));
    Matrix<T> basis = Matrix<T>::Identity(matrix.rows, depth);
    qr.householderQ().applyThisOnTheLeft(basis);
    store(q, basis);
    store<T>(r, qr.matrixQR().topRows(depth).template triangularView<Eigen::Upper>());
}

template <class T>
bool Decompositions<T>::selfAdjointEigen(MatrixView<T> matrix, T* values, T* vectors) {
    const Eigen::SelfAdjointEigenSolver<Matrix<T>> solver(
        load(matrix), vectors != nullptr ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
    std::copy_n(solver.eigenvalues().data(), matrix.rows, values);
    if (vectors != nullptr) {
        store(vectors, solver.eigenvectors());
    }
    return solver.info() == Eigen::Success;
}

template <class T>
bool Decompositions<T>::singularValues(MatrixView<T> square, T* values, T* u, T* v) {
    const Matrix<T> matrix = load(square);
    if (!matrix.allFinite()) {
        return false;
    }
    const Eigen::JacobiSVD<Matrix<T>, Eigen::NoQRPreconditioner> svd(
        matrix, u != nullptr ? Eigen::ComputeFullU | Eigen::ComputeFullV : 0);
    std::copy_n(svd.singularValues().data(), square.rows, values);
    if (u != nullptr) {
        store(u, svd.matrixU());
        store(v, svd.matrixV());
    }
    return true;
}

template struct Decompositions<double>;
template struct Decompositions<std::complex<double>>;
template void Decompositions<float>::qr(MatrixView<float>, std::int64_t, float*, float*);

}  // namespace tensorscope::kernels
