"""Random chains of ops, which reach what no single op does: folding, fusion, shared buffers and carried shapes.

A step takes the chain so far, and returns the next tensor with its true shape, or None where it does not apply.
"""
import math

import numpy as np
import tensorflow as tf

from drawing import generator

LENGTHS = range(2, 14, 2)


class Chain:
    def __init__(self, g, shape):
        self.g = g
        self.links = [(g.input(g.values(shape)), shape)]

    @property
    def x(self):
        return self.links[-1][0]

    @property
    def shape(self):
        return list(self.links[-1][1])

    def weights(self, shape, low=-1, high=1):
        values = self.g.values(shape, low=low, high=high)
        return self.g.constant(values) if self.g.flag(0.8) else self.g.input(values)

    def axis(self):
        return self.g.integer(0, len(self.shape) - 1)

    def grow(self, steps, length):
        while len(self.links) <= length:
            link = self.g.choice(steps)(self, self.g)
            if link and math.prod(link[1]) <= (64 if self.g.small else 40000):
                self.links.append(link)
        return [self.x] + [tensor for tensor, _ in self.links[1:-1] if self.g.flag(0.15)]


def activation(c, g):
    name = g.choice(["Relu", "Relu6", "Tanh", "Sigmoid", "Elu", "Softplus", "Neg", "Abs", "Erf", "LeakyRelu"])
    argument = "features" if "elu" in name.lower() or name == "Softplus" else "x"
    return g.op(name, **{argument: c.x}), c.shape


def arithmetic(c, g):
    trailing = c.shape[g.integer(0, len(c.shape)):]
    operand = c.weights([1 if g.flag(0.3) else size for size in trailing], 0.5, 1.5)
    name = g.choice(["AddV2", "Sub", "Mul", "Maximum", "Minimum", "RealDiv"])
    x, y = (c.x, operand) if name == "RealDiv" or g.flag() else (operand, c.x)
    return g.op(name, x=x, y=y), c.shape


def residual(c, g):
    earlier = g.choice([tensor for tensor, shape in c.links if list(shape) == c.shape])
    return g.op(g.choice(["AddV2", "Sub", "Maximum"]), x=c.x, y=earlier), c.shape


def gated(c, g):
    gate = tf.sigmoid(c.x) if g.flag() else 0.5 * (1 + tf.math.erf(c.x / math.sqrt(2)))
    return c.x * gate, c.shape


def normalization(c, g):
    if c.shape:
        mean, variance = tf.nn.moments(c.x, [-1], keepdims=True)
        scale, offset = c.weights(c.shape[-1:]), c.weights(c.shape[-1:])
        return tf.nn.batch_normalization(c.x, mean, variance, offset, scale, 0.1), c.shape


def softmax(c, g):
    if c.shape:
        return g.op("Softmax", logits=c.x), c.shape


def reduction(c, g):
    if c.shape:
        shape, axis, keeps = c.shape, c.axis(), g.flag(0.7)
        shape[axis:axis + 1] = [1] if keeps else []
        return g.op(g.choice(["Mean", "Max", "Min"]), input=c.x, axis=axis, keep_dims=keeps), shape


def flatten(c, g):
    if c.shape:
        kept = c.axis()
        sizes = tf.shape(c.x)
        target = tf.stack([sizes[i] for i in range(kept)] + [-1]) if g.flag() else tf.concat([sizes[:kept], [-1]], 0)
        return tf.reshape(c.x, target), c.shape[:kept] + [math.prod(c.shape[kept:])]


def expand(c, g):
    if len(c.shape) < 5:
        axis = g.integer(0, len(c.shape))
        return tf.expand_dims(c.x, axis), c.shape[:axis] + [1] + c.shape[axis:]


def transpose(c, g):
    order = g.sample(range(len(c.shape)), len(c.shape))
    return g.op("Transpose", x=c.x, perm=g.array(order, "int32")), [c.shape[axis] for axis in order]


