"""Variables, optimizers, tables and assertions."""
import math
import re

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from drawing import COMPLEX, EVERY, FLOATS, HALVES, INDICES, NUMBERS, generator


def arguments_of(op):
    return op_def_registry.get(op).input_arg


class Variable:
    """A variable in the form, ref or resource, that an op takes."""

    def __init__(self, g, op, value, name="v"):
        self.g, self.dtype = g, tf.as_dtype(tf.string if value.dtype == object else value.dtype)
        self.is_ref = arguments_of(op)[0].is_ref
        if self.is_ref:
            self.tensor = g.op("VariableV2", shape=value.shape, dtype=self.dtype)
            g.target(g.op("Assign", ref=self.tensor, value=value))
        else:
            self.tensor = g.op("VarHandleOp", shape=value.shape, dtype=self.dtype, shared_name=name)
            g.target(g.op("AssignVariableOp", resource=self.tensor, value=value))

    def read(self):
        if self.is_ref:
            return tf.identity(self.tensor)
        return self.g.op("ReadVariableOp", resource=self.tensor, dtype=self.dtype)

    def after(self, op, **arguments):
        self.g.target(self.g.op(op, **{arguments_of(op)[0].name: self.tensor}, **arguments))
        return self.read()


@generator("Assign", "AssignVariableOp", "ReadVariableOp", "VariableV2", "VarHandleOp")
def assign(g, op):
    op = "Assign" if op in ("Assign", "VariableV2") else "AssignVariableOp"
    shape, dtype = g.shape(), g.choice(EVERY)
    return Variable(g, op, g.values(shape, dtype)).after(op, value=g.values(shape, dtype))


@generator("Assign", "AssignVariableOp")
def assign_another_shape(g, op):
    g.may_be_refused()
    if op == "Assign":
        variable = g.op("VariableV2", shape=tf.TensorShape(None), dtype="float32")
        g.target(g.op(op, ref=variable, value=g.values([2]), validate_shape=False))
        g.target(g.op(op, ref=variable, value=g.values([g.size(2, 3)]), validate_shape=g.flag()))
        return tf.identity(variable)
    variable = g.op("VarHandleOp", shape=tf.TensorShape(None), dtype="float32", shared_name="v")
    g.target(g.op(op, resource=variable, value=g.values([2])))
    g.target(g.op(op, resource=variable, value=g.values([g.size(2, 3)]), validate_shape=g.flag()))
    return g.op("ReadVariableOp", resource=variable, dtype="float32")


@generator("Variable")
def first_variable(g, op):
    value = g.values(g.shape())
    return tf.identity(g.op("Assign", ref=g.op(op, shape=value.shape, dtype="float32"), value=value))


@generator("TemporaryVariable", "DestroyTemporaryVariable")
def temporary(g, op):
    shape = g.shape()
    ref = g.op("TemporaryVariable", shape=shape, dtype="float32", var_name="t")
    ref = g.op("AssignAdd", ref=g.op("Assign", ref=ref, value=g.values(shape)), value=g.values(shape))
    return g.op("DestroyTemporaryVariable", ref=ref, var_name="t")


@generator("IsVariableInitialized")
def is_initialized(g, op):
    ref = g.op("VariableV2", shape=[2], dtype="float32")
    if g.flag():
        g.target(g.op("Assign", ref=ref, value=g.values([2])))
    return g.op(op, ref=ref)


@generator("VarIsInitializedOp", "DestroyResourceOp", "DisableCopyOnRead")
def destroy(g, op):
    handle = Variable(g, "ReadVariableOp", g.values(g.shape())).tensor
    if op != "VarIsInitializedOp":
        g.target(g.op(op, resource=handle))
    return g.op("VarIsInitializedOp", resource=handle)


@generator("VariableShape")
def variable_shape(g, op):
    return g.op(op, input=Variable(g, op, g.values(g.shape())).tensor, out_type=g.choice(INDICES))


@generator("RefSelect")
def select(g, op):
    refs = [Variable(g, "Assign", g.values([2])).tensor for _ in range(3)]
    return tf.identity(g.op(op, index=np.int32(g.integer(0, 2)), inputs=refs))


@generator("CountUpTo", "ResourceCountUpTo")
def count_up(g, op):
    g.may_be_refused()
    counter = Variable(g, op, g.values([], g.choice(INDICES), 0, 3))
    arguments = {"ref": counter.tensor} if counter.is_ref else {"resource": counter.tensor, "T": counter.dtype}
    g.target(g.op(op, limit=4, **arguments))
    return g.op(op, limit=4, **arguments)


@generator("AssignAdd", "AssignSub", "AssignAddVariableOp", "AssignSubVariableOp")
def increment(g, op):
    shape, dtype = g.shape(), g.choice(NUMBERS)
    return Variable(g, op, g.values(shape, dtype)).after(op, value=g.values(shape, dtype, special=True))


def both_forms(*names):
    return [prefix + name for name in names for prefix in ("", "Resource")]


