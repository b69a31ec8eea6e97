"""Sparse and ragged tensors, sets and counts."""
import math

import numpy as np
import tensorflow as tf

from drawing import COMPLEX, EVERY, FLOATS, INDICES, generator

PLAIN = FLOATS + INDICES
SET_TYPES = ["int8", "int32", "int64", "uint16", "string"]


def int64(values):
    return np.array(values, np.int64)


def dense_shape(g, min_rank=1):
    return g.shape(min_rank=min_rank, max_rank=3, empty=False)


def sparse(g, shape, dtype="float32", ordered=True, **bounds):
    """Indices, values and dense shape."""
    indices = np.argwhere(g.rng.random(shape) < g.choice([0.1, 0.5, 0.5, 0.9]))
    return indices if ordered else g.rng.permutation(indices), g.values([len(indices)], dtype, **bounds), int64(shape)


def named(prefix, parts):
    return dict(zip((prefix + name for name in ["indices", "values", "shape"]), parts))


def row_splits(g, rows, dtype="int64"):
    return g.array(np.cumsum([0] + [g.integer(0, 3) for _ in range(rows)]), dtype)


def ragged(g, levels, rows=None):
    """The splits of each level, and the values."""
    rows, dtype = g.integer(0, 4) if rows is None else rows, g.choice(INDICES)
    splits = []
    for _ in range(levels):
        splits.append(row_splits(g, rows, dtype))
        rows = splits[-1][-1]
    return splits, g.values([rows] + [g.integer(1, 2) for _ in range(g.integer(0, 2))], g.choice(EVERY))


@generator("SparseToDense")
def to_dense(g, op):
    if g.flag(0.2):
        g.may_be_refused()
    dtype, index_type, ordered = g.choice(PLAIN + ["bool", "string"]), g.choice(INDICES), g.flag()
    indices, values, shape = sparse(g, dense_shape(g), dtype, ordered)
    indices = indices[:, 0] if len(shape) == 1 and g.flag() else indices
    return g.op(op, sparse_indices=g.array(indices, index_type), output_shape=g.array(shape, index_type),
                sparse_values=g.choice([values, g.values([], dtype)]), default_value=g.values([], dtype),
                validate_indices=ordered or g.refusable)


@generator("SparseReorder")
def reorder(g, op):
    return g.op(op, **named("input_", sparse(g, dense_shape(g), g.choice(EVERY), ordered=False)))


@generator("SparseReshape")
def reshape(g, op):
    indices, _, shape = sparse(g, dense_shape(g), ordered=g.flag())
    sizes = g.choice([[-1], shape[::-1], [shape[-1], 1, -1], [math.prod(shape), 1]])
    return g.op(op, input_indices=indices, input_shape=shape, new_shape=int64(sizes))


@generator("SparseSlice", "SparseSliceGrad")
def block(g, op):
    parts = sparse(g, dense_shape(g))
    start, size = (g.values([len(parts[2])], "int64", low, high) for low, high in [(0, 2), (0, 4)])
    indices, values, shape = g.op("SparseSlice", start=start, size=size, **named("", parts))
    if op == "SparseSlice":
        return indices, values, shape
    return g.op(op, backprop_val_grad=values, input_indices=parts[0], input_start=start, output_indices=indices)


@generator("SparseSplit")
def split(g, op):
    shape = dense_shape(g)
    axis = g.integer(-len(shape), len(shape) - 1)
    return g.op(op, split_dim=int64(axis), num_split=g.integer(1, min(shape[axis], 3)),
                **named("", sparse(g, shape, g.choice(EVERY))))


@generator("SparseConcat")
def concat(g, op):
    shape, dtype = dense_shape(g), g.choice(EVERY)
    axis, parts = g.integer(-len(shape), len(shape) - 1), []
    for _ in range(g.integer(2, 3)):
        shape[axis] = g.integer(1, 3)
        parts.append(sparse(g, shape, dtype, ordered=g.flag()))
    indices, values, shapes = zip(*parts)
    return g.op(op, indices=indices, values=values, shapes=shapes, concat_dim=axis)


@generator("SparseFillEmptyRows", "SparseFillEmptyRowsGrad", "RaggedFillEmptyRows", "RaggedFillEmptyRowsGrad")
def fill_empty_rows(g, op):
    dtype = g.choice(PLAIN if op.endswith("Grad") else EVERY)
    indices, values, shape = sparse(g, dense_shape(g), dtype, ordered=g.flag())
    if op.startswith("Sparse"):
        rows = {"indices": indices, "dense_shape": shape}
    else:
        rows = {"value_rowids": np.sort(indices[:, 0]), "nrows": shape[0]}
    outputs = g.op(op.removesuffix("Grad"), values=values, default_value=g.values([], dtype), **rows)
    return g.op(op, reverse_index_map=outputs[3], grad_values=outputs[1]) if op.endswith("Grad") else outputs


