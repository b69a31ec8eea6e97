"""Matrix products, Einsum and convolutions."""
import string

import numpy as np
import tensorflow as tf

from drawing import COMPLEX, FLOATS, HALVES, INDICES, generator

DTYPES = ["float32"] * 4 + list(FLOATS) + list(HALVES)


def summed(g, dtype):
    """TensorFlow rounds 16-bit sums at each step, so they stray further than one rounding."""
    tolerances = {"float16": 3e-2, "bfloat16": 2e-1, "float32": 1e-4, "complex64": 1e-4}
    if dtype in tolerances:
        g.tolerance(tolerances[dtype])
    return lambda shape: g.values(shape, dtype, low=-2, high=2)


def matrices(g, dtype, batches, transposes):
    rows, depth, columns = g.shape(rank=3)
    draw = summed(g, dtype)
    return (draw(batches[0] + ([depth, rows] if transposes[0] else [rows, depth])),
            draw(batches[1] + ([columns, depth] if transposes[1] else [depth, columns])))


@generator("MatMul", "SparseMatMul")
def matmul(g, op):
    dtype = g.choice(DTYPES + list(INDICES) + list(COMPLEX)) if op == "MatMul" else "float32"
    transposes = g.flag(), g.flag()
    a, b = matrices(g, dtype, ([], []), transposes)
    return g.op(op, a=a, b=b, transpose_a=transposes[0], transpose_b=transposes[1])


@generator("BatchMatMul", "BatchMatMulV2", "BatchMatMulV3")
def batch_matmul(g, op):
    dtype = g.choice(DTYPES + list(INDICES) + list(COMPLEX))
    batch = [g.integer(1, 3) for _ in range(g.integer(0, 2))]
    batches = [batch if op == "BatchMatMul" else [g.choice([1, size]) for size in batch[g.integer(0, 1):]]
               for _ in range(2)]
    adjoints = g.flag(), g.flag()
    x, y = matrices(g, dtype, batches, adjoints)
    return g.op(op, x=x, y=y, adj_x=adjoints[0], adj_y=adjoints[1], **({"Tout": dtype} if op.endswith("3") else {}))


@generator("Einsum")
def einsum(g, op):
    sizes = {label: g.integer(1, 4) for label in g.sample(string.ascii_letters, 4)}
    batch = [g.integer(1, 3) for _ in range(g.integer(0, 2))] if g.flag(0.3) else None
    draw = summed(g, g.choice(DTYPES + list(COMPLEX)))
    terms, inputs = [], []
    for _ in range(g.choice([1, 2, 2, 2])):
        labels = g.sample(list(sizes), g.integer(0, 3))
        labels += labels[:g.flag(0.15)]
        shapes = [[sizes[label]] for label in labels]
        if batch is not None:
            at = g.integer(0, len(labels))
            labels.insert(at, "...")
            shapes.insert(at, [g.choice([1, size]) for size in batch[g.integer(0, 1):]])
        terms.append("".join(labels))
        inputs.append(draw(sum(shapes, [])))
    output = g.sample(sorted(set("".join(terms)) - {"."}))
    if batch is not None:
        output.insert(g.integer(0, len(output)), "...")
    return g.op(op, inputs=inputs, equation=",".join(terms) + "->" + "".join(output))


class Convolution:
    """The shapes and attributes of a random convolution, channels last."""

    def __init__(self, g, op):
        rank = 3 if "3D" in op else 2
        is_forward, is_depthwise = "Backprop" not in op, "Depthwise" in op
        # TensorFlow's CPU kernels take dilations, groups and unequal strides only in some of these ops.
        dilations = [g.integer(1, 2) if op == "Conv2D" else 1 for _ in range(rank)]
        strides = [g.integer(1, 3)] * 2 if is_depthwise else [g.integer(1, 3) for _ in range(rank)]
        groups = g.choice([1, 1, 2, 3]) if op == "Conv2D" else 1
        padding = g.choice(["SAME", "VALID"] + ["EXPLICIT"] * (rank == 2))
        pads = [[g.integer(0, 2) * (padding == "EXPLICIT") for _ in range(2)] for _ in range(rank)]
        window = [g.integer(1, 3) for _ in range(rank)]
        if rank == 3 and padding == "SAME":
            # With a stride past the window, TensorFlow's answer depends on whether it uses oneDNN.
            strides = list(map(min, strides, window))
        extents = [(size - 1) * dilation + 1 for size, dilation in zip(window, dilations)]
        image = [extent + g.integer(0, 2 if g.small or rank == 3 else 12) for extent in extents]
        result = [-(-size // stride) if padding == "SAME" else (size + sum(pad) - extent) // stride + 1
                  for size, stride, pad, extent in zip(image, strides, pads, extents)]
        inputs, outputs = g.size(), g.integer(1, 3) if is_depthwise else g.size()
        batch = g.choice([1, 2] if g.small or not is_forward else [0, 1, 1, 2, 3])
        self.input = [batch, *image, inputs * groups]
        self.filter = [*window, inputs, outputs * groups]
        self.output = [batch, *result, outputs * (inputs if is_depthwise else groups)]
        self.lists = {"strides": strides, "dilations": dilations}
        self.padding, self.pads, self.rank = padding, pads, rank

    def attributes(self, channels_first):
        def spread(spatial, other):
            return [other, other, *spatial] if channels_first else [other, *spatial, other]

        found = {name: spread(values, 1) for name, values in self.lists.items()}
        if self.padding == "EXPLICIT":
            found["explicit_paddings"] = sum(spread(self.pads, [0, 0]), [])
        if channels_first:
            found["data_format"] = "NCDHW" if self.rank == 3 else "NCHW"
        return {"padding": self.padding, **found}


@generator("Conv2D", "Conv3D", "DepthwiseConv2dNative",
           "Conv2DBackpropInput", "Conv2DBackpropFilter", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2",
           "DepthwiseConv2dNativeBackpropInput", "DepthwiseConv2dNativeBackpropFilter")
def convolution(g, op):
    shapes = Convolution(g, op)
    draw = summed(g, g.choice(["float32", "float32", "float64"]))
    image, weights, gradient = draw(shapes.input), draw(shapes.filter), draw(shapes.output)

    def build(channels_first):
        def laid_out(array):
            return np.moveaxis(array, -1, 1).copy() if channels_first else array

        arguments = {"input": laid_out(image), "filter": weights}
        if "Backprop" in op:
            arguments["out_backprop"] = laid_out(gradient)
            name = "input" if "Input" in op else "filter"
            arguments[name + "_sizes"] = g.array(arguments.pop(name).shape, "int32")
        return g.op(op, **arguments, **shapes.attributes(channels_first))

    if g.flag(0.7):
        return build(False)
    axes = [0, shapes.rank + 1, *range(1, shapes.rank + 1)]
    return g.answer(build(True), build(False) if "Filter" in op else tf.transpose(build(False), axes))
