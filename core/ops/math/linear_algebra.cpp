#include "core/kernels/linear_algebra.h"

#include "core/kernels/cast.h"
#include "core/kernels/matmul.h"
#include "core/kernels/reduce.h"
#include "core/kernels/rows.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/padding.h"
#include "core/ops/math/element_rows.h"

namespace tensorscope {
namespace {

using kernels::apply;
using kernels::SingularVectors;

/// A shape seen as a batch of matrices. Any part of it may be unknown.
struct Matrices {
    explicit Matrices(const Shape& shape)
        : batch(shape.withRankAtLeast(2).slice(0, -2)), rows(shape[-2]), columns(shape[-1]) {}

    Index side() const {
        require(compatible({rows}, {columns}), "its matrices must be square, but are {} x {}", rows, columns);
        return mergeSizes(rows, columns);
    }
    Index shorterSide() const { return std::min(rows, columns); }  // unknownSize is below every size

    Shape batch;
    Index rows;
    Index columns;
};

Shape squareShapeOf(const Shape& shape) {
    const Matrices input(shape);
    return input.batch + Shape{input.side(), input.side()};
}

void inferSquare(InferContext& c) {
    c.setShape(0, squareShapeOf(c.shape(0)));
}

void inferOnePerMatrix(InferContext& c) {
    for (int i = 0; i < c.outputCount(); ++i) {
        c.setShape(i, squareShapeOf(c.shape(0)).slice(0, -2));
    }
}

void inferLu(InferContext& c) {
    inferSquare(c);
    c.setShape(1, c.outputShape(0).slice(0, -1));
}

void inferEigen(InferContext& c) {
    const Shape shape = squareShapeOf(c.shape(0));
    c.setShape(0, shape.slice(0, -1));
    c.setShape(1, c.node().flag("compute_v") ? shape : Shape{0});
}

void inferQr(InferContext& c) {
    const Matrices input(c.shape(0));
    const Index depth = c.node().flag("full_matrices") ? input.rows : input.shorterSide();
    c.setShape(0, input.batch + Shape{input.rows, depth});
    c.setShape(1, input.batch + Shape{depth, input.columns});
}

SingularVectors singularVectorsOf(const Node& node) {
    if (!node.flag("compute_uv")) {
        return SingularVectors::None;
    }
    return node.flag("full_matrices") ? SingularVectors::Full : SingularVectors::Thin;
}

void inferSvd(InferContext& c) {
    const Matrices input(c.shape(0));
    const SingularVectors vectors = singularVectorsOf(c.node());
    const auto shapeOfVectors = [&](Index length) {
        return vectors == SingularVectors::None
                   ? Shape{0}
                   : input.batch + Shape{length, vectors == SingularVectors::Full ? length : input.shorterSide()};
    };
    c.setShape(0, input.batch + Shape{input.shorterSide()});
    c.setShape(1, shapeOfVectors(input.rows));
    c.setShape(2, shapeOfVectors(input.columns));
}

void requireSameRows(const InferContext& c, Index rows) {
    require(compatible({rows}, {c.shape(1)[-2]}), "matrices of shape {} do not fit right sides of shape {}", c.shape(0),
            c.shape(1));
}

template <Shape (*joinBatches)(const Shape&, const Shape&)>
void inferSolve(InferContext& c) {
    const Matrices left(c.shape(0));
    const Matrices right(c.shape(1));
    requireSameRows(c, left.side());
    c.setShape(0, joinBatches(left.batch, right.batch) + Shape{mergeSizes(left.side(), right.rows), right.columns});
}

void inferLeastSquares(InferContext& c) {
    const Matrices left(c.shape(0));
    const Matrices right(c.shape(1));
    requireSameRows(c, left.rows);
    c.shape(2).withRank(0);
    c.setShape(0, merge(left.batch, right.batch) + Shape{left.columns, right.columns});
}

/// The inputs before the last hold `diagonals` rows for each matrix.
template <Index diagonals>
void inferTridiagonal(InferContext& c) {
    const int last = c.inputCount() - 1;
    Matrices right(c.shape(last));
    for (int input = 0; input < last; ++input) {
        const Matrices left(expectShape(c, input, right.batch + Shape{diagonals, right.rows}));
        right.batch = merge(right.batch, left.batch);
        right.rows = mergeSizes(right.rows, left.columns);
    }
    c.setShape(0, right.batch + Shape{right.rows, right.columns});
}

void inferCross(InferContext& c) {
    Shape shape = merge(c.shape(0), c.shape(1)).withRankAtLeast(1);
    require(compatible({shape[-1]}, {3}), "the last axis of shape {} must have size 3", shape);
    shape.set(-1, 3);
    c.setShape(0, shape);
}

/// To within a small factor, which depends on the op.
double cubicCost(const InferContext& c) {
    return 2 * costPerInputElement(c) * static_cast<double>(Matrices(c.shape(0)).shorterSide());
}

Tensor inDouble(const KernelContext& c, int input) {
    const DType dtype = c.input(input).dtype();
    require(isFloating(dtype) || isComplex(dtype), "{} values are not supported here", dtype);
    return kernels::cast(c.input(input), isComplex(dtype) ? DType::Complex128 : DType::Float64);
}

Tensor inWorkingType(const KernelContext& c, int input) {
    const bool isSingle = widened(c.input(input).dtype()) == DType::Float32;
    return isSingle ? kernels::cast(c.input(input), DType::Float32) : inDouble(c, input);
}

Tensor adjointIfAsked(const KernelContext& c) {
    return c.node().flag("adjoint") ? kernels::adjointOf(inWorkingType(c, 0)) : inWorkingType(c, 0);
}

/// Outputs past the results were not asked for, and are empty.
void setResults(KernelContext& c, const Tensors& results) {
    for (int i = 0; i < c.outputCount(); ++i) {
        c.setOutput(
            i, i < std::ssize(results) ? kernels::cast(results[i], c.outputType(i)) : Tensor(c.outputType(i), {0}));
    }
}

template <auto decompose>
void runOnMatrices(KernelContext& c) {
    setResults(c, {decompose(inWorkingType(c, 0))});
}

void runInverse(KernelContext& c) {
    setResults(c, {kernels::inverse(adjointIfAsked(c))});
}

void runSolve(KernelContext& c) {
    setResults(c, {kernels::solve(adjointIfAsked(c), inWorkingType(c, 1))});
}

void runTriangularSolve(KernelContext& c) {
    const bool isLower = c.node().flag("lower") != c.node().flag("adjoint");
    const Tensor rightSides = kernels::broadcastTo(inWorkingType(c, 1), c.outputShape(0));
    setResults(c, {kernels::solveTriangular(adjointIfAsked(c), rightSides, isLower)});
}

/// x = V * s / (s^2 + regularizer) * adjoint(U) * b, without the singular values that are only rounding errors.
void runLeastSquares(KernelContext& c) {
    const double regularizer = c.node().flag("fast") ? c.input(2).toDouble() : 0;
    require(regularizer >= 0, "its regularizer {} is negative", regularizer);
    const Tensors svd =
        kernels::singularValueDecomposition(inDouble(c, 0), SingularVectors::Thin, kernels::Precision::Double);
    const Tensor values = kernels::cast(svd[0], DType::Float64).reshaped(svd[0].shape() + Shape{1});
    const DType dtype = c.input(0).dtype();
    const double epsilon = dtype == DType::Float64 || dtype == DType::Complex128 ? 0x1p-52 : 0x1p-23;
    const Tensor noise = apply(element::multiply, kernels::reduce(kernels::Reduction::Max, values, Indices{-2}, true),
                               Tensor::scalar(epsilon * static_cast<double>(values.dim(-2))));
    const Tensor weights =
        kernels::select(apply(element::lessEqual, values, noise), Tensor::scalar(0.0),
                        apply(element::divide, values,
                              apply(element::add, apply(element::square, values), Tensor::scalar(regularizer))));
    const Tensor projected = kernels::matmul(kernels::adjointOf(svd[1]), inDouble(c, 1));
    setResults(
        c, {kernels::matmul(svd[2], apply(element::multiply, projected, kernels::cast(weights, projected.dtype())))});
}

void runTridiagonalSolve(KernelContext& c) {
    require(!c.node().flag("perturb_singular"), "perturb_singular is not supported");
    setResults(
        c, {kernels::solveTridiagonal(inWorkingType(c, 0), inWorkingType(c, 1), c.node().flag("partial_pivoting"))});
}

Margins marginsOfRows(const Tensor& matrices, Margin margin) {
    Margins margins(matrices.rank());
    margins[matrices.rank() - 2] = margin;
    return margins;
}

void runTridiagonalProduct(KernelContext& c) {
    const Tensor& right = c.input(3);
    const auto factors = [&](int input) { return kernels::transposeMatrices(c.input(input)); };
    Tensor sum = apply(element::multiply, factors(1), right);
    // The diagonal above lacks its last element, and the one below its first.
    const Margins withoutFirst = marginsOfRows(right, {1, 0});
    const Margins withoutLast = marginsOfRows(right, {0, 1});
    for (const auto& [input, own, neighbours] :
         {std::tuple{0, withoutLast, withoutFirst}, {2, withoutFirst, withoutLast}}) {
        const Tensor terms = apply(element::multiply, crop(factors(input), own), crop(right, neighbours));
        sum = apply(element::add, std::move(sum), pad(terms, own, Tensor::zeros(terms.dtype(), {})));
    }
    c.setOutput(0, std::move(sum));
}

void runQr(KernelContext& c) {
    setResults(c, kernels::qrFactors(inWorkingType(c, 0), c.node().flag("full_matrices")));
}

void runEigen(KernelContext& c) {
    setResults(c, kernels::selfAdjointEigen(inWorkingType(c, 0), c.node().flag("compute_v")));
}

void runSvd(KernelContext& c) {
    const DType dtype = c.input(0).dtype();
    const auto precision =
        dtype == DType::Float64 || dtype == DType::Complex128 ? kernels::Precision::Double : kernels::Precision::Single;
    setResults(c, kernels::singularValueDecomposition(inDouble(c, 0), singularVectorsOf(c.node()), precision));
}

void runCross(KernelContext& c) {
    const auto rotated = [&](int input, Index by) {
        const Tensor& vectors = c.input(input);
        return kernels::takeRows(vectors, {vectors.count() / 3, 3, 1}, Indices{by, (by + 1) % 3, (by + 2) % 3},
                                 vectors.shape());
    };
    c.setOutput(0, apply(element::subtract, apply(element::multiply, rotated(0, 1), rotated(1, 2)),
                         apply(element::multiply, rotated(0, 2), rotated(1, 1))));
}

/// What a row leaves out is one input and one output of type T.
void addRow(OpRegistry& ops, OpDef row) {
    row.inputs = row.inputs.empty() ? "input: T" : row.inputs;
    row.outputs = row.outputs.empty() ? "output: T" : row.outputs;
    row.attributes = row.attributes.empty() ? "T: type" : row.attributes;
    row.cost = cubicCost;
    ops.add(row);
}

void addFactorizationRows(OpRegistry& ops) {
    addRow(ops, {.name = "Cholesky",
                 .summary = "The lower triangular root of positive definite matrices.",
                 .infer = inferSquare,
                 .kernel = runOnMatrices<kernels::cholesky>});
    addRow(ops, {.name = "Lu",
                 .outputs = "lu: T, p: output_idx_type",
                 .attributes = "T: type, output_idx_type: type = int32",
                 .summary = "Factors matrices, with their rows reordered, into lower and upper triangular ones.",
                 .infer = inferLu,
                 .kernel = runOnMatrices<kernels::luFactors>});
    addRow(ops, {.name = "Qr",
                 .outputs = "q: T, r: T",
                 .attributes = "full_matrices: bool = false, T: type",
                 .summary = "Factors matrices into orthonormal and upper triangular ones.",
                 .infer = inferQr,
                 .kernel = runQr});
    addRow(ops, {.name = "SelfAdjointEigV2",
                 .outputs = "e: T, v: T",
                 .attributes = "compute_v: bool = true, T: type",
                 .summary = "The eigenvalues and eigenvectors of self-adjoint matrices.",
                 .infer = inferEigen,
                 .kernel = runEigen});
    addRow(ops, {.name = "Svd",
                 .outputs = "s: T, u: T, v: T",
                 .attributes = "compute_uv: bool = true, full_matrices: bool = false, T: type",
                 .summary = "The singular value decomposition.",
                 .infer = inferSvd,
                 .kernel = runSvd});
}

void addSolverRows(OpRegistry& ops) {
    addRow(ops, {.name = "MatrixInverse",
                 .attributes = "adjoint: bool = false, T: type",
                 .summary = "The inverse of square matrices.",
                 .infer = inferSquare,
                 .kernel = runInverse});
    addRow(ops, {.name = "MatrixSolve",
                 .inputs = "matrix: T, rhs: T",
                 .attributes = "adjoint: bool = false, T: type",
                 .summary = "Solves systems of linear equations.",
                 .infer = inferSolve<merge>,
                 .kernel = runSolve});
    addRow(ops, {.name = "MatrixTriangularSolve",
                 .inputs = "matrix: T, rhs: T",
                 .attributes = "lower: bool = true, adjoint: bool = false, T: type",
                 .summary = "Solves triangular systems of linear equations.",
                 .infer = inferSolve<broadcast>,
                 .kernel = runTriangularSolve});
    addRow(ops, {.name = "MatrixSolveLs",
                 .inputs = "matrix: T, rhs: T, l2_regularizer: float64",
                 .attributes = "T: type, fast: bool = true",
                 .summary = "Solves systems of linear equations by least squares.",
                 .infer = inferLeastSquares,
                 .kernel = runLeastSquares});
}

}  // namespace

void registerLinearAlgebraOps(OpRegistry& ops) {
    addFactorizationRows(ops);
    addSolverRows(ops);
    addRow(ops, {.name = "MatrixDeterminant",
                 .summary = "The determinant of square matrices.",
                 .infer = inferOnePerMatrix,
                 .kernel = runOnMatrices<kernels::determinant>});
    addRow(ops, {.name = "LogMatrixDeterminant",
                 .outputs = "sign: T, log_abs_determinant: T",
                 .summary = "The sign of the determinant, and the logarithm of its magnitude.",
                 .infer = inferOnePerMatrix,
                 .kernel = runOnMatrices<kernels::logDeterminant>});
    addElementRow(ops, "TridiagonalSolve",
                  {"diagonals: T, rhs: T", "output: T", inferTridiagonal<3>,
                   "partial_pivoting: bool = true, perturb_singular: bool = false, T: type"},
                  "Solves systems of linear equations whose matrices have three diagonals.", runTridiagonalSolve);
    addElementRow(ops, "TridiagonalMatMul",
                  {"superdiag: T, maindiag: T, subdiag: T, rhs: T", "output: T", inferTridiagonal<1>},
                  "The product of matrices that have three diagonals and dense ones.", runTridiagonalProduct);
    addElementRow(ops, "Cross", {"a: T, b: T", "product: T", inferCross},
                  "The cross product of vectors in the last axis.", runCross);
}

}  // namespace tensorscope
