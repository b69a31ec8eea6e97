"""Shapes, slices, joins, gathers, scatters, diagonals and searches."""
import math

import numpy as np
import tensorflow as tf

from drawing import COMPLEX, EVERY, FLOATS, HALVES, INDICES, NUMBERS, REALS, generator

SUMMABLE = FLOATS + INDICES + COMPLEX


def anything(g, shape):
    return g.values(shape, g.choice(EVERY))


def integers(g, values):
    return g.array(values, g.choice(INDICES))


def any_axis(g, rank):
    return g.integer(-rank, rank - 1)


def with_size(shape, axis, size):
    shape = list(shape)
    shape[axis] = size
    return shape


def maybe_spoiled(g, values):
    """Now and then one of the numbers is changed, which TensorFlow may refuse."""
    values = np.array(values, np.int64)
    if values.size and g.flag(0.15):
        g.may_be_refused()
        values.flat[g.integer(0, values.size - 1)] += g.choice([-7, -2, -1, 1, 2, 7])
    return values


def coordinates(g, batch, sizes):
    return g.rng.integers(0, np.array(sizes, np.int64), list(batch) + [len(sizes)])


@generator("Shape", "Size")
def shape_of(g, op):
    return g.op(op, input=anything(g, g.shape()), out_type=g.choice(INDICES))


@generator("ShapeN")
def shapes_of(g, op):
    return g.op(op, input=[g.values(g.shape()) for _ in range(g.integer(1, 3))], out_type=g.choice(INDICES))


@generator("Rank")
def rank_of(g, op):
    return g.op(op, input=anything(g, g.shape()))


@generator("Reshape")
def reshape(g, op):
    shape = g.shape()
    sizes = g.sample(shape, len(shape))
    cut = g.integer(0, len(sizes))
    sizes = [math.prod(sizes[:cut])] + sizes[cut:]
    if g.flag():
        sizes[g.integer(0, len(sizes) - 1)] = -1
    sizes = integers(g, maybe_spoiled(g, sizes))
    return g.op(op, tensor=anything(g, shape), shape=sizes)


@generator("Reshape")
def reshape_by_own_sizes(g, op):
    x = g.input(g.values(g.shape(3, empty=False)))
    sizes = tf.shape(x)
    ways = [tf.stack([sizes[0], -1]), tf.concat([sizes[1:], sizes[:1], [1]], 0), tf.gather(sizes, [2, 0, 1]),
            sizes[::-1], tf.stack(tf.unstack(sizes, 3)[::-1]), tf.pad(sizes, [[1, 0]], constant_values=1)]
    return g.op(op, tensor=x, shape=g.choice(ways))


@generator("ExpandDims")
def expand_dims(g, op):
    shape = g.shape()
    axis = integers(g, maybe_spoiled(g, any_axis(g, len(shape) + 1)))
    return g.op(op, input=anything(g, shape), axis=axis)


@generator("Squeeze")
def squeeze(g, op):
    shape = [1 if g.flag() else size for size in g.shape()]
    axes = g.sample(axis - g.choice([0, len(shape)]) for axis, size in enumerate(shape) if size == 1)
    return g.op(op, input=anything(g, shape), axis=axes)


