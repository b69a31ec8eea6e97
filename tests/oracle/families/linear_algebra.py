"""Matrix decompositions, solvers and Fourier transforms."""
import numpy as np
import tensorflow as tf
from drawing import COMPLEX, FLOATS, INDICES, generator


def draw_dtype(g):
    dtype = g.choice(FLOATS + COMPLEX)
    g.tolerance(1e-3 if dtype in ("float32", "complex64") else 1e-8)
    return dtype


def batch_of(g):
    return [g.size(1, 2) for _ in range(g.integer(0, 1 if g.small else 2))]


def well_conditioned(g, batch, side, dtype):
    """Shuffled rows make the solvers pivot."""
    matrices = g.values(batch + [side, side], dtype, -1, 1) / side + 2 * np.eye(side)
    return g.array(matrices[..., g.rng.permutation(side), :], dtype)


def self_adjoint(g, dtype):
    roots = well_conditioned(g, batch_of(g), g.size(), dtype)
    return roots @ roots.conj().swapaxes(-1, -2)


@generator("Cholesky")
def cholesky(g, op):
    matrices = self_adjoint(g, draw_dtype(g))
    if np.isrealobj(matrices) and g.flag(0.2):  # TensorFlow leaves the upper triangle of a failure undefined
        return tf.linalg.band_part(g.op(op, input=-matrices), -1, 0)
    return g.op(op, input=np.tril(matrices))


@generator("MatrixDeterminant", "LogMatrixDeterminant", "MatrixInverse", "Lu")
def square(g, op):
    dtype = draw_dtype(g)
    matrices = well_conditioned(g, batch_of(g), g.size(), dtype)
    if g.flag(0.1):
        g.may_be_refused()
        matrices[..., 0] = 0
    return g.op(op, input=matrices, **({"adjoint": g.flag()} if op == "MatrixInverse" else {}))


@generator("MatrixSolve")
def solve(g, op):
    dtype, batch, side = draw_dtype(g), batch_of(g), g.size()
    return g.op(op, matrix=well_conditioned(g, batch, side, dtype), rhs=g.values(batch + [side, g.size(0)], dtype),
                adjoint=g.flag())


@generator("MatrixTriangularSolve")
def triangular_solve(g, op):
    dtype, side = draw_dtype(g), g.size()
    matrices = g.array(g.values(batch_of(g) + [side, side], dtype, -1, 1) / side + 2 * np.eye(side), dtype)
    return g.op(op, matrix=matrices, rhs=g.values(batch_of(g) + [side, g.size()], dtype), lower=g.flag(),
                adjoint=g.flag())


@generator("MatrixSolveLs")
def least_squares(g, op):
    dtype, batch, rows, columns = draw_dtype(g), batch_of(g), g.size(), g.size()
    matrices = g.array(g.values(batch + [rows, columns], dtype, -0.1, 0.1) + 2 * np.eye(rows, columns), dtype)
    return g.op(op, matrix=matrices, rhs=g.values(batch + [rows, g.size()], dtype),
                l2_regularizer=np.float64(g.choice([0, 0.5])), fast=g.flag())


@generator("Qr")
def qr(g, op):
    return g.op(op, input=g.values(batch_of(g) + [g.size(), g.size()], draw_dtype(g)), full_matrices=g.flag())


# Vectors have no one sign or phase, so these two compare what the vectors multiply back to.
@generator("SelfAdjointEigV2")
def eigen(g, op):
    wants_vectors = g.flag(0.7)
    values, vectors = g.op(op, input=np.tril(self_adjoint(g, draw_dtype(g))), compute_v=wants_vectors)
    return [values, tf.matmul(vectors * values[..., None, :], vectors, adjoint_b=True)] if wants_vectors else values


@generator("Svd")
def svd(g, op):
    longest = 3 if g.small else 40
    rows, columns, wants_vectors = g.size(1, longest), g.size(1, longest), g.flag(0.7)
    matrices = g.values(batch_of(g) + [rows, columns], draw_dtype(g))
    matrices[..., columns // 2:] *= g.choice([1, 1, 0])
    s, u, v = g.op(op, input=matrices, compute_uv=wants_vectors, full_matrices=g.flag())
    if not wants_vectors:
        return s
    depth = min(rows, columns)
    product = tf.matmul(u[..., :depth] * s[..., None, :], v[..., :depth], adjoint_b=True)
    return [s, product, tf.matmul(u, u, adjoint_a=True), tf.matmul(v, v, adjoint_a=True)]


@generator("Cross")
def cross(g, op):
    dtype, shape = g.choice(FLOATS + INDICES), g.shape(max_rank=2) + [3]
    return g.op(op, a=g.values(shape, dtype), b=g.values(shape, dtype))


@generator(*(f"{kind}FFT{axes}" for kind in ("", "I", "R", "IR") for axes in ("", "2D", "3D")))
def fourier(g, op):
    real, whole = g.choice(zip(FLOATS, COMPLEX))
    g.tolerance(1e-4 if real == "float32" else 1e-9, 1e-3 if real == "float32" else 1e-9)
    axes = int(op[-2]) if op.endswith("D") else 1
    longest = (8, 3, 2)[axes - 1] if g.small else (300, 30, 9)[axes - 1]
    batch, lengths = g.shape(max_rank=0 if g.small else 1), [g.size(1, longest) for _ in range(axes)]
    if "RFFT" not in op:
        return g.op(op, input=g.values(batch + lengths, whole))
    needed = lengths[:-1] + [lengths[-1] // 2 + 1] if op.startswith("I") else lengths
    shape = batch + [size + g.choice([0, 0, 1]) for size in needed]
    if op.startswith("I"):
        return g.op(op, input=g.values(shape, whole), fft_length=g.array(lengths, "int32"), Treal=real)
    return g.op(op, input=g.values(shape, real), fft_length=g.array(lengths, "int32"), Tcomplex=whole)


@generator("TridiagonalSolve")
def tridiagonal_solve(g, op):
    dtype, batch, side, pivots = draw_dtype(g), batch_of(g), g.size(), g.flag()
    diagonals = g.values(batch + [3, side], dtype, -1, 1)
    if pivots and side % 2 == 0:  # the large elements lie beside the main diagonal, in pairs
        diagonals[..., 0, 0::2] += 4
        diagonals[..., 2, 1::2] += 4
    else:
        diagonals[..., 1, :] += 4
    return g.op(op, diagonals=diagonals, rhs=g.values(batch + [side, g.size()], dtype), partial_pivoting=pivots)


@generator("TridiagonalMatMul")
def tridiagonal_product(g, op):
    dtype, batch, side = draw_dtype(g), batch_of(g), g.size()
    diagonals = {name: g.values(batch + [1, side], dtype) for name in ("superdiag", "maindiag", "subdiag")}
    return g.op(op, rhs=g.values(batch + [side, g.size()], dtype), **diagonals)