def scattered_dtype(g, op):
    return g.choice(EVERY if "Update" in op else FLOATS + INDICES + ["float16"])


@generator(*both_forms(*(f"Scatter{how}" for how in ("Update", "Add", "Sub", "Mul", "Div", "Min", "Max"))))
def scatter(g, op):
    shape, dtype = [g.size()] + g.shape(max_rank=2), scattered_dtype(g, op)
    indices = g.values([g.size(0, 2) for _ in range(g.integer(0, 2))], g.choice(INDICES), 0, shape[0] - 1)
    updates = g.values([] if g.flag(0.2) else list(indices.shape) + shape[1:], dtype, 1, 3)
    return Variable(g, op, g.values(shape, dtype)).after(op, indices=indices, updates=updates)


def coordinates(g, shape):
    depth, batch = g.integer(1, len(shape)), [g.size(1, 3) for _ in range(g.integer(1, 2))]
    columns = [g.values(batch, "int32", 0, size - 1) for size in shape[:depth]]
    return g.array(np.stack(columns, -1), g.choice(INDICES)), batch + shape[depth:]


@generator(*both_forms(*(f"ScatterNd{how}" for how in ("Update", "Add", "Sub", "Min", "Max"))))
def scatter_nd(g, op):
    shape, dtype = g.shape(min_rank=1, max_rank=3, empty=False), scattered_dtype(g, op)
    indices, sliced = coordinates(g, shape)
    return Variable(g, op, g.values(shape, dtype)).after(op, indices=indices, updates=g.values(sliced, dtype))


@generator(*both_forms("StridedSliceAssign"))
def slice_assign(g, op):
    whole = g.values(g.shape(min_rank=1, empty=False), g.choice(EVERY))
    begin, end, step = g.integer(-3, 3), g.integer(-4, 4), g.choice([1, 2, -1])
    value = g.values(whole[begin:end:step].shape, "string" if whole.dtype == object else whole.dtype)
    bounds = {name: g.array([bound], "int32") for name, bound in (("begin", begin), ("end", end), ("strides", step))}
    return Variable(g, op, whole).after(op, value=value, **bounds)


@generator("ResourceGather")
def gather(g, op):
    shape = g.shape(min_rank=1, empty=False)
    batch = g.integer(0, len(shape) - 1)
    indices = g.values(shape[:batch] + [g.size(0, 2) for _ in range(g.integer(0, 2))], g.choice(INDICES), 0,
                       shape[batch] - 1)
    variable = Variable(g, op, g.values(shape, g.choice(EVERY)))
    return g.op(op, resource=variable.tensor, indices=indices, dtype=variable.dtype, batch_dims=batch)


@generator("ResourceGatherNd")
def gather_nd(g, op):
    shape = g.shape(min_rank=1, empty=False)
    variable = Variable(g, op, g.values(shape, g.choice(EVERY)))
    return g.op(op, resource=variable.tensor, indices=coordinates(g, shape)[0], dtype=variable.dtype)


def optimizer_operand(g, name, dtype):
    if name == "global_step":
        return np.int64(g.integer(1, 5))
    if name == "lr_power":
        return g.array(g.choice([-0.5, -0.7, 0]), dtype)
    if name in ("l1", "l2") and g.flag(0.3):
        return g.array(0, dtype)
    return g.values([], dtype, 0.1, 0.7)


def optimizer_slot(g, name, shape, dtype):
    """Sums of squares are positive, and a mean is small beside them."""
    bounds = (-3, 3) if name in ("var", "m", "mom", "linear") else (-0.3, 0.3) if name == "mg" else (1, 3)
    return g.values(shape, dtype, *bounds)


@generator(*(name for name in dir(tf.raw_ops) if re.match("(Resource)?(Sparse)?Apply(?!Gradient$)", name)))
def optimizer(g, op):
    is_sparse = "Sparse" in op
    dtype = g.choice(FLOATS if op.endswith("DA") else FLOATS * 3 + HALVES + COMPLEX)
    g.tolerance({"float16": 0.03, "bfloat16": 0.25}.get(dtype, 1e-4))
    shape = g.shape(min_rank=int(is_sparse), max_rank=2, empty=not is_sparse)
    indices = g.array(g.sample(range(shape[0])), g.choice(INDICES)) if is_sparse else None
    variables, arguments = [], {}
    for argument in arguments_of(op):
        name = argument.name
        if argument.is_ref or argument.type == tf.resource:
            variables.append(Variable(g, op, optimizer_slot(g, name, shape, dtype), name))
            arguments[name] = variables[-1].tensor
        elif name in ("grad", "delta"):
            arguments[name] = g.values([len(indices)] + shape[1:] if is_sparse else shape, dtype)
        else:
            arguments[name] = indices if name == "indices" else optimizer_operand(g, name, dtype)
    arguments.update({flag.name: g.flag() for flag in op_def_registry.get(op).attr if flag.type == "bool"})
    g.target(g.op(op, **arguments))
    return [variable.read() for variable in variables]


