"""Softmax and losses, normalization, pooling and patches."""
import numpy as np
import tensorflow as tf

from drawing import FLOATS, HALVES, INDICES, generator

MOSTLY_FLOAT32 = ["float32"] * 3 + ["float64"] + HALVES


def channels_first(array):
    return np.moveaxis(array, -1, 1)


def list_first(entries):
    return [entries[0], entries[-1], *entries[1:-1]]


def tensor_first(tensor, rank):
    return tf.transpose(tensor, list_first(range(rank)))


@generator("Softmax", "LogSoftmax")
def softmax(g, op):
    spread = g.choice([3, 3, 200])
    dtype = g.choice(MOSTLY_FLOAT32)
    logits = g.values(g.shape(min_rank=1), dtype, -spread, spread, special=g.flag(0.3))
    if dtype in HALVES:  # TensorFlow rounds after each step
        g.tolerance(0.06)
    return g.op(op, logits=logits)


@generator("SoftmaxCrossEntropyWithLogits")
def cross_entropy(g, op):
    dtype, shape = g.choice(FLOATS), g.shape(2, empty=False)
    labels = g.values(g.choice([shape, shape, [1, shape[1]], [shape[0], 1]]), dtype, 0, 1)
    return g.op(op, features=g.values(shape, dtype), labels=labels)


@generator("SparseSoftmaxCrossEntropyWithLogits")
def sparse_cross_entropy(g, op):
    g.may_be_refused()
    batch, classes = g.shape(2)
    labels = g.values([batch], g.choice(INDICES), 0, classes if g.flag(0.1) else max(classes - 1, 0))
    return g.op(op, features=g.values([batch, classes], g.choice(FLOATS)), labels=labels)


@generator("L2Loss")
def l2_loss(g, op):
    return g.op(op, t=g.values(g.shape(), g.choice(FLOATS), special=True))


@generator("InTopK", "InTopKV2")
def in_top_k(g, op):
    (batch, classes), dtype, k = g.shape(2, empty=False), g.choice(INDICES), g.integer(0, 4)
    return g.op(op, predictions=g.values([batch, classes], special=True).round(),
                targets=g.values([batch], dtype, -1, classes), k=k if op == "InTopK" else g.array(k, dtype))


def normalized_images(g, op):
    """Gives a shape, a dtype, a data format and a function that makes a value for each channel."""
    rank = 5 if op.endswith("V3") and g.flag(0.3) else 4
    shape = g.shape(rank, empty=False)
    layout = g.choice(["NHWC", "NCHW"] if rank == 4 else ["NDHWC", "NCDHW"])
    dtype = g.choice(["float32", "float32", "float16"]) if op[-2] == "V" else "float32"
    return shape, dtype, layout, lambda low=-2: g.values([shape[layout.index("C")]], "float32", low, 2)


