"""Calls, branches and loops, and the lists, optionals, arrays and stacks that they keep their values in."""
import contextlib

import numpy as np
import tensorflow as tf
from tensorflow.python.ops import control_flow_v2_toggles, functional_ops

from drawing import EVERY, FLOATS, INDICES, generator


def concrete(function, *dtypes):
    traced = tf.function(function, autograph=False).get_concrete_function(*(tf.TensorSpec(None, t) for t in dtypes))
    traced.add_to_graph()
    return traced


@generator("PartitionedCall", "StatefulPartitionedCall")
def call(g, op):
    shape = g.shape()
    function = concrete(lambda x, y: (x - y, y), tf.float32, tf.float32)
    return g.op(op, args=[g.values(shape), g.values(shape)], Tout=[tf.float32] * 2, f=function)


def condition(g):
    shape, dtype = g.choice([[], [], [0], [2]]), g.choice(["bool", "int32", "int64", "float32", "string"])
    return g.values(shape, dtype, 0, 1)


@generator("BatchFunction")
def batched_call(g, op):
    function = concrete(lambda x, y: x * y, tf.float32, tf.float32)
    return g.op(op, in_tensors=[g.values([g.size(1, 3), 2])], captured_tensors=[g.values([2])], f=function,
                Tout=[tf.float32], num_batch_threads=1, max_batch_size=4, batch_timeout_micros=0)


@generator("If", "StatelessIf")
def branch(g, op):
    return g.op(op, cond=condition(g), input=[g.values(g.shape(min_rank=1))], Tout=[tf.float32],
                then_branch=concrete(lambda x: x * 2, tf.float32),
                else_branch=concrete(lambda x: tf.concat([x, x], 0), tf.float32))


@generator("ToBool")
def to_bool(g, op):
    return g.op(op, input=condition(g))


@generator("Case", "StatelessCase")
def case(g, op):
    branches = [concrete(function, tf.float32) for function in (tf.negative, tf.square, tf.reduce_max)]
    return g.op(op, branch_index=np.int32(g.integer(-1, 3)), input=[g.values(g.shape())], Tout=[tf.float32],
                branches=branches)


@generator("While", "StatelessWhile")
def loop(g, op):
    """One variable counts, one grows, one never changes, and two trade places."""
    dtypes = [tf.int32] + [tf.float32] * 4
    body = concrete(lambda i, grown, fixed, a, b: (i - 1, tf.concat([grown, fixed], 0), fixed, b, a), *dtypes)
    values = [g.values([g.size()]) for _ in range(4)]
    return g.op(op, input=[g.values([], "int32", 0, 3)] + values, body=body,
                cond=concrete(lambda i, *rest: i > 0, *dtypes))


@generator("For")
def counted_loop(g, op):
    body = concrete(lambda i, x: x + tf.cast(i, tf.float32), tf.int32, tf.float32)
    start, steps, delta = g.integer(-3, 3), g.integer(0, 4), g.choice([-2, 1, 3])
    return functional_ops.For(start, start + steps * delta, delta, [g.input(g.values(g.shape()))], body)


@generator("DeviceIndex")
def device_index(g, op):
    return g.op(op, device_names=g.sample(["GPU", "CPU", "TPU"], g.integer(1, 3)))


@contextlib.contextmanager
def control_flow(version):
    if version == 1:
        control_flow_v2_toggles.disable_control_flow_v2()
    try:
        yield
    finally:
        control_flow_v2_toggles.enable_control_flow_v2()


@generator("TensorArrayGradV3", "OptionalGetValue")
def loop_gradient(g, op):
    """The backward pass of a loop around a branch needs stacks and arrays, or lists and optionals."""
    width = g.size(1, 3)
    rows = g.fed(g.values([g.size(1, 3), width]), [None, width])
    weight = g.fed(g.values([width]), [width])

    def step(state, row):
        return tf.cond(row[0] > 0, lambda: tf.tanh(state * weight + row), lambda: state * row)

    with control_flow(1 if op == "TensorArrayGradV3" else 2):
        states = tf.scan(step, rows, weight)
        return states, tf.gradients(tf.reduce_sum(states) + tf.reduce_sum(states * states), [rows, weight])


@generator("OptionalFromValue", "OptionalNone", "OptionalHasValue")
def optional(g, op):
    if op == "OptionalNone":
        return g.op("OptionalHasValue", optional=g.op(op))
    values = [g.input(g.values(g.shape(), g.choice(EVERY))) for _ in range(g.integer(1, 2))]
    held = g.op("OptionalFromValue", components=values)
    described = {"output_types": [value.dtype for value in values], "output_shapes": [value.shape for value in values]}
    return g.op("OptionalHasValue", optional=held), g.op("OptionalGetValue", optional=held, **described)


