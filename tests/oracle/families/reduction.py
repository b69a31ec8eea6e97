"""Reductions, scans and segment ops."""
import numpy as np
from drawing import COMPLEX, FLOATS, HALVES, INDICES, INTEGERS, REALS, generator

SUMMED = FLOATS * 3 + INTEGERS + COMPLEX


def axis_of(g, rank, axis):
    return axis - rank if g.flag() else axis


def operands(g, op, shape):
    """Values whose results do not hang on the order in which they are combined."""
    if op in ("All", "Any"):
        return g.rng.random(shape) < (0.9 if op == "All" else 0.1)
    if "Max" in op or "Min" in op:
        return g.values(shape, g.choice(REALS), special=op in ("Max", "Min"))
    dtype = g.choice(FLOATS + COMPLEX if op in ("EuclideanNorm", "SegmentMean") else SUMMED)
    if dtype in ("float32", "complex64"):
        g.tolerance(1e-4, 1e-3)
    if "prod" in op.lower() and dtype not in INTEGERS:
        return g.array(1 + g.values(shape, dtype, -0.05, 0.05), dtype)
    return g.values(shape, dtype)


@generator("Sum", "Mean", "Prod", "Max", "Min", "All", "Any", "EuclideanNorm")
def reduction(g, op):
    shape = g.shape(max_rank=5)
    axes = [axis_of(g, len(shape), axis) for axis in g.sample(range(len(shape)))]
    axes = axes[0] if len(axes) == 1 and g.flag() else axes
    return g.op(op, input=np.asarray(operands(g, op, shape)), axis=g.array(axes, g.choice(INDICES)), keep_dims=g.flag())


@generator("ArgMax", "ArgMin")
def position(g, op):
    shape = g.shape(min_rank=1)
    axis = g.array(axis_of(g, len(shape), g.integer(0, len(shape) - 1)), g.choice(INDICES))
    values = g.values(shape, g.choice(REALS + ["bool"]), special=True)
    return g.op(op, input=values, dimension=axis, output_type=g.choice(INDICES))


@generator("Cumsum", "Cumprod", "CumulativeLogsumexp")
def scan(g, op):
    shape = g.shape(min_rank=1)
    axis = g.array(axis_of(g, len(shape), g.integer(0, len(shape) - 1)), g.choice(INDICES))
    values = g.values(shape, g.choice(FLOATS)) if op == "CumulativeLogsumexp" else operands(g, op, shape)
    return g.op(op, x=values, axis=axis, exclusive=g.flag(), reverse=g.flag())


def sorted_ids(g, count):
    return np.sort(g.values([count], g.choice(INDICES), 0, 5))


@generator("SegmentSum", "SegmentMean", "SegmentProd", "SegmentMax", "SegmentMin")
def sorted_segments(g, op):
    shape = g.shape(min_rank=1)
    return g.op(op, data=operands(g, op, shape), segment_ids=sorted_ids(g, shape[0]))


@generator("UnsortedSegmentSum", "UnsortedSegmentProd", "UnsortedSegmentMax", "UnsortedSegmentMin")
def unsorted_segments(g, op):
    shape, count = g.shape(), g.size()
    ids = g.values(shape[:g.integer(0, len(shape))], g.choice(INDICES), -1, count - 1)
    return g.op(op, data=operands(g, op, shape), segment_ids=ids, num_segments=g.array(count, g.choice(INDICES)))


@generator("SegmentSumV2", "SegmentProdV2", "SegmentMaxV2", "SegmentMinV2")
def counted_segments(g, op):
    shape = g.shape(min_rank=1)
    arguments = {"data": g.input(operands(g, op, shape)), "segment_ids": g.input(sorted_ids(g, shape[0])),
                 "num_segments": 7}
    return g.answer(g.op(op, **arguments), g.op("Unsorted" + op.removesuffix("V2"), **arguments))


@generator(*(f"SparseSegment{kind}{form}" for kind in ("Sum", "Mean", "SqrtN") for form in ("", "WithNumSegments")))
def sparse_segments(g, op):
    shape, count = g.shape(min_rank=1, empty=False), g.size(0, 6)
    segments = {"num_segments": g.array(g.integer(6, 7), "int32")} if op.endswith("Segments") else {}
    return g.op(op, data=g.values(shape, g.choice(FLOATS * 2 + HALVES)), segment_ids=sorted_ids(g, count),
                indices=g.values([count], g.choice(INDICES), 0, shape[0] - 1), **segments)


@generator(*(f"SparseSegment{kind}Grad{form}" for kind in ("Sum", "Mean", "SqrtN") for form in ("", "V2")))
def sparse_segments_gradient(g, op):
    ids, rows = sorted_ids(g, g.size()), g.size()
    shape = [int(ids[-1]) + 1] + g.shape(max_rank=2, empty=False)
    return g.op(op, grad=g.values(shape, g.choice(FLOATS)), segment_ids=ids,
                indices=g.values(ids.shape, g.choice(INDICES), 0, rows - 1),
                **{"dense_output_dim0" if op.endswith("V2") else "output_dim0": g.array(rows, "int32")})
