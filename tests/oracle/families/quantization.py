"""Quantization, fake and real, and the layers of eight-bit graphs."""
import numpy as np
from drawing import FLOATS, QUANTIZED, generator


def bounds(g, shape=(), dtype="float32"):
    """A range that mostly holds 0."""
    lows = g.values(shape, dtype, -3, 0.5)
    return lows, g.array(lows + g.values(shape, dtype, 1, 5), dtype)


def channels(g, shape):
    """The axis attribute, and the shape of the bounds that go with it."""
    axis = g.integer(-1, len(shape) - 1)
    return axis, [] if axis < 0 else [shape[axis]]


def codes(g, shape, dtype="quint8"):
    return g.values(shape, dtype, -2**30, 2**30)


@generator(*(f"FakeQuantWithMinMax{form}{end}" for form in ("Args", "Vars", "VarsPerChannel")
             for end in ("", "Gradient")))
def fake_quant(g, op):
    shape = g.shape(min_rank=1, empty=False)
    low, high = bounds(g, shape[-1:] if "PerChannel" in op else [])
    if "Args" in op:
        low, high = float(low), float(high)
    elif g.flag(0.1):
        low, high = np.zeros_like(low), np.zeros_like(high)
    gradients = {"gradients": g.values(shape)} if op.endswith("Gradient") else {}
    g.tolerance(1e-5, 1e-3 if gradients else 1e-6)
    return g.op(op, inputs=g.values(shape), min=low, max=high, num_bits=g.integer(2, 16), narrow_range=g.flag(),
                **gradients)


@generator("QuantizeAndDequantizeV2", "QuantizeAndDequantizeV3", "QuantizeAndDequantizeV4")
def round_trip(g, op):
    dtype, shape, bits = g.choice(FLOATS), g.shape(empty=False), g.integer(2, 12)
    axis, bounds_shape = channels(g, shape)
    low, high = bounds(g, bounds_shape, dtype)
    options = {"num_bits": np.int32(bits)} if op.endswith("V3") else {
        "num_bits": bits, "round_mode": g.choice(["HALF_TO_EVEN", "HALF_UP"])}
    return g.op(op, input=g.values(shape, dtype), input_min=low, input_max=high, signed_input=g.flag(),
                range_given=g.flag(), narrow_range=g.flag(), axis=axis, **options)


@generator("QuantizeAndDequantizeV4Grad")
def round_trip_gradient(g, op):
    shape = g.shape(empty=False)
    axis, bounds_shape = channels(g, shape)
    low, high = bounds(g, bounds_shape)
    return g.op(op, gradients=g.values(shape), input=g.values(shape), input_min=low, input_max=high, axis=axis)


@generator("QuantizeV2", "Dequantize")
def conversion(g, op):
    mode = g.choice(["MIN_COMBINED", "MIN_FIRST", "SCALED"])
    shape = [g.size(2) for _ in range(g.integer(0, 2))]
    axis, bounds_shape = (-1, []) if mode == "MIN_FIRST" else channels(g, shape)
    low, high = bounds(g, bounds_shape)
    options = {"min_range": low, "max_range": high, "mode": mode, "axis": axis, "narrow_range": g.flag()}
    if op == "Dequantize":
        return g.op(op, input=codes(g, shape, g.choice(QUANTIZED)), **options)
    rounding = "HALF_TO_EVEN" if mode == "SCALED" and g.flag() else "HALF_AWAY_FROM_ZERO"
    return g.op(op, input=g.values(shape), T=g.choice(QUANTIZED[:4]), round_mode=rounding, **options)


def operand(g, shape, name, low, high, dtype="quint8"):
    return {name: codes(g, shape, dtype), low: g.values([], low=-3, high=0), high: g.values([], low=1)}


@generator("QuantizedAdd", "QuantizedMul", "QuantizedBiasAdd")
def quantized_elementwise(g, op):
    shape = g.shape(rank=2, empty=False)
    if op == "QuantizedBiasAdd":
        return g.op(op, **operand(g, shape, "input", "min_input", "max_input"),
                    **operand(g, shape[1:], "bias", "min_bias", "max_bias"), out_type="qint32")
    return g.op(op, **operand(g, shape, "x", "min_x", "max_x"),
                **operand(g, shape[g.integer(0, 2):], "y", "min_y", "max_y"))


@generator("QuantizedMatMul")
def quantized_matmul(g, op):
    rows, depth, columns, flips_a, flips_b = g.size(), g.size(), g.size(), g.flag(), g.flag()
    return g.op(op, **operand(g, [depth, rows] if flips_a else [rows, depth], "a", "min_a", "max_a"),
                **operand(g, [columns, depth] if flips_b else [depth, columns], "b", "min_b", "max_b"),
                transpose_a=flips_a, transpose_b=flips_b)


@generator("QuantizedConv2D", "QuantizedMaxPool", "QuantizedAvgPool")
def quantized_window(g, op):
    shape = [1, g.size(2, 4), g.size(2, 4), g.size(1, 2)]
    window, stride = [g.size(1, 2), g.size(1, 2)], g.size(1, 2)
    options = {"strides": [1, stride, stride, 1], "padding": g.choice(["SAME", "VALID"]),
               **operand(g, shape, "input", "min_input", "max_input")}
    if op != "QuantizedConv2D":
        return g.op(op, ksize=[1, *window, 1], **options)
    return g.op(op, **operand(g, window + [shape[3], g.size()], "filter", "min_filter", "max_filter"), **options)


@generator("QuantizedRelu", "QuantizedRelu6")
def quantized_relu(g, op):
    return g.op(op, features=codes(g, g.shape()), min_features=np.float32(g.real(-5, 1)),
                max_features=np.float32(g.real(2, 12)))


@generator("QuantizedReshape")
def quantized_reshape(g, op):
    shape = g.shape(empty=False)
    return g.op(op, shape=g.array([-1] + shape[:-1], "int32"), **operand(g, shape, "tensor", "input_min", "input_max"))


@generator("QuantizedConcat")
def quantized_concat(g, op):
    shape = g.shape(min_rank=1, empty=False)
    lows, highs = zip(*(bounds(g) for _ in range(g.integer(2, 3))))
    return g.op(op, concat_dim=np.int32(g.integer(0, len(shape) - 1)), values=[codes(g, shape) for _ in lows],
                input_mins=list(lows), input_maxes=list(highs))


@generator("Requantize", "RequantizationRange", "QuantizeDownAndShrinkRange")
def requantize(g, op):
    options = operand(g, g.shape(empty=False), "input", "input_min", "input_max", "qint32")
    if op == "Requantize":
        options.update(requested_output_min=np.float32(g.real(-2, 0)), requested_output_max=np.float32(g.real(1, 3)))
    return g.op(op, **options, **({} if op == "RequantizationRange" else {"out_type": "quint8"}))