@generator("Bitcast")
def bitcast(g, op):
    source, target = tf.as_dtype(g.choice(NUMBERS)), tf.as_dtype(g.choice(NUMBERS))
    shape = g.shape(max_rank=3) + ([target.size // source.size] if target.size > source.size else [])
    g.tolerance(0)
    return g.op(op, input=g.values(shape, source), type=target)


@generator("BroadcastArgs", "BroadcastGradientArgs")
def broadcast_args(g, op):
    dtype = g.choice(INDICES)
    a, b = g.broadcast_shapes()
    return g.op(op, s0=g.array(a, dtype), s1=g.array(b, dtype))


@generator("Fill")
def fill(g, op):
    return g.op(op, dims=integers(g, maybe_spoiled(g, g.shape())), value=anything(g, []))


@generator("Empty")
def empty(g, op):
    return g.op(op, shape=g.array(g.shape(), "int32"), dtype=g.choice(FLOATS + INDICES + ["bool", "string"]), init=True)


@generator("ZerosLike", "OnesLike")
def like(g, op):
    return g.op(op, x=g.values(g.shape(), g.choice(EVERY if op == "ZerosLike" else NUMBERS + ["bool"])))


@generator("Range")
def number_range(g, op):
    dtype = g.choice(FLOATS + INDICES)
    start, delta = g.real(-9, 9), g.choice([-1, 1]) * g.choice([1, 2, 3, 0.1, g.real(0.2, 3)])
    limit = start + delta * g.choice([g.size(0), g.real(0, 6)])
    if g.flag(0.1):
        g.may_be_refused()
        delta = g.choice([0, -delta])
    return g.op(op, start=g.array(start, dtype), limit=g.array(limit, dtype), delta=g.array(delta, dtype))


@generator("LinSpace")
def lin_space(g, op):
    dtype = g.choice(FLOATS)
    return g.op(op, start=g.values([], dtype), stop=g.values([], dtype), num=integers(g, g.size()))


@generator("OneHot")
def one_hot(g, op):
    shape, depth, dtype = g.shape(max_rank=2), g.integer(0, 4), g.choice(EVERY)
    return g.op(op, indices=g.values(shape, g.choice(INDICES + ["uint8"]), -1, depth), depth=g.array(depth, "int32"),
                on_value=g.values([], dtype), off_value=g.values([], dtype), axis=g.integer(-1, len(shape)))


@generator("Pack")
def pack(g, op):
    shape, dtype = g.shape(max_rank=3), g.choice(EVERY)
    return g.op(op, values=[g.values(shape, dtype) for _ in range(g.integer(1, 3))], axis=any_axis(g, len(shape) + 1))


@generator("Unpack")
def unpack(g, op):
    shape = g.shape(min_rank=1)
    axis, count = any_axis(g, len(shape)), g.integer(1, 3)
    return g.op(op, value=anything(g, with_size(shape, axis, count)), num=count, axis=axis)


@generator("Concat", "ConcatV2", "ConcatOffset")
def concat(g, op):
    shape, dtype = g.shape(min_rank=1), g.choice(EVERY)
    axis = any_axis(g, len(shape))
    shapes = [with_size(shape, axis, g.integer(0, 3)) for _ in range(g.integer(2, 3))]
    if op == "ConcatOffset":
        return g.op(op, concat_dim=g.array(axis, "int32"), shape=[g.array(sizes, "int32") for sizes in shapes])
    along = {"concat_dim": g.array(axis, "int32")} if op == "Concat" else {"axis": integers(g, axis)}
    return g.op(op, values=[g.values(sizes, dtype) for sizes in shapes], **along)


@generator("ParallelConcat")
def parallel_concat(g, op):
    shape, count = g.shape(max_rank=2, empty=False), g.integer(1, 3)
    return g.op(op, values=[g.fed(g.values([1] + shape), [1] + shape) for _ in range(count)], shape=[count] + shape)


@generator("Split")
def split(g, op):
    shape, count = g.shape(min_rank=1), g.integer(1, 3)
    axis = any_axis(g, len(shape))
    value = anything(g, with_size(shape, axis, count * g.integer(0, 2)))
    return g.op(op, axis=g.array(axis, "int32"), value=value, num_split=count)


@generator("SplitV")
def split_by_sizes(g, op):
    shape, sizes = g.shape(min_rank=1), [g.integer(0, 3) for _ in range(g.integer(2, 3))]
    axis = any_axis(g, len(shape))
    value = anything(g, with_size(shape, axis, sum(sizes)))
    if g.flag():
        sizes[g.integer(0, len(sizes) - 1)] = -1
    return g.op(op, size_splits=integers(g, maybe_spoiled(g, sizes)), value=value, axis=g.array(axis, "int32"),
                num_split=len(sizes))


@generator("Slice")
def block(g, op):
    shape, dtype = g.shape(), g.choice(INDICES)
    begin = [g.integer(0, size) // g.integer(1, 3) for size in shape]
    sizes = [-1 if g.flag(0.3) else g.integer(min(1, size - start), size - start) for size, start in zip(shape, begin)]
    sizes = g.array(maybe_spoiled(g, sizes), dtype)
    return g.op(op, input=anything(g, shape), begin=g.array(begin, dtype), size=sizes)


def slice_arguments(g, rank):
    entries, dtype = g.integer(0, rank + 1), g.choice(INDICES)
    limits = np.iinfo(dtype)

    def mask(chance):
        return sum(g.flag(chance) << entry for entry in range(entries))
    shrink = mask(0.25)
    strides = [1 if shrink >> entry & 1 else g.choice([1, 1, 1, 2, 3, -1, -2]) for entry in range(entries)]
    ends = [g.choice([g.integer(-4, 5), limits.max if stride > 0 else limits.min]) for stride in strides]
    return dict(begin=g.values([entries], dtype, -2, 1), end=g.array(ends, dtype), strides=g.array(strides, dtype),
                begin_mask=mask(0.4), end_mask=mask(0.4), new_axis_mask=mask(0.15), shrink_axis_mask=shrink,
                ellipsis_mask=1 << g.integer(0, entries) if g.flag(0.3) else 0)


@generator("StridedSlice", "StridedSliceGrad", "TensorStridedSliceUpdate")
def strided_slice(g, op):
    if op == "StridedSlice" and g.flag(0.15):
        g.may_be_refused()
    shape = g.shape(min_rank=1)
    x, arguments = anything(g, shape), slice_arguments(g, len(shape))
    if op == "StridedSlice":
        return g.op(op, input=x, **arguments)
    sliced = tf.raw_ops.StridedSlice(input=tf.zeros(shape), **arguments).shape.as_list()
    if op == "StridedSliceGrad":
        return g.op(op, shape=g.array(shape, arguments["end"].dtype), dy=g.values(sliced), **arguments)
    return g.op(op, input=g.values(shape), value=g.values(sliced[g.integer(0, len(sliced)):]), **arguments)


@generator("Pad", "PadV2")
def pad(g, op):
    shape, dtype = g.shape(), g.choice(EVERY)
    paddings = integers(g, maybe_spoiled(g, g.values([len(shape), 2], "int32", 0, 1 if g.small else 2)))
    value = {"constant_values": g.values([], dtype)} if op == "PadV2" else {}
    return g.op(op, input=g.values(shape, dtype), paddings=paddings, **value)


@generator("MirrorPad", "MirrorPadGrad")
def mirror_pad(g, op):
    shape, skipped = g.shape(min_rank=1, max_rank=3, empty=False), g.integer(0, 1)
    paddings = np.array([[g.integer(0, min(size - skipped, 3)) for _ in range(2)] for size in shape])
    x = anything(g, shape) if op == "MirrorPad" else g.values(shape + paddings.sum(1), g.choice(SUMMABLE))
    return g.op(op, input=x, paddings=integers(g, paddings), mode=["SYMMETRIC", "REFLECT"][skipped])


@generator("Transpose", "ConjugateTranspose")
def transpose(g, op):
    shape = g.shape(max_rank=5)
    x = g.values(shape, g.choice(EVERY if op == "Transpose" else SUMMABLE))
    return g.op(op, x=x, perm=integers(g, g.rng.permutation(len(shape))))


@generator("InvertPermutation")
def invert_permutation(g, op):
    return g.op(op, x=integers(g, maybe_spoiled(g, g.rng.permutation(g.size(0)))))


@generator("Tile")
def tile(g, op):
    shape = g.shape(max_rank=3)
    return g.op(op, input=anything(g, shape), multiples=integers(g, [g.choice([0, 1, 1, 1, 2, 2, 3]) for _ in shape]))


@generator("BroadcastTo")
def broadcast_to(g, op):
    a, b = g.broadcast_shapes()
    return g.op(op, input=anything(g, a), shape=integers(g, np.broadcast_shapes(a, b)))


@generator("Reverse", "ReverseV2")
def reverse(g, op):
    shape = g.shape()
    if op == "Reverse":
        return g.op(op, tensor=anything(g, shape), dims=g.values([len(shape)], "bool"))
    axes = [axis - g.choice([0, len(shape)]) for axis in g.sample(range(len(shape)))]
    return g.op(op, tensor=anything(g, shape), axis=integers(g, axes))


@generator("ReverseSequence")
def reverse_sequence(g, op):
    shape = g.shape(min_rank=2)
    batch, sequence = g.sample(range(len(shape)), 2)
    lengths = g.values([shape[batch]], g.choice(INDICES), 0, shape[sequence])
    return g.op(op, input=anything(g, shape), seq_lengths=lengths, seq_dim=sequence, batch_dim=batch)


@generator("Roll")
def roll(g, op):
    shape, count = g.shape(min_rank=1), g.choice([[], [1], [3]])
    axes = g.values(count, g.choice(INDICES), -len(shape), len(shape) - 1)
    return g.op(op, input=anything(g, shape), shift=g.values(count, g.choice(INDICES)), axis=axes)


@generator("SpaceToDepth", "DepthToSpace")
def depth_trade(g, op):
    (n, h, w, c), size = g.shape(4), g.integer(2, 2 if g.small else 3)
    x = anything(g, [n, h * size, w * size, c] if op == "SpaceToDepth" else [n, h, w, c * size * size])
    result = g.op(op, input=x, block_size=size)
    if g.flag():
        return result
    first = g.op(op, input=x.transpose(0, 3, 1, 2), block_size=size, data_format="NCHW")
    return g.answer(first, tf.transpose(result, [0, 3, 1, 2]))


@generator("SpaceToBatch", "SpaceToBatchND", "BatchToSpace", "BatchToSpaceND")
def batch_trade(g, op):
    if op.endswith("ND"):
        sizes, rest = [g.integer(1, 3) for _ in range(g.integer(1, 3))], g.shape(max_rank=1)
        arguments = {"block_shape": integers(g, sizes)}
    else:
        sizes, rest = [g.integer(2, 3)] * 2, g.shape(1)
        arguments = {"block_size": sizes[0]}
    batch, *blocks = (g.integer(1, 2) for _ in range(len(sizes) + 1))
    padded = np.multiply(blocks, sizes)
    margins = g.rng.integers(0, padded[:, None] // 2, [len(sizes), 2], endpoint=True)
    if op.startswith("Space"):
        shape, arguments["paddings"] = [batch, *(padded - margins.sum(1))], integers(g, margins)
    else:
        shape, arguments["crops"] = [batch * math.prod(sizes), *blocks], integers(g, margins)
    return g.op(op, input=g.values(shape + rest, g.choice(REALS)), **arguments)


@generator("Gather", "GatherV2")
def gather(g, op):
    shape = g.shape(min_rank=1, empty=False)
    axis = g.integer(0, len(shape) - 1) if op == "GatherV2" else 0
    batch = g.integer(0, axis)
    indices = g.values(shape[:batch] + g.shape(max_rank=2)[:5 - len(shape)], "int32", 0, shape[axis] - 1)
    indices = integers(g, maybe_spoiled(g, indices[(slice(None),) * batch + (slice(4),) * (indices.ndim - batch)]))
    along = {"axis": integers(g, axis - g.choice([0, len(shape)])), "batch_dims": batch} if op == "GatherV2" else {}
    return g.op(op, params=anything(g, shape), indices=indices, **along)


def bad_indices_policy(g):
    return {"bad_indices_policy": "IGNORE"} if g.flag(0.3) else {}


@generator("GatherNd")
def gather_nd(g, op):
    shape = g.shape(min_rank=1, empty=False)
    batch = [g.integer(0, 3) for _ in range(g.integer(0, 2))]
    indices = integers(g, maybe_spoiled(g, coordinates(g, batch, shape[:g.integer(0, len(shape))])))
    return g.op(op, params=anything(g, shape), indices=indices, **bad_indices_policy(g))


@generator("ScatterNd", "TensorScatterUpdate", "TensorScatterAdd", "TensorScatterSub", "TensorScatterMin",
           "TensorScatterMax", "ScatterNdNonAliasingAdd")
def scatter_nd(g, op):
    shape, batch = g.shape(min_rank=1, empty=False), [g.integer(1, 3) for _ in range(g.integer(1, 2))]
    depth = g.integer(1, len(shape))
    dtype = g.choice(EVERY if op.endswith("Update") else REALS if op.endswith(("Min", "Max")) else NUMBERS)
    indices = integers(g, maybe_spoiled(g, coordinates(g, batch, shape[:depth])))
    if op == "ScatterNd":
        target = {"shape": g.array(shape, indices.dtype)}
    else:
        target = {"tensor" if op.startswith("Tensor") else "input": g.values(shape, dtype)}
    if dtype in HALVES:
        g.tolerance(0.1)
    return g.op(op, indices=indices, updates=g.values(batch + shape[depth:], dtype), **target, **bad_indices_policy(g))


@generator("InplaceUpdate", "InplaceAdd", "InplaceSub")
def inplace(g, op):
    shape, count, dtype = g.shape(min_rank=1, empty=False), g.integer(0, 3), g.choice(SUMMABLE)
    x = g.op("DeepCopy", x=g.values(shape, dtype))
    return g.op(op, x=x, i=g.values([count], "int32"), v=g.values([count] + shape[1:], dtype))


@generator("DynamicPartition")
def dynamic_partition(g, op):
    shape, count = g.shape(), g.integer(1, 3)
    partitions = g.values(shape[:g.integer(0, len(shape))], "int32", 0, count - 1)
    return g.op(op, data=anything(g, shape), partitions=partitions, num_partitions=count)


@generator("DynamicStitch", "ParallelDynamicStitch")
def dynamic_stitch(g, op):
    rest, dtype, rows = g.shape(max_rank=2), g.choice(EVERY), g.integer(1, 6)
    indices = np.split(g.array(g.rng.permutation(rows), "int32"), [g.integer(0, rows)])
    if op == "DynamicStitch":
        indices.append(g.values(g.choice([[], [2, 2]]), "int32", 0, rows - 1))
    return g.op(op, indices=indices, data=[g.values(list(part.shape) + rest, dtype) for part in indices])


@generator("Diag", "DiagPart")
def diag(g, op):
    shape = [g.integer(1, 3) for _ in range(g.integer(1, 2))]
    dtype = g.choice(SUMMABLE)
    return g.op(op, **{"diagonal": g.values(shape, dtype)} if op == "Diag" else {"input": g.values(shape * 2, dtype)})


@generator(*(f"Matrix{name}{version}" for name in ["Diag", "DiagPart", "SetDiag"] for version in ["", "V2", "V3"]))
def matrix_diag(g, op):
    shape, dtype = g.shape(min_rank=2, empty=False), g.choice(NUMBERS + ["bool"])
    *batch, rows, columns = shape
    low = high = 0
    band = {}
    if op.endswith(("V2", "V3")):
        low, high = sorted(g.integer(1 - rows, columns - 1) for _ in range(2))
        band["k"] = g.array(low if low == high and g.flag() else [low, high], "int32")
        if "Set" not in op:
            band["padding_value"] = g.values([], dtype)
    if op.endswith("V3"):
        band["align"] = g.choice(["LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT"])
    packed = batch + [high - low + 1] * (low != high) + [min(rows + min(high, 0), columns - max(low, 0))]
    if "Part" in op:
        return g.op(op, input=g.values(shape, dtype), **band)
    if "Set" in op:
        return g.op(op, input=g.values(shape, dtype), diagonal=g.values(packed, dtype), **band)
    if band:
        band.update(num_rows=g.array(g.choice([rows, -1]), "int32"), num_cols=g.array(g.choice([columns, -1]), "int32"))
    return g.op(op, diagonal=g.values(packed, dtype), **band)


@generator("MatrixBandPart")
def band_part(g, op):
    shape, dtype = g.shape(min_rank=2), g.choice(INDICES)
    below, above = (g.array(g.integer(-1, size), dtype) for size in shape[-2:])
    return g.op(op, input=g.values(shape, g.choice(NUMBERS + ["bool"])), num_lower=below, num_upper=above)


def long_rows(g):
    return g.shape(max_rank=1) + [g.size() * (1 if g.small else g.choice([1, 1, 60]))]


@generator("TopKV2")
def top_k(g, op):
    shape = long_rows(g)
    k = g.array(maybe_spoiled(g, g.integer(0, g.choice([1, shape[-1]]))), "int32")
    return g.op(op, input=g.values(shape, g.choice(REALS)), k=k, index_type=g.choice(INDICES))


@generator("ApproxTopK")
def approximate_top_k(g, op):
    shape = g.shape(min_rank=1, empty=False)
    axis, sign = any_axis(g, len(shape)), g.choice([1, -1])
    x, k = g.values(shape), g.integer(1, shape[axis])
    order = np.argsort(-sign * x, axis, kind="stable").take(range(k), axis)
    values, indices = g.op(op, input=x, k=k, reduction_dimension=axis, is_max_k=sign > 0)
    return (g.answer(values, g.constant(np.take_along_axis(x, order, axis))),
            g.answer(indices, g.constant(g.array(order, "int32"))))


@generator("NthElement")
def nth_element(g, op):
    shape = long_rows(g)
    return g.op(op, input=g.values(shape, g.choice(REALS)), n=g.values([], "int32", 0, shape[-1] - 1), reverse=g.flag())


@generator("LowerBound", "UpperBound")
def bound(g, op):
    (rows, length), dtype = g.shape(2), g.choice(FLOATS + INDICES + ["uint8", "float16"])
    return g.op(op, sorted_inputs=np.sort(g.values([rows, length], dtype)),
                values=g.values([rows, g.size()], dtype, special=True), out_type=g.choice(INDICES))


@generator("Bucketize")
def bucketize(g, op):
    boundaries = sorted(g.choice([g.real(-3, 3), g.integer(-3, 3)]) for _ in range(g.size(0)))
    return g.op(op, input=g.values(g.shape(), g.choice(FLOATS + INDICES), special=True), boundaries=boundaries)


@generator("Where")
def where(g, op):
    dtype = g.choice(["bool"] * 4 + SUMMABLE + ["uint8"])
    return g.op(op, condition=g.array(g.values(g.shape(min_rank=1), "int32", -1, 1), dtype))


@generator("UnravelIndex")
def unravel_index(g, op):
    shape, dtype = g.shape(min_rank=1, empty=False), g.choice(INDICES)
    return g.op(op, indices=g.values(g.choice([[], [g.size()]]), dtype, 0, math.prod(shape) - 1),
                dims=g.array(shape, dtype))


def repeating(g, shape, dtype):
    return g.rng.choice(g.values([g.size()], dtype, special=dtype in FLOATS), shape)


@generator("Unique", "UniqueWithCounts", "UniqueV2", "UniqueWithCountsV2")
def unique(g, op):
    shape, along = [g.size(0) * 2], {}
    if op.endswith("V2"):
        shape = g.shape(min_rank=1, max_rank=3, empty=False)
        along["axis"] = integers(g, [] if len(shape) == 1 and g.flag() else [any_axis(g, len(shape))])
    return g.op(op, x=repeating(g, shape, g.choice(REALS + ["bool", "string"])), out_idx=g.choice(INDICES), **along)


@generator("ListDiff")
def list_diff(g, op):
    x, y = np.split(repeating(g, [g.size(3)], g.choice(FLOATS + INDICES + ["string"])), [g.size(0)])
    return g.op(op, x=x, y=y, out_idx=g.choice(INDICES))