class Lists:
    """Makes and reads lists of one dtype and element shape."""

    def __init__(self, g, dtype=None, min_rank=0):
        self.g, self.dtype = g, dtype or g.choice(FLOATS + INDICES + ["string", "bool", "float16"])
        self.shape = [g.size(1, 3) for _ in range(g.integer(min_rank, 2))]

    def element_shape(self, dtype="int32"):
        g = self.g
        return g.array(-1 if g.flag(0.2) else [-1 if g.flag(0.2) else size for size in self.shape], dtype)

    def element(self):
        return self.g.values(self.shape, self.dtype)

    def rows(self, count):
        return self.g.values([count] + self.shape, self.dtype)

    def make(self, count):
        """A list that is full, or has a single element set."""
        g, element_shape = self.g, self.element_shape(self.g.choice(INDICES))
        if count == 0 or g.flag():
            return g.op("TensorListFromTensor", tensor=self.rows(count), element_shape=element_shape)
        empty = g.op("TensorListReserve", element_shape=element_shape, num_elements=np.int32(count),
                     element_dtype=self.dtype)
        index = np.int32(g.integer(0, count - 1))
        return g.op("TensorListSetItem", input_handle=empty, index=index, item=self.element())

    def read(self, op, handle, **arguments):
        return self.g.op(op, input_handle=handle, element_shape=self.element_shape(), element_dtype=self.dtype,
                         **arguments)

    def stack(self, handle):
        return self.read("TensorListStack", handle)


@generator("TensorListFromTensor", "TensorListReserve", "TensorListStack", "TensorListLength", "TensorListElementShape")
def list_whole(g, op):
    lists = Lists(g)
    handle = lists.make(g.size(0, 3))
    return (lists.stack(handle), g.op("TensorListLength", input_handle=handle),
            g.op("TensorListElementShape", input_handle=handle, shape_type=g.choice(INDICES)))


@generator("TensorListGetItem")
def list_item(g, op):
    g.may_be_refused()
    lists = Lists(g)
    return lists.read(op, lists.make(3), index=np.int32(g.integer(-1, 3)))


@generator("TensorListGather")
def list_gather(g, op):
    lists = Lists(g)
    return lists.read(op, lists.make(3), indices=g.values([g.size(0, 3)], "int32", 0, 2))


@generator("TensorListSetItem")
def list_set(g, op):
    """The old list must not see the change."""
    lists, grows = Lists(g), g.flag()
    old = lists.make(2)
    new = g.op(op, input_handle=old, index=np.int32(g.integer(0, 3 if grows else 1)), item=lists.element(),
               resize_if_index_out_of_bounds=grows)
    return lists.stack(new), lists.stack(old)


@generator("EmptyTensorList", "TensorListPushBack", "TensorListPopBack")
def list_push_and_pop(g, op):
    g.may_be_refused()
    lists = Lists(g)
    handle = g.op("EmptyTensorList", element_shape=lists.element_shape(), element_dtype=lists.dtype,
                  max_num_elements=np.int32(g.choice([-1, -1, 2])))
    for _ in range(g.integer(0, 3)):
        handle = g.op("TensorListPushBack", input_handle=handle, tensor=lists.element())
    rest, last = lists.read("TensorListPopBack", handle)
    return last, g.op("TensorListLength", input_handle=rest), lists.stack(handle)


@generator("TensorListResize")
def list_resize(g, op):
    lists = Lists(g)
    return lists.stack(g.op(op, input_handle=lists.make(2), size=np.int32(g.size(0, 4))))


@generator("TensorListScatter", "TensorListScatterV2", "TensorListScatterIntoExistingList")
def list_scatter(g, op):
    lists, indices = Lists(g), g.array(g.sample(range(4)), "int32")
    if op == "TensorListScatterIntoExistingList":
        # Where this op leaves a gap in a list that it grows, TensorFlow stacks uninitialized memory.
        indices = indices if 2 in indices else indices[indices < 2]
        arguments = {"input_handle": lists.make(2)}
    else:
        arguments = {"element_shape": lists.element_shape()}
    if op == "TensorListScatterV2":
        arguments["num_elements"] = np.int32(g.choice([-1, 5]))
    return lists.stack(g.op(op, tensor=lists.rows(len(indices)), indices=indices, **arguments))


@generator("TensorListSplit", "TensorListConcat", "TensorListConcatV2")
def list_split_and_concat(g, op):
    lists = Lists(g, min_rank=1)
    if op == "TensorListSplit":
        lengths = g.values([g.size(1, 3)], "int64", 0, 2)
        handle = g.op(op, tensor=lists.rows(lengths.sum()), element_shape=g.array([-1] + lists.shape, "int32"),
                      lengths=lengths)
    else:
        handle = lists.make(g.size(0, 3))
    if op == "TensorListConcatV2":
        return lists.read(op, handle, leading_dims=g.array([lists.shape[0]] * g.choice([0, 3]), "int64"))
    element_shape = [None] + lists.shape[op != "TensorListSplit":]
    return g.op("TensorListConcat", input_handle=handle, element_dtype=lists.dtype, element_shape=element_shape)