@generator("SerializeSparse", "SerializeManySparse", "DeserializeSparse", "DeserializeManySparse")
def serialize(g, op):
    dtype = g.choice(PLAIN + ["string"])
    wrapper = "string" if op == "DeserializeManySparse" else g.choice(["string", "variant"])
    if "Many" in op:
        wrapped = g.op("SerializeManySparse", out_type=wrapper, **named("sparse_", sparse(g, dense_shape(g, 2), dtype)))
    else:
        rank = g.integer(1, 2)
        each = [g.op("SerializeSparse", out_type=wrapper, **named("sparse_", sparse(g, g.shape(rank), dtype)))
                for _ in range(2)]
        wrapped = g.choice([each[0], tf.stack(each), tf.stack([tf.stack(each)] * 2)])
    return g.op(op if op.startswith("De") else "DeserializeSparse", serialized_sparse=wrapped, dtype=dtype)


@generator("SparseTensorDenseMatMul")
def product(g, op):
    (rows, inner, columns), dtype = g.shape(3, empty=False), g.choice(FLOATS + COMPLEX + ["int32"])
    flip_a, flip_b = g.flag(), g.flag()
    indices, values, shape = sparse(g, [inner, rows] if flip_a else [rows, inner], dtype, ordered=g.flag())
    g.tolerance(1e-4)
    return g.op(op, b=g.values([columns, inner] if flip_b else [inner, columns], dtype), adjoint_a=flip_a,
                adjoint_b=flip_b, **named("a_", (g.array(indices, g.choice(INDICES)), values, shape)))


@generator("SparseTensorDenseAdd")
def add_dense(g, op):
    shape, dtype = dense_shape(g), g.choice(PLAIN + COMPLEX)
    return g.op(op, b=g.values(shape, dtype), **named("a_", sparse(g, shape, dtype)))


@generator("SparseDenseCwiseAdd", "SparseDenseCwiseMul", "SparseDenseCwiseDiv")
def entrywise(g, op):
    shape, dtype = dense_shape(g), g.choice(PLAIN)
    part = [1 if g.flag(0.3) else size for size in shape[g.integer(0, len(shape)):]]
    return g.op(op, dense=g.values(part, dtype, low=1), **named("sp_", sparse(g, shape, dtype)))


@generator("SparseAdd", "SparseAddGrad", "SparseSparseMaximum", "SparseSparseMinimum")
def pair(g, op):
    shape, dtype = dense_shape(g), g.choice(PLAIN)
    operands = {**named("a_", sparse(g, shape, dtype)), **named("b_", sparse(g, shape, dtype))}
    if op.startswith("SparseSparse"):
        return g.op(op, **operands)
    total = g.op("SparseAdd", thresh=g.array(g.integer(0, 2), dtype), **operands)
    if op == "SparseAdd":
        return total
    return g.op(op, backprop_val_grad=total[1], a_indices=operands["a_indices"], b_indices=operands["b_indices"],
                sum_indices=total[0])


@generator("SparseReduceSum", "SparseReduceSumSparse", "SparseReduceMax", "SparseReduceMaxSparse")
def reduction(g, op):
    shape = dense_shape(g)
    axes = [axis - g.choice([0, len(shape)]) for axis in g.sample(range(len(shape)), g.integer(1, len(shape)))]
    g.tolerance(1e-3)
    return g.op(op, reduction_axes=g.array(axes, "int32"), keep_dims=g.flag(),
                **named("input_", sparse(g, shape, g.choice(PLAIN), ordered=g.flag())))


@generator("SparseSoftmax")
def softmax(g, op):
    return g.op(op, **named("sp_", sparse(g, dense_shape(g, 2), g.choice(FLOATS))))


@generator("DenseToDenseSetOperation", "DenseToSparseSetOperation", "SparseToSparseSetOperation")
def set_operation(g, op):
    grid, dtype, sets = dense_shape(g)[:2], g.choice(SET_TYPES), {}
    for name, is_dense in [("set1", op.startswith("Dense")), ("set2", "ToDense" in op)]:
        shape = grid + [g.integer(1, 4)]
        sets.update({name: g.values(shape, dtype, -2, 2)} if is_dense
                    else named(name + "_", sparse(g, shape, dtype, low=-2, high=2)))
    return g.op(op, set_operation=g.choice(["a-b", "b-a", "union", "intersection"]), **sets)


@generator("SetSize")
def set_size(g, op):
    return g.op(op, **named("set_", sparse(g, dense_shape(g, 2), g.choice(SET_TYPES), low=0, high=2)))


@generator("EditDistance")
def edit_distance(g, op):
    grid, dtype = dense_shape(g)[:2], g.choice(INDICES + ["string"])
    hypothesis, truth = (sparse(g, grid + [g.integer(1, 5)], dtype, low=0, high=2) for _ in range(2))
    return g.op(op, normalize=g.flag(), **named("hypothesis_", hypothesis), **named("truth_", truth))


