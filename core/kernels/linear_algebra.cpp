#include "core/kernels/linear_algebra.h"

#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/kernels/decompositions.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/elimination.h"
#include "core/kernels/matmul.h"
#include "core/kernels/reduce.h"
#include "core/kernels/strided.h"
#include "core/tensor/dispatch.h"

#include <numeric>

namespace tensorscope::kernels {
namespace {

constexpr Types<float, double, std::complex<double>> workingTypes;
constexpr Index largeSide = 16;

Shape batchOf(const Tensor& matrices) {
    return matrices.shape().slice(0, -2);
}

/// A new tensor with an item of that shape for each of the matrices.
Tensor oneForEach(const Tensor& matrices, const Shape& item) {
    return {matrices.dtype(), batchOf(matrices) + item};
}

template <class T>
WholeMatrix<T> matrixAt(const Tensor& matrices, Index position) {
    return {matrices.data<T>() + position * matrices.dim(-2) * matrices.dim(-1), matrices.dim(-2), matrices.dim(-1)};
}

/// Where the result for one matrix goes; null if `results` is no tensor.
template <class T>
T* resultAt(Tensor& results, Index position, Index size) {
    return results ? results.mutableData<T>() + position * size : nullptr;
}

/// Calls `work.operator()<T>(position)` for each matrix, unless they are empty.
template <class TypeList, class Work>
void forEachMatrix(TypeList types, const Tensor& matrices, const Work& work) {
    const Index side = std::clamp<Index>(std::max(matrices.dim(-1), matrices.dim(-2)), 8, 1024);
    dispatch(types, matrices.dtype(), [&]<class T>() {
        parallelFor(matrices.count() == 0 ? 0 : batchOf(matrices).count(), side * side * side,
                    [&](Index begin, Index end) {
                        for (Index position = begin; position < end; ++position) {
                            work.template operator()<T>(position);
                        }
                    });
    });
}

template <class T>
void factorInvertible(Tensor& matrices, Index position, std::span<Index> order) {
    const Submatrix square = Submatrix::of(matrices, position);
    factorLu(square, order);
    const T* values = square.first<T>();
    for (Index row = 0; row < square.rows; ++row) {
        require(values[row * square.stride + row] != T(0), "matrix {} of its input is not invertible", position);
    }
}

Tensor identitiesLike(const Tensor& matrices) {
    Tensor identities = Tensor::zeros(matrices.dtype(), matrices.shape());
    const Index side = matrices.dim(-1);
    copyStrided(identities, {0, {side * side, side + 1}}, scalarOf(matrices.dtype(), 1), {0, {0, 0}},
                Indices{batchOf(matrices).count(), side});
    return identities;
}

/// The first `count` rows (axis -2) or columns (axis -1).
Tensor leading(const Tensor& matrices, Index axis, Index count) {
    Shape shape = matrices.shape();
    shape.set(axis, count);
    return slice(matrices, Indices(shape.rank(), 0), shape);
}

Tensors decomposeSquare(const Tensor& matrices, bool wantsVectors) {
    const Index side = matrices.dim(-1);
    Tensor values = oneForEach(matrices, {side});
    Tensor left = wantsVectors ? oneForEach(matrices, {side, side}) : Tensor();
    Tensor right = wantsVectors ? oneForEach(matrices, {side, side}) : Tensor();
    forEachMatrix(workingTypes, matrices, [&]<class T>(Index i) {
        T* s = resultAt<T>(values, i, side);
        T* u = resultAt<T>(left, i, side * side);
        T* v = resultAt<T>(right, i, side * side);
        if (!Decompositions<T>::singularValues(matrixAt<T>(matrices, i), s, u, v)) {
            std::fill_n(s, side, NAN);
            std::fill_n(u, wantsVectors ? side * side : 0, NAN);
            std::fill_n(v, wantsVectors ? side * side : 0, NAN);
        }
    });
    return wantsVectors ? Tensors{values, left, right} : Tensors{values};
}

Tensors decomposeSmallSquare(const Tensor& matrices, bool wantsVectors, Precision precision) {
    const bool isFloat = precision == Precision::Single && !isComplex(matrices.dtype());
    Tensors results = decomposeSquare(isFloat ? cast(matrices, DType::Float32) : matrices, wantsVectors);
    for (Tensor& result : results) {
        result = cast(result, matrices.dtype());
    }
    return results;
}

/// Jacobi's method needs many sweeps over a large matrix, but few over a nearly diagonal one. The eigenvectors of
/// adjoint(A) * A nearly are V, so A times them is Q times such a matrix. No accuracy is lost: both are unitary.
/// To a single precision, that matrix is diagonal already.
Tensors decomposeLargeSquare(const Tensor& matrices, bool wantsVectors, Precision precision) {
    const Tensor gram = matmul(adjointOf(matrices), matrices);
    if (!std::isfinite(reduceAll(Reduction::Max, apply(element::abs, gram)).toDouble())) {
        return decomposeSquare(matrices, wantsVectors);
    }
    const Tensor negated = apply(element::negate, gram);  // so that the strongest come first
    const bool isSingle = precision == Precision::Single;
    const Tensors eigen = selfAdjointEigen(negated, wantsVectors || !isSingle);
    const Tensor squares = apply(element::negate, cast(eigen[0], DType::Float64));
    const Tensor values = apply(element::sqrt, apply(element::maximum, squares, Tensor::scalar(0.0)));
    if (isSingle && !wantsVectors) {
        return {values};
    }
    const Tensor& directions = eigen[1];
    const Tensor stretched = matmul(matrices, directions);
    // A column's direction is off by a double's precision over the square of its share.
    constexpr double leastShare = 1e-5;
    const Tensor shares = apply(element::divide, values, leading(values, -1, 1));
    if (isSingle && reduceAll(Reduction::Min, shares).toDouble() > leastShare) {
        const Tensor lengths = cast(values, matrices.dtype()).reshaped(batchOf(matrices) + Shape{1, values.dim(-1)});
        return {values, apply(element::divide, stretched, lengths), directions};
    }
    const Tensors qr = qrFactors(stretched, false);
    const Tensors rest =
        decomposeSquare(isSingle ? apply(element::multiply, qr[1], identitiesLike(qr[1])) : qr[1], wantsVectors);
    return wantsVectors ? Tensors{rest[0], matmul(qr[0], rest[1]), matmul(directions, rest[2])} : rest;
}

}  // namespace

Tensor adjointOf(const Tensor& matrices) {
    const Tensor transposed = transposeMatrices(matrices);
    return isComplex(matrices.dtype()) ? apply(element::conjugate, transposed) : transposed;
}

Tensor cholesky(const Tensor& matrices) {
    const Index side = matrices.dim(-1);
    Tensor factors = matrices.clone();
    forEachMatrix(workingTypes, matrices, [&]<class T>(Index i) {
        const bool isDefinite = factorCholesky(Submatrix::of(factors, i));
        T* row = resultAt<T>(factors, i, side * side);
        for (Index lower = 1; lower <= side; ++lower, row += side) {
            std::fill_n(row, isDefinite ? 0 : lower, T(NAN));
            std::fill(row + lower, row + side, T(0));
        }
    });
    return factors;
}

Tensors luFactors(const Tensor& matrices) {
    const Index side = matrices.dim(-1);
    Tensor factors = matrices.clone();
    Tensor order(DType::Int64, matrices.shape().slice(0, -1));
    forEachMatrix(workingTypes, matrices, [&]<class T>(Index i) {
        factorInvertible<T>(factors, i, order.mutableValues<Index>().subspan(i * side, side));
    });
    return {factors, order};
}

Tensor solve(const Tensor& matrices, const Tensor& rightSides) {
    const Index side = rightSides.dim(-2);
    const Index width = rightSides.dim(-1);
    Tensor factors = matrices.clone();
    Tensor solutions(matrices.dtype(), rightSides.shape());
    forEachMatrix(workingTypes, rightSides, [&]<class T>(Index i) {
        Indices order(side);
        factorInvertible<T>(factors, i, order);
        const T* given = matrixAt<T>(rightSides, i).values;
        T* next = resultAt<T>(solutions, i, side * width);
        for (const Index row : order) {
            next = std::copy_n(given + row * width, width, next);
        }
        for (const Triangle triangle : {Triangle::LowerWithOnes, Triangle::Upper}) {
            substitute(Submatrix::of(factors, i), triangle, Submatrix::of(solutions, i));
        }
    });
    return solutions;
}

Tensor inverse(const Tensor& matrices) {
    return solve(matrices, identitiesLike(matrices));
}

Tensor solveTriangular(Tensor matrices, const Tensor& rightSides, bool isLower) {
    Tensor positions(DType::Int64, batchOf(matrices));
    std::iota(positions.mutableValues<Index>().begin(), positions.mutableValues<Index>().end(), 0);
    positions = broadcastTo(positions, batchOf(rightSides));
    Tensor solutions = rightSides.clone();
    forEachMatrix(workingTypes, rightSides, [&]<class T>(Index i) {
        substitute(Submatrix::of(matrices, positions.data<Index>()[i]), isLower ? Triangle::Lower : Triangle::Upper,
                   Submatrix::of(solutions, i));
    });
    return solutions;
}

Tensor solveTridiagonal(const Tensor& diagonals, const Tensor& rightSides, bool pivots) {
    const Index size = rightSides.shape().from(-2).count();
    Tensor factors = diagonals.clone();
    Tensor solutions = rightSides.clone();
    forEachMatrix(workingTypes, rightSides, [&]<class T>(Index i) {
        if (!substituteTridiagonal(Submatrix::of(factors, i), pivots, Submatrix::of(solutions, i))) {
            std::fill_n(resultAt<T>(solutions, i, size), size, T(NAN));
        }
    });
    return solutions;
}

Tensor determinant(const Tensor& matrices) {
    const Tensors parts = logDeterminant(matrices);
    return apply(element::multiply, parts[0], apply(element::exp, parts[1]));
}

Tensors logDeterminant(const Tensor& matrices) {
    const Index side = matrices.dim(-1);
    const DType precise = isComplex(matrices.dtype()) ? DType::Complex128 : DType::Float64;
    Tensor signs(precise, batchOf(matrices));
    fill(signs, scalarOf(precise, 1));
    Tensor logarithms = Tensor::zeros(precise, signs.shape());
    Tensor factors = matrices.clone();
    forEachMatrix(workingTypes, matrices, [&]<class T>(Index i) {
        using Precise = decltype(T() * 1.0);
        Indices order(side);
        Precise& sign = signs.mutableData<Precise>()[i];
        Precise& logarithm = logarithms.mutableData<Precise>()[i];
        sign = factorLu(Submatrix::of(factors, i), order);
        const T* lu = resultAt<T>(factors, i, side * side);
        for (Index row = 0; row < side; ++row) {
            const Precise pivot = lu[row * side + row];
            sign *= pivot == 0.0 ? pivot : pivot / std::abs(pivot);
            logarithm += std::log(std::abs(pivot));
        }
    });
    return {signs, logarithms};
}

Tensors qrFactors(const Tensor& matrices, bool isFull) {
    const Index rows = matrices.dim(-2);
    const Index columns = matrices.dim(-1);
    const Index depth = isFull ? rows : std::min(rows, columns);
    Tensor q = oneForEach(matrices, {rows, depth});
    Tensor r = oneForEach(matrices, {depth, columns});
    forEachMatrix(workingTypes, matrices, [&]<class T>(Index i) {
        Decompositions<T>::qr(matrixAt<T>(matrices, i), depth, resultAt<T>(q, i, rows * depth),
                              resultAt<T>(r, i, depth * columns));
    });
    return {isFull && columns == 0 ? identitiesLike(q) : q, r};
}

Tensors selfAdjointEigen(const Tensor& matrices, bool wantsVectors) {
    const Index side = matrices.dim(-1);
    Tensor values = oneForEach(matrices, {side});
    Tensor vectors = wantsVectors ? oneForEach(matrices, {side, side}) : Tensor();
    forEachMatrix(workingTypes, matrices, [&]<class T>(Index i) {
        require(Decompositions<T>::selfAdjointEigen(matrixAt<T>(matrices, i), resultAt<T>(values, i, side),
                                                    resultAt<T>(vectors, i, side * side)),
                "the eigenvalues of matrix {} of its input do not converge", i);
    });
    return wantsVectors ? Tensors{values, vectors} : Tensors{values};
}

// A tall matrix is Q times a square one, and a wide one is the adjoint of a tall one.
Tensors singularValueDecomposition(const Tensor& matrices, SingularVectors vectors, Precision precision) {
    const Index rows = matrices.dim(-2);
    const Index columns = matrices.dim(-1);
    const bool wantsVectors = vectors != SingularVectors::None;
    if (rows == columns) {
        const Index smallestLarge = precision == Precision::Single && !wantsVectors ? 4 : largeSide;
        return rows < smallestLarge || matrices.count() == 0 ? decomposeSmallSquare(matrices, wantsVectors, precision)
                                                             : decomposeLargeSquare(matrices, wantsVectors, precision);
    }
    if (rows < columns) {
        Tensors results = singularValueDecomposition(adjointOf(matrices), vectors, precision);
        std::reverse(results.begin() + 1, results.end());
        return results;
    }
    Tensors qr = qrFactors(matrices, vectors == SingularVectors::Full);
    Tensors results = singularValueDecomposition(leading(qr[1], -2, columns), vectors, precision);
    if (wantsVectors) {
        paste(qr[0], Indices(matrices.rank(), 0), matmul(leading(qr[0], -1, columns), results[1]));
        results[1] = qr[0];
    }
    return results;
}

}  // namespace tensorscope::kernels
