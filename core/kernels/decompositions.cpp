#include "core/kernels/decompositions.h"

#include "core/base/side_by_side.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>

namespace tensorscope::kernels {
namespace {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using StoredMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T>
Matrix<T> load(WholeMatrix<T> matrix) {
    return Eigen::Map<const StoredMatrix<T>>(matrix.values, matrix.rows, matrix.columns);
}

template <class T>
void store(T* target, const Matrix<T>& matrix) {
    Eigen::Map<StoredMatrix<T>>(target, matrix.rows(), matrix.cols()) = matrix;
}

/// Eigen's own steps, but the tridiagonal matrix's eigenvectors are found while the basis that leads to it is formed.
template <class T>
bool selfAdjointEigenSideBySide(WholeMatrix<T> matrix, T* values, T* vectors) {
    using Real = typename Eigen::NumTraits<T>::Real;
    Matrix<T> lower = load(matrix).template triangularView<Eigen::Lower>();
    const Real largest = lower.cwiseAbs().maxCoeff();
    const Real scale = largest == 0 ? 1 : largest;
    lower /= scale;
    const Eigen::Tridiagonalization<Matrix<T>> reduced(lower);
    Eigen::SelfAdjointEigenSolver<Matrix<T>> solver;
    Matrix<T> basis;
    sideBySide([&] { solver.computeFromTridiagonal(reduced.diagonal(), reduced.subDiagonal()); },
               [&] { basis = reduced.matrixQ(); });
    std::transform(solver.eigenvalues().begin(), solver.eigenvalues().end(), values,
                   [=](Real value) { return value * scale; });
    const auto storeRows = [&](std::int64_t begin, std::int64_t end) {
        store<T>(vectors + begin * matrix.rows, basis.middleRows(begin, end - begin) * solver.eigenvectors());
    };
    sideBySide([&] { storeRows(0, matrix.rows / 2); }, [&] { storeRows(matrix.rows / 2, matrix.rows); });
    return solver.info() == Eigen::Success;
}

}  // namespace

template <class T>
void Decompositions<T>::qr(WholeMatrix<T> matrix, std::int64_t depth, T* q, T* r) {
    const Eigen::HouseholderQR<Matrix<T>> qr(load(matrix));
    Matrix<T> basis = Matrix<T>::Identity(matrix.rows, depth);
    qr.householderQ().applyThisOnTheLeft(basis);
    store(q, basis);
    store<T>(r, qr.matrixQR().topRows(depth).template triangularView<Eigen::Upper>());
}

template <class T>
bool Decompositions<T>::selfAdjointEigen(WholeMatrix<T> matrix, T* values, T* vectors) {
    if (constexpr std::int64_t largeSide = 96; vectors != nullptr && matrix.rows >= largeSide) {
        return selfAdjointEigenSideBySide(matrix, values, vectors);
    }
    const Eigen::SelfAdjointEigenSolver<Matrix<T>> solver(
        load(matrix), vectors != nullptr ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
    std::copy_n(solver.eigenvalues().data(), matrix.rows, values);
    if (vectors != nullptr) {
        store(vectors, solver.eigenvectors());
    }
    return solver.info() == Eigen::Success;
}

template <class T>
bool Decompositions<T>::singularValues(WholeMatrix<T> square, T* values, T* u, T* v) {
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
template struct Decompositions<float>;

}  // namespace tensorscope::kernels