@generator("Bincount", "DenseBincount", "SparseBincount", "RaggedBincount", "DenseCountSparseOutput",
           "SparseCountSparseOutput", "RaggedCountSparseOutput")
def count(g, op):
    dtype, shape = "int32" if op == "Bincount" else g.choice(INDICES), dense_shape(g)[:2]
    if op.startswith("Sparse"):
        indices, values, sizes = sparse(g, shape, dtype, low=0)
        arguments = {"indices": indices, "values": values, "dense_shape": sizes}
    elif op.startswith("Ragged"):
        splits = row_splits(g, shape[0])
        values = g.values([splits[-1]], dtype, 0)
        arguments = {"splits": splits, "values": values}
    else:
        values = g.values(shape, dtype, 0)
        arguments = {{"Bincount": "arr", "DenseBincount": "input"}.get(op, "values"): values}
    if op.endswith("Output"):
        arguments.update(minlength=g.choice([-1, 4, 12]), maxlength=g.choice([-1, 6, 14]))
    else:
        arguments["size"] = g.array(g.integer(0, 11), dtype)
    if op != "Bincount":
        arguments["binary_output"] = g.flag(0.3)
    is_weighted = g.flag() and not arguments.get("binary_output")
    g.tolerance(1e-4)
    return g.op(op, weights=g.values(values.shape if is_weighted else [0], g.choice(PLAIN)), **arguments)


@generator("HistogramFixedWidth")
def histogram(g, op):
    dtype = g.choice(PLAIN)
    return g.op(op, values=g.values(g.shape(), dtype), value_range=g.array([g.real(-4, -1), g.real(1, 5)], dtype),
                nbins=g.array(g.size(), "int32"), dtype=g.choice(INDICES))


@generator("RaggedRange")
def ragged_range(g, op):
    dtype, rows = g.choice(PLAIN), g.integer(0, 4)
    starts, limits = (g.values(g.choice([[], [rows]]), dtype) for _ in range(2))
    deltas = g.values(g.choice([[], [rows]]), dtype, 1, 2) * g.choice([1, -1])
    return g.op(op, starts=starts, limits=limits, deltas=g.array(deltas, dtype), Tsplits=g.choice(INDICES))


@generator("RaggedGather")
def ragged_gather(g, op):
    levels, rows, shape = g.integer(1, 2), g.integer(1, 4), [g.integer(0, 3) for _ in range(g.integer(0, 2))]
    splits, values = ragged(g, levels, rows)
    return g.op(op, params_nested_splits=splits, params_dense_values=values, OUTPUT_RAGGED_RANK=levels + len(shape) - 1,
                indices=g.values(shape, g.choice(INDICES), 0, rows - 1))


@generator("RaggedTensorToSparse")
def ragged_to_sparse(g, op):
    splits, values = ragged(g, g.integer(1, 3))
    return g.op(op, rt_nested_splits=splits, rt_dense_values=values)


@generator("RaggedTensorToTensor")
def ragged_to_tensor(g, op):
    splits, values = ragged(g, g.integer(1, 2))
    partitions, kinds = splits, ["ROW_SPLITS"] * len(splits)
    if g.flag():
        rows = [np.repeat(np.arange(len(level) - 1), np.diff(level)) for level in splits]
        partitions = [g.array(part, splits[0].dtype) for part in [len(splits[0]) - 1] + rows]
        kinds = ["FIRST_DIM_SIZE"] + ["VALUE_ROWIDS"] * len(splits)
    inner = list(values.shape[1:])
    shape = g.choice([-1, [g.choice([-1, g.integer(0, 4)]) for _ in range(len(splits) + 1)] + inner])
    default = g.values(inner[g.integer(0, len(inner)):], "string" if values.dtype == object else values.dtype)
    return g.op(op, shape=g.array(shape, g.choice(INDICES)), values=values, default_value=default,
                row_partition_tensors=partitions, row_partition_types=kinds)


@generator("RaggedTensorToVariant", "RaggedTensorFromVariant")
def ragged_variant(g, op):
    levels, is_batched, repeats = g.integer(0, 2), g.flag(), g.flag(0.3)
    splits, values = ragged(g, levels, g.integer(1, 4))
    values, index_type = g.input(values), splits[0].dtype if splits else "int64"
    encoded = g.op("RaggedTensorToVariant", rt_nested_splits=splits, rt_dense_values=values, batched_input=is_batched)
    return g.op("RaggedTensorFromVariant", encoded_ragged=tf.stack([encoded] * 2) if repeats else encoded,
                input_ragged_rank=-1, output_ragged_rank=levels + repeats, Tvalues=values.dtype, Tsplits=index_type)