def concatenate(c, g):
    if c.shape:
        shape, axis = c.shape, c.axis()
        shape[axis] *= 2
        return tf.concat([c.x, tf.fill(tf.shape(c.x), 0.5) if g.flag() else -c.x], axis), shape


def pad(c, g):
    if c.shape:
        widths = [[g.integer(0, 1), g.integer(0, 1)] for _ in c.shape]
        if len(widths) == 4 and g.flag(0.8):
            widths[0] = widths[3] = [0, 0]
        return tf.pad(c.x, widths), [size + sum(pair) for size, pair in zip(c.shape, widths)]


def cut(c, g):
    if c.shape:
        pieces = tuple(slice(g.integer(0, size - 1), None, g.choice([1, 1, 2, -1])) for size in c.shape)
        return c.x[pieces], list(np.empty(c.shape)[pieces].shape)


def dense(c, g):
    if len(c.shape) >= 2:
        depth, units = c.shape[-1], g.size()
        kernel = c.weights([depth, units], -1 / math.sqrt(depth), 1 / math.sqrt(depth))
        product = tf.matmul(c.x, kernel) if len(c.shape) == 2 or g.flag() else tf.tensordot(c.x, kernel, 1)
        return product, c.shape[:-1] + [units]


def bias(c, g):
    if len(c.shape) >= 2:
        return g.op("BiasAdd", value=c.x, bias=c.weights(c.shape[-1:])), c.shape


def draw_window(c, g):
    """A window's size, its arguments, and the height and width that it leaves."""
    size, stride = g.choice([1, 2, 3, 3]), g.choice([1, 1, 2])
    is_valid = min(c.shape[1:3]) >= size and g.flag()
    sizes = [(extent - (size if is_valid else 1)) // stride + 1 for extent in c.shape[1:3]]
    return size, {"strides": [1, stride, stride, 1], "padding": "VALID" if is_valid else "SAME"}, sizes


def convolution(c, g):
    size, arguments, sizes = draw_window(c, g)
    depth, is_depthwise = c.shape[3], g.flag(0.3)
    count = g.integer(1, 2) if is_depthwise else g.size()
    limit = 1 / size / (1 if is_depthwise else math.sqrt(depth))
    kernel = c.weights([size, size, depth, count], -limit, limit)
    result = g.op("DepthwiseConv2dNative" if is_depthwise else "Conv2D", input=c.x, filter=kernel, **arguments)
    return result, [c.shape[0], *sizes, depth * count if is_depthwise else count]


def pooling(c, g):
    size, arguments, sizes = draw_window(c, g)
    name, argument = g.choice([("MaxPool", "input"), ("AvgPool", "value")])
    return g.op(name, **{argument: c.x}, ksize=[1, size, size, 1], **arguments), [c.shape[0], *sizes, c.shape[3]]


def batch_norm(c, g):
    scale, offset, mean = (c.weights(c.shape[3:]) for _ in range(3))
    variance = c.weights(c.shape[3:], 0.5, 2)
    result = g.op("FusedBatchNormV3", x=c.x, scale=scale, offset=offset, mean=mean, variance=variance,
                  is_training=False)
    return result.y, c.shape


ELEMENTWISE = [activation, activation, arithmetic, arithmetic, residual, gated]
MOVEMENT = [flatten, expand, transpose, concatenate, pad, cut, reduction]
STEPS = {"Elementwise": ELEMENTWISE,
         "Mixed": ELEMENTWISE + MOVEMENT * 2 + [softmax, normalization, dense],
         "Dense": ELEMENTWISE + [dense, bias] * 3 + [softmax, normalization, transpose],
         "Image": ELEMENTWISE + [convolution, convolution, bias, batch_norm] * 2 + [pooling, pad]}


@generator(*(f"Chain{kind}{length}" for kind in STEPS for length in LENGTHS))
def chain(g, op):
    kind = op[len("Chain"):].rstrip("0123456789")
    g.tolerance(2e-4)
    shape = g.shape(4 if kind == "Image" else None, min_rank=2 if kind == "Dense" else 0, empty=False)
    return Chain(g, shape).grow(STEPS[kind], int(op[len("Chain" + kind):]))