@generator("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
def batch_norm(g, op):
    shape, dtype, layout, vector = normalized_images(g, op)
    training, factor = g.flag(), g.choice([1.0, 0.25])
    mean, variance = [g.values([0])] * 2 if training and factor == 1 else [vector(), vector(0.1)]
    g.tolerance(1e-4 if dtype == "float32" else 4e-3)
    outputs = g.op(op, x=g.values(shape, dtype), scale=vector(), offset=vector(), mean=mean, variance=variance,
                   epsilon=g.choice([1e-3, 0.1]), exponential_avg_factor=factor, data_format=layout,
                   is_training=training)
    return outputs[:5 if training else 3]


@generator("FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3")
def batch_norm_grad(g, op):
    shape, dtype, layout, vector = normalized_images(g, op)
    extra = {"reserve_space_3": g.values([0])} if op.endswith("V3") else {}
    g.tolerance(1e-3 if dtype == "float32" else 1e-2)
    return g.op(op, y_backprop=g.values(shape, dtype), x=g.values(shape, dtype), scale=vector(),
                reserve_space_1=vector(), reserve_space_2=vector(0.5), epsilon=1e-3, data_format=layout,
                is_training=g.flag(), **extra)[:3]


@generator("BatchNormWithGlobalNormalization")
def global_normalization(g, op):
    tf.import_graph_def(tf.compat.v1.GraphDef(versions={"producer": 8}))  # the last version with this op
    shape, dtype = g.shape(4), g.choice(FLOATS)
    vectors = {name: g.values(shape[-1:], dtype, 0.1, 2) for name in ("m", "v", "beta", "gamma")}
    return g.op(op, t=g.values(shape, dtype), variance_epsilon=0.125, scale_after_normalization=g.flag(), **vectors)


@generator("LRN", "LRNGrad")
def local_response(g, op):
    shape = g.shape(4, empty=False)
    attributes = dict(depth_radius=g.integer(0, 6), bias=g.real(0.5, 2), alpha=g.real(0, 1),
                      beta=g.choice([0.5, 0.75, 1.0]))
    x = g.values(shape)
    if op == "LRN":
        return g.op(op, input=x, **attributes)
    return g.op(op, input_grads=g.values(shape), input_image=x, output_image=tf.raw_ops.LRN(input=x, **attributes),
                **attributes)


class Window:
    """A channels-last input shape, and a window that fits it."""

    def __init__(self, g, op, rates=False):
        axes = 3 if "3D" in op or "Volume" in op else 2
        largest = 2 if g.small else 3
        self.sizes = [1] + [g.integer(1, largest) for _ in range(axes)] + [1]
        self.strides = [1] + [g.integer(1, largest) for _ in range(axes)] + [1]
        if axes == 3:  # with longer strides, TensorFlow's 3-D kernels and their gradients pad differently
            self.strides = [min(stride, size + 1) for stride, size in zip(self.strides, self.sizes)]
        self.rates = [1] + [g.integer(1, 2) if rates else 1 for _ in range(axes)] + [1]
        self.padding = g.choice(["SAME", "VALID"])
        extents = [(size - 1) * rate + 1 for size, rate in zip(self.sizes[1:-1], self.rates[1:-1])]
        spatial = [g.integer(extent if self.padding == "VALID" else 1, extent + (1 if g.small else 5))
                   for extent in extents]
        self.input = [g.integer(1, 2), *spatial, g.size()]
        outputs = [-(-(size - (extent - 1 if self.padding == "VALID" else 0)) // stride)
                   for size, extent, stride in zip(spatial, extents, self.strides[1:-1])]
        self.output = [self.input[0], *outputs, self.input[-1]]

    def pool(self, g, op, **arguments):
        """Runs a pooling op, half of the time with the channels first."""
        lists = dict(ksize=self.sizes, strides=self.strides)
        if g.flag():
            return g.op(op, padding=self.padding, **lists, **arguments)

        def moved(value):
            if isinstance(value, list):
                return list_first(value)
            return channels_first(value) if value.ndim > 1 else np.array(list_first(value))
        rank = len(self.input)
        reference = getattr(tf.raw_ops, op)(padding=self.padding, **lists, **arguments)
        tested = g.op(op, padding=self.padding, data_format="NCHW" if rank == 4 else "NCDHW",
                      **{name: moved(value) for name, value in {**lists, **arguments}.items()})
        return g.answer(tested, tensor_first(reference, rank))


@generator("AvgPool", "AvgPool3D")
def average_pool(g, op):
    window = Window(g, op)
    x = g.values(window.input, g.choice(FLOATS + ["float16"]) if op == "AvgPool" else "float32")
    return window.pool(g, op, **{"value" if op == "AvgPool" else "input": x})


@generator("MaxPool", "MaxPoolV2", "MaxPool3D")
def max_pool(g, op):
    window = Window(g, op)
    dtype = "float32" if "3D" in op else g.choice(MOSTLY_FLOAT32 + INDICES + ["int8", "uint8"])
    if op == "MaxPool" and g.flag(0.2):
        group = [1, 1, 1, g.integer(2, 3)]
        return g.op(op, input=g.values(np.multiply(window.input, group), dtype), ksize=group, strides=group,
                    padding=window.padding)
    # In volumes, whether TensorFlow passes a NaN on depends on the number of channels.
    x = g.values(window.input, dtype, special="3D" not in op and dtype not in HALVES)
    if op == "MaxPool" and g.flag(0.3):
        paddings = [g.integer(0, size - 1) for size in window.sizes for _ in range(2)]
        return g.op(op, input=x, ksize=window.sizes, strides=window.strides, padding="EXPLICIT",
                    explicit_paddings=paddings)
    return window.pool(g, op, input=x)


@generator("AvgPoolGrad", "AvgPool3DGrad")
def average_pool_grad(g, op):
    window = Window(g, op)
    return window.pool(g, op, orig_input_shape=g.array(window.input, "int32"), grad=g.values(window.output))


@generator("MaxPoolGrad", "MaxPoolGradV2", "MaxPool3DGrad", "MaxPoolGradGrad", "MaxPoolGradGradV2", "MaxPool3DGradGrad")
def max_pool_grad(g, op):
    window = Window(g, op)
    x = g.values(window.input).round()
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        maxima = session.run(tf.nn.max_pool(x, window.sizes, window.strides, window.padding))
    gradient = g.values(window.input if "GradGrad" in op else window.output)
    return window.pool(g, op, orig_input=x, orig_output=maxima, grad=gradient)


@generator("MaxPoolWithArgmax", "MaxPoolGradWithArgmax")
def max_pool_with_argmax(g, op):
    window = Window(g, op)
    attributes = dict(ksize=window.sizes, strides=window.strides, padding=window.padding,
                      include_batch_in_index=g.flag())
    x = g.values(window.input, g.choice(FLOATS + ["int32"])).round()
    maxima, positions = g.op("MaxPoolWithArgmax", input=x, **attributes)
    if op == "MaxPoolWithArgmax":
        return maxima, positions
    return g.op(op, input=x, grad=g.values(window.output, x.dtype), argmax=positions, **attributes)


@generator("ExtractImagePatches", "ExtractVolumePatches")
def patches(g, op):
    window = Window(g, op, rates="Image" in op)
    x = g.values(window.input, g.choice(["float32", "float16", "uint8", "int64"]))
    extra = dict(images=x, rates=window.rates) if "Image" in op else dict(input=x)
    return g.op(op, ksizes=window.sizes, strides=window.strides, padding=window.padding, **extra)


@generator("Dilation2D", "Dilation2DBackpropInput", "Dilation2DBackpropFilter")
def dilation(g, op):
    window, dtype = Window(g, op, rates=True), g.choice(FLOATS)
    window.input[1:3] = [max(size, 2) for size in window.input[1:3]]  # so that no window lies all in the padding
    arguments = dict(input=g.values(window.input, dtype), filter=g.values(window.sizes[1:3] + window.input[3:], dtype),
                     strides=window.strides, rates=window.rates, padding=window.padding)
    if op != "Dilation2D":
        arguments["out_backprop"] = g.values(tf.raw_ops.Dilation2D(**arguments).shape, dtype)
    return g.op(op, **arguments)


def data_formats(g):
    axes = g.choice(["NHWC", "NDHWC"])
    return len(axes), dict(src_format="".join(g.sample(axes, len(axes))), dst_format="".join(g.sample(axes, len(axes))))


@generator("DataFormatDimMap")
def dim_map(g, op):
    rank, formats = data_formats(g)
    return g.op(op, x=g.values(g.shape(), g.choice(INDICES), -rank, rank - 1), **formats)


@generator("DataFormatVecPermute")
def vec_permute(g, op):
    rank, formats = data_formats(g)
    return g.op(op, x=g.values([g.choice([rank, rank - 2])] + g.choice([[], [2]]), g.choice(INDICES)), **formats)


@generator("FractionalMaxPool", "FractionalAvgPool", "FractionalMaxPoolGrad", "FractionalAvgPoolGrad")
def fractional_pool(g, op):
    x = g.values([g.integer(1, 2), g.size(3), g.size(3), g.integer(1, 2)], g.choice(FLOATS + INDICES)).round()
    options = dict(overlapping=g.flag())
    pooled, rows, columns = g.op(op.removesuffix("Grad"), value=x, pooling_ratio=[1, g.real(1, 3), g.real(1, 3), 1],
                                 pseudo_random=g.flag(), deterministic=True, seed=g.integer(1, 999), seed2=7, **options)
    options.update(out_backprop=pooled + 1, row_pooling_sequence=rows, col_pooling_sequence=columns)
    if op == "FractionalMaxPoolGrad":
        return g.op(op, orig_input=x, orig_output=pooled, **options)
    if op == "FractionalAvgPoolGrad":
        return g.op(op, orig_input_tensor_shape=g.array(x.shape, "int64"), **options) if x.dtype.kind == "f" else pooled
    return pooled, rows, columns


@generator("FusedPadConv2D", "FusedResizeAndPadConv2D")
def padded_convolution(g, op):
    """Of a larger batch, TensorFlow may give the first image's result for all."""
    channels, stride = g.size(1, 3), g.integer(1, 2)
    resizing = dict(size=g.array([g.size(3), g.size(3)], "int32"), resize_align_corners=g.flag())
    paddings = g.array([[0, 0], *g.values([2, 2], "int32", 0, 2), [0, 0]], "int32")
    g.tolerance(1e-4)
    return g.op(op, input=g.values([1, g.size(3), g.size(3), channels]), paddings=paddings,
                filter=g.values([g.size(1, 3), g.size(1, 3), channels, g.size()]), strides=[1, stride, stride, 1],
                mode=g.choice(["REFLECT", "SYMMETRIC"]), padding=g.choice(["SAME", "VALID"]),
                **(resizing if "Resize" in op else {}))
