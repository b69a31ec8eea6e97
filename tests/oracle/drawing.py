"""What a generator of cases draws from and builds with. README.md describes it."""
import math

import numpy as np
import tensorflow as tf

FLOATS = ["float32", "float64"]
HALVES = ["float16", "bfloat16"]
COMPLEX = ["complex64", "complex128"]
INDICES = ["int32", "int64"]
SIGNED = ["int8", "int16"] + INDICES
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
INTEGERS = SIGNED + UNSIGNED
QUANTIZED = ["qint8", "quint8", "qint16", "quint16", "qint32"]
REALS = FLOATS + HALVES + INTEGERS
NUMBERS = REALS + COMPLEX
EVERY = NUMBERS + ["bool", "string"]

GENERATORS = []


def generator(*ops):
    """Registers a function (g, op) for each of these ops, in the family that its file is named after."""
    def register(function):
        GENERATORS.extend((function.__module__.rpartition(".")[2], op, function) for op in ops)
        return function
    return register


def dtype_of(array):
    return tf.string if array.dtype.kind in "OSU" else tf.as_dtype(array.dtype)


def tensor_proto(array, dtype):
    """The exact bits of any array, which tf.make_tensor_proto does not always keep."""
    array = np.asarray(array, object if dtype == tf.string else None)
    proto = tf.make_tensor_proto([], tf.float32)
    proto.dtype = dtype.as_datatype_enum
    proto.tensor_shape.CopyFrom(tf.TensorShape(array.shape).as_proto())
    if dtype == tf.string:
        proto.string_val.extend(tf.compat.as_bytes(text) for text in array.flat)
    else:
        proto.tensor_content = array.tobytes()
    return proto


class Drawing:
    def __init__(self, rng, small):
        self.rng = rng
        self.small = small
        self.feeds = {}
        self.targets = []
        self.references = {}
        self.tolerances = None
        self.refusable = False

    def integer(self, low, high):
        return int(self.rng.integers(low, high, endpoint=True))

    def real(self, low, high):
        return float(self.rng.uniform(low, high))

    def flag(self, chance=0.5):
        return bool(self.rng.random() < chance)

    def choice(self, items):
        items = list(items)
        return items[self.integer(0, len(items) - 1)]

    def sample(self, items, count=None):
        items = list(items)
        count = self.integer(0, len(items)) if count is None else count
        return [items[i] for i in self.rng.permutation(len(items))[:count]]

    def size(self, low=1, high=None):
        if high is None:
            high = low + (2 if self.small else 69 if self.flag(0.1) else 4)
        return self.integer(low, high)

    def shape(self, rank=None, min_rank=0, max_rank=4, empty=True):
        rank = self.integer(min_rank, max(min_rank, max_rank)) if rank is None else rank
        sizes = [self.size() for _ in range(rank)]
        while math.prod(sizes) > (18 if self.small else 20000):
            largest = sizes.index(max(sizes))
            sizes[largest] = (sizes[largest] + 1) // 2
        if empty and sizes and self.flag(0.06):
            sizes[self.integer(0, rank - 1)] = 0
        return sizes

    def broadcast_shapes(self, count=2):
        whole = self.shape()

        def part():
            return [1 if self.flag(0.3) else size for size in whole[self.integer(0, len(whole)):]]
        return [part() if self.flag() else list(whole) for _ in range(count)]

    def array(self, values, dtype):
        dtype = tf.as_dtype(dtype)
        if dtype.is_quantized:
            return np.asarray(values, dtype.name[1:]).view(dtype.as_numpy_dtype)
        return np.asarray(values).astype(dtype.as_numpy_dtype)

    def values(self, shape, dtype="float32", low=None, high=None, special=False):
        dtype, shape = tf.as_dtype(dtype), tuple(shape)
        if dtype == tf.string:
            words = [bytes(self.rng.choice(list(b"abcXY 01"), self.integer(0, 5)).tolist())
                     for _ in range(math.prod(shape))]
            return np.array(words, object).reshape(shape)
        if dtype == tf.bool:
            return np.asarray(self.rng.random(shape) < 0.5)
        if dtype.is_complex:
            values = np.empty(shape, dtype.as_numpy_dtype)
            values.real, values.imag = (self.values(shape, dtype.real_dtype, low, high, special) for _ in range(2))
            return values
        if dtype.is_floating:
            values = np.asarray(self.rng.uniform(-3 if low is None else low, 3 if high is None else high, shape))
            extremes = [np.nan, np.inf, -np.inf, 0.0, -0.0]
        else:
            limits = np.iinfo(dtype.name.lstrip("q"))
            low, high = max(-9 if low is None else low, limits.min), min(9 if high is None else high, limits.max)
            values = np.asarray(self.rng.integers(int(low), int(high), shape, limits.dtype, endpoint=True))
            extremes = [limits.min, limits.max, 0]
        if special and self.flag():
            replacements = self.rng.choice(np.array(extremes, values.dtype), shape)
            values = np.where(self.rng.random(shape) < 0.25, replacements, values)
        return self.array(values, dtype)

    def constant(self, array):
        array = np.asarray(array)
        return tf.raw_ops.Const(value=tensor_proto(array, dtype_of(array)), dtype=dtype_of(array), name="c")

    def fed(self, array, shape):
        array = np.asarray(array)
        placeholder = tf.raw_ops.Placeholder(dtype=dtype_of(array), shape=tf.TensorShape(shape), name="x")
        self.feeds[placeholder] = array
        return placeholder

    def input(self, array):
        if self.refusable or self.flag(0.1):
            return self.fed(array, None)
        if self.flag(0.35):
            return self.constant(array)
        hides_sizes = self.flag(0.4)
        return self.fed(array, [None if hides_sizes and self.flag() else size for size in np.shape(array)])

    def op(self, name, /, **arguments):
        def convert(value):
            if isinstance(value, (np.ndarray, np.generic)):
                return self.input(value)
            if isinstance(value, (list, tuple)) and any(isinstance(item, np.ndarray) for item in value):
                return [convert(item) for item in value]
            return value
        return getattr(tf.raw_ops, name)(**{key: convert(value) for key, value in arguments.items()})

    def target(self, op):
        self.targets.append(op if isinstance(op, tf.Operation) else op.op)

    def tolerance(self, rtol, atol=None, integers=False):
        self.tolerances = [rtol, rtol if atol is None else atol, float(integers)]

    def answer(self, tensor, reference):
        self.references[tensor] = reference
        return tensor

    def may_be_refused(self):
        self.refusable = True