def table_keys(g, shape, dtype, distinct=False):
    count = math.prod(shape)
    numbers = np.reshape(g.sample(range(count + 3), count), shape) if distinct else g.values(shape, "int64", 0, 6)
    return np.asarray(np.char.mod("k%d", numbers), object) if dtype == "string" else g.array(numbers, dtype)


def versioned(g, table, op, **arguments):
    """The version of an op that takes this table's kind of handle."""
    return g.op(op + ("V2" if table.dtype == tf.resource else ""), table_handle=table, **arguments)


def look_up(g, table, key_type, value_type, value_shape):
    keys = table_keys(g, g.shape(max_rank=2, empty=False), key_type)
    return [versioned(g, table, "LookupTableFind", keys=keys, default_value=g.values(value_shape, value_type)),
            versioned(g, table, "LookupTableSize")]


def table_types(g):
    return g.choice(["int64", "string"]), g.choice(["int32", "int64", "float32", "float64", "string", "bool"])


@generator("HashTable", "HashTableV2", "InitializeTable", "InitializeTableV2", "LookupTableFind", "LookupTableFindV2",
           "LookupTableSize", "LookupTableSizeV2")
def fixed_table(g, op):
    key_type, value_type = table_types(g)
    table = g.op("HashTableV2" if op.endswith("V2") else "HashTable", key_dtype=key_type, value_dtype=value_type)
    count = g.size()
    filler = "InitializeTable" if "Initialize" in op or g.flag() else "LookupTableImport"
    g.target(versioned(g, table, filler, keys=table_keys(g, [count], key_type, distinct=True),
                       values=g.values([count], value_type)))
    return look_up(g, table, key_type, value_type, [])


@generator("InitializeTableV2")
def doubtful_table(g, op):
    g.may_be_refused()
    table = g.op("HashTableV2", key_dtype="int64", value_dtype="int64")
    if g.flag(0.8):
        g.target(g.op(op, table_handle=table, keys=g.values([2], "int64", 0, 1), values=g.values([2], "int64", 0, 1)))
    return look_up(g, table, "int64", "int64", [])


@generator(*(f"Mutable{kind}{version}" for kind in ("HashTable", "HashTableOfTensors", "DenseHashTable")
             for version in ("", "V2") if (kind, version) != ("DenseHashTable", "")))
def mutable_table(g, op):
    key_type, value_type = table_types(g)
    arguments = {"value_dtype": value_type}
    value_shape = [] if op in ("MutableHashTable", "MutableHashTableV2") else [g.size()]
    if value_shape:
        arguments["value_shape"] = value_shape
    if "Dense" in op:
        reserved = [b"", b"-"] if key_type == "string" else g.array([-1, -2], key_type)
        arguments.update(empty_key=g.constant(reserved[0]), deleted_key=g.constant(reserved[1]), initial_num_buckets=16)
    else:
        arguments["key_dtype"] = key_type
    table = g.op(op, **arguments)
    for _ in range(g.integer(0, 3)):
        keys = table_keys(g, [g.size()], key_type)
        if table.dtype == tf.resource and g.flag(0.3):
            g.target(g.op("LookupTableRemoveV2", table_handle=table, keys=keys))
        else:
            writer = "LookupTableImport" if "Dense" not in op and g.flag(0.3) else "LookupTableInsert"
            g.target(versioned(g, table, writer, keys=keys, values=g.values([len(keys)] + value_shape, value_type)))
    return look_up(g, table, key_type, value_type, value_shape)


@generator("LookupTableExport", "LookupTableExportV2")
def export(g, op):
    table = g.op(op.replace("LookupTableExport", "MutableHashTable"), key_dtype="int64", value_dtype="float32")
    count = g.size()
    g.target(versioned(g, table, "LookupTableInsert", keys=table_keys(g, [count], "int64"), values=g.values([count])))
    keys, values = g.op(op, table_handle=table, Tkeys="int64", Tvalues="float32")
    order = tf.math.top_k(keys, tf.size(keys)).indices
    return tf.gather(keys, order), tf.gather(values, order)


@generator("Assert")
def assertion(g, op):
    g.may_be_refused()
    with tf.control_dependencies([g.op(op, condition=g.values([], "bool"), data=[g.values(g.shape())])]):
        return tf.identity(g.input(g.values([2])))


@generator("Print", "DebugGradientIdentity")
def passing_on(g, op):
    silent = {"data": [g.values([2])], "first_n": 0} if op == "Print" else {}
    return g.op(op, input=g.values(g.shape()), **silent)


@generator("ShardedFilename", "ShardedFilespec")
def shard_names(g, op):
    shard = {"shard": np.int32(g.integer(0, 20))} if op == "ShardedFilename" else {}
    return g.op(op, basename=g.values([], "string"), num_shards=np.int32(g.integer(1, 200000)), **shard)