@generator("TensorListConcatLists", "TensorListPushBackBatch")
def list_batch(g, op):
    lists = Lists(g)
    pair = [g.op("TensorListFromTensor", tensor=lists.rows(g.size(0, 2)), element_shape=g.array(lists.shape, "int32"))
            for _ in range(2)]
    if op == "TensorListConcatLists":
        return lists.stack(g.op(op, input_a=pair[0], input_b=pair[1], element_dtype=lists.dtype))
    return [lists.stack(each) for each in tf.unstack(g.op(op, input_handles=tf.stack(pair), tensor=lists.rows(2)), 2)]


@generator("AddN", "ZerosLike")
def list_arithmetic(g, op):
    lists = Lists(g, "float32")
    return lists.stack(g.op(op, inputs=[lists.make(2), lists.make(2)]) if op == "AddN" else g.op(op, x=lists.make(2)))


class Array:
    """A tensor array. TensorFlow no longer builds the older versions of its ops, which share our kernels."""

    def __init__(self, g, size, dtype="float32", **attributes):
        self.g, self.dtype = g, dtype
        self.handle, self.flow = g.op("TensorArrayV3", size=np.int32(size), dtype=dtype, **attributes)

    def use(self, action, **arguments):
        return self.g.op(f"TensorArray{action}V3", handle=self.handle, flow_in=self.flow, **arguments)

    def write(self, action, **arguments):
        self.flow = self.use(action, **arguments)

    def read(self, action, **arguments):
        return self.use(action, dtype=self.dtype, **arguments)


@generator("TensorArrayV3", "TensorArrayWriteV3", "TensorArrayReadV3", "TensorArraySizeV3")
def array_write_and_read(g, op):
    g.may_be_refused()
    shape, dtype = g.shape(max_rank=2), g.choice(FLOATS + INDICES)
    array = Array(g, 3, dtype, dynamic_size=g.flag(), identical_element_shapes=g.flag(),
                  element_shape=tf.TensorShape(g.choice([None, shape])))
    indices = [g.integer(0, 3) for _ in range(g.integer(1, 2))]
    for index in indices:
        array.write("Write", index=np.int32(index), value=g.values(shape, dtype))
    return array.read("Read", index=np.int32(g.choice(indices + [2]))), array.use("Size")


@generator("TensorArrayScatterV3", "TensorArrayGatherV3")
def array_scatter_and_gather(g, op):
    shape, dtype, indices = g.shape(max_rank=2), g.choice(FLOATS + INDICES), g.sample(range(4))
    array = Array(g, 4, dtype, clear_after_read=False, element_shape=shape)
    array.write("Scatter", indices=g.array(indices, "int32"), value=g.values([len(indices)] + shape, dtype))
    return array.read("Gather", indices=g.values([g.size(0, 3)], "int32", 0, 3), element_shape=shape)


@generator("TensorArraySplitV3", "TensorArrayConcatV3")
def array_split_and_concat(g, op):
    lengths = g.values([g.size(1, 3)], "int64", 0, 2)
    array = Array(g, len(lengths))
    array.write("Split", value=g.values([lengths.sum()] + g.shape(max_rank=2)), lengths=lengths)
    return array.read("Concat")


@generator("TensorArrayGradWithShape")
def array_gradient(g, op):
    shape = g.shape(max_rank=2, empty=False)
    array = Array(g, 2)
    array.write("Scatter", indices=g.array([0, 1], "int32"), value=g.values([2] + shape))
    array.handle, array.flow = g.op(op, handle=array.handle, flow_in=array.flow, shape_to_prepend=g.array([2], "int32"),
                                    source="gradients")
    for _ in range(g.integer(0, 2)):
        array.write("Write", index=np.int32(g.integer(0, 1)), value=g.values([2] + shape))
    return array.read("Gather", indices=g.array([0, 1], "int32"))


@generator("Stack", "StackV2")
def stack(g, op):
    version = "V2" if op.endswith("V2") else ""
    handle = g.op(f"Stack{version}", elem_type="float32", **({"max_size": np.int32(-1)} if version else {}))
    results = []
    for pushes in (True, True, False, True, False, False):
        element = g.input(g.values(g.shape(max_rank=2)))
        with tf.control_dependencies(results[-1:]):
            results.append(g.op(f"StackPush{version}", handle=handle, elem=element) if pushes
                           else g.op(f"StackPop{version}", handle=handle, elem_type="float32"))
    return results
