"""Elementwise ops, activations and Cast."""
import numpy as np
from drawing import COMPLEX, EVERY, FLOATS, HALVES, INDICES, INTEGERS, NUMBERS, REALS, SIGNED, generator

FRACTIONS = FLOATS * 2 + HALVES
INEXACT = FRACTIONS + COMPLEX


def values(g, shape, dtype, low=None, high=None):
    """Complex infinities are left out: no two libraries agree on them."""
    return g.values(shape, dtype, low, high, special=dtype not in COMPLEX)


UNARY, BINARY = {}, {}


def unary(ops, dtypes, argument="x", low=None, high=None):
    UNARY.update(dict.fromkeys(ops.split(), (dtypes, argument, low, high)))


def binary(ops, dtypes, arguments=("x", "y"), shapes=lambda g: g.broadcast_shapes()):
    BINARY.update(dict.fromkeys(ops.split(), (dtypes, arguments, shapes)))


def same_shapes(g):
    return [g.shape()] * 2


unary("Abs", FRACTIONS + SIGNED)
unary("Neg Sign", INEXACT + SIGNED)
unary("Square", NUMBERS)
unary("Reciprocal Inv Sqrt Rsqrt Log Log1p Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh", INEXACT)
unary("Exp Expm1 Tanh Sigmoid", INEXACT, low=-12, high=10)
unary("Floor Ceil Round Rint IsNan IsInf IsFinite Erf Erfc Lgamma", FRACTIONS)
unary("Digamma", FLOATS, low=0.1, high=9)
unary("Erfinv Ndtri", FLOATS, low=-0.2, high=0.99)
unary("BesselI0 BesselI0e BesselI1 BesselI1e BesselJ0 BesselJ1", FLOATS, low=-12, high=12)
unary("BesselK0 BesselK0e BesselK1 BesselK1e BesselY0", FLOATS, low=0.1, high=12)
unary("Real Imag Angle Conj", ["complex64"], "input")
unary("LogicalNot", ["bool"])
unary("Invert PopulationCount", INTEGERS)
unary("Relu Relu6", FRACTIONS + SIGNED, "features", -9, 9)
unary("Elu Selu Softplus Softsign", FRACTIONS, "features", -20, 20)

binary("Add", INEXACT + SIGNED + ["uint8", "string"])
binary("AddV2 Sub Mul", NUMBERS)
binary("RealDiv DivNoNan MulNoNan Xdivy Xlogy Xlog1py", INEXACT)
binary("SquaredDifference", INEXACT + INDICES)
binary("Maximum Minimum Less LessEqual Greater GreaterEqual", REALS)
binary("Atan2", FRACTIONS)
binary("NextAfter", FLOATS, ("x1", "x2"))
binary("LogicalAnd LogicalOr", ["bool"])
binary("BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift", INTEGERS)
binary("ReluGrad Relu6Grad SoftplusGrad SoftsignGrad", FRACTIONS, ("gradients", "features"), same_shapes)
binary("EluGrad SeluGrad", FRACTIONS, ("gradients", "outputs"), same_shapes)
binary("SigmoidGrad TanhGrad SqrtGrad RsqrtGrad ReciprocalGrad InvGrad", FLOATS + COMPLEX, ("y", "dy"), same_shapes)
binary("ApproximateEqual", FLOATS, shapes=same_shapes)


@generator(*UNARY)
def one_operand(g, op):
    dtypes, argument, low, high = UNARY[op]
    return g.op(op, **{argument: values(g, g.shape(), g.choice(dtypes), low, high)})


@generator(*BINARY)
def two_operands(g, op):
    dtypes, arguments, shapes = BINARY[op]
    dtype = g.choice(dtypes)
    return g.op(op, **{name: values(g, shape, dtype) for name, shape in zip(arguments, shapes(g))})


@generator("Div", "TruncateDiv", "FloorDiv", "FloorMod", "Mod", "TruncateMod")
def division(g, op):
    dtype = g.choice(FLOATS + INDICES if op in ("Mod", "TruncateMod") else FRACTIONS + INTEGERS)
    a, b = g.broadcast_shapes()
    if dtype in FRACTIONS:
        return g.op(op, x=values(g, a, dtype), y=values(g, b, dtype))
    divisors = g.values(b, dtype)
    if g.flag(0.1):
        g.may_be_refused()
    else:
        divisors = np.where(divisors == 0, np.ones_like(divisors), divisors)
    return g.op(op, x=g.values(a, dtype, -100, 100), y=divisors)


@generator("Pow")
def power(g, op):
    dtype = g.choice(INEXACT + SIGNED)
    a, b = g.broadcast_shapes()
    is_whole = dtype in SIGNED or g.flag()
    exponents = g.array(g.values(b, "int32", 0, 4), dtype) if is_whole else values(g, b, dtype)
    return g.op(op, x=values(g, a, dtype), y=exponents)


@generator("Equal", "NotEqual")
def equality(g, op):
    dtype, strict = g.choice(EVERY), g.flag(0.7)
    a, b = g.broadcast_shapes() if strict or g.flag() else ([2, 3], [2])

    def draw(shape):
        return g.values(shape, dtype) if dtype in ("bool", "string") else g.array(g.values(shape, "uint8", 0, 2), dtype)
    return g.op(op, x=draw(a), y=draw(b), incompatible_shape_error=strict)


@generator("Igamma", "Igammac", "IgammaGradA", "Polygamma", "Zeta", "Betainc")
def special_function(g, op):
    dtype = g.choice(FLOATS)
    a, b = same_shapes(g) if op == "Betainc" else g.broadcast_shapes()
    first, second = g.values(a, dtype, 1.2, 6), g.values(b, dtype, 0.2, 6)
    g.tolerance(1e-4 if dtype == "float32" else 1e-9)
    if op == "Betainc":
        return g.op(op, a=first, b=second, x=g.values(a, dtype, 0, 1))
    if op == "Zeta":
        return g.op(op, x=first, q=second)
    return g.op(op, a=np.floor(first) if op == "Polygamma" else first, x=second)


@generator("BesselY1")
def bessel_y1(g, op):
    """Without 0, where TensorFlow gives NaN for what is minus infinity."""
    return g.op(op, x=g.values(g.shape(), g.choice(FLOATS), 0.1, 12))


@generator("Complex", "ComplexAbs")
def complex_parts(g, op):
    part, whole = g.choice(zip(FLOATS, COMPLEX))
    a, b = g.broadcast_shapes()
    if op == "ComplexAbs":
        return g.op(op, x=g.values(a, whole), Tout=part)
    return g.op(op, real=values(g, a, part), imag=values(g, b, part), Tout=whole)


@generator("LeakyRelu", "LeakyReluGrad")
def leaky_relu(g, op):
    dtype, shape = g.choice(FRACTIONS), g.shape()
    gradients = {"gradients": g.values(shape, dtype)} if op == "LeakyReluGrad" else {}
    return g.op(op, features=values(g, shape, dtype), alpha=g.real(-1, 2), **gradients)


@generator("BiasAdd", "BiasAddV1", "BiasAddGrad")
def bias(g, op):
    dtype, shape = g.choice(FLOATS + INDICES + COMPLEX), g.shape(min_rank=2, max_rank=5)
    channels_first = op != "BiasAddV1" and len(shape) > 2 and g.flag()
    layout = {"data_format": "NCHW"} if channels_first else {}
    if op == "BiasAddGrad":
        g.tolerance(1e-5, 1e-3)
        return g.op(op, out_backprop=g.values(shape, dtype), **layout)
    return g.op(op, value=g.values(shape, dtype), bias=g.values([shape[1 if channels_first else -1]], dtype), **layout)


@generator("AddN")
def add_n(g, op):
    dtype, shape = g.choice(FLOATS + INTEGERS + COMPLEX), g.shape()
    return g.op(op, inputs=[values(g, shape, dtype) for _ in range(g.integer(1, 5))])


@generator("AccumulateNV2")
def accumulate_n(g, op):
    shape = g.shape()
    inputs = [g.input(g.values(shape)) for _ in range(g.integer(1, 3))]
    return g.op(op, inputs=inputs, shape=shape)


@generator("ClipByValue")
def clip(g, op):
    dtype, shape = g.choice(FRACTIONS + SIGNED), g.shape()
    return g.op(op, t=g.values(shape, dtype), clip_value_min=g.values(g.choice([[], shape]), dtype, -3, 0),
                clip_value_max=g.values(g.choice([[], shape]), dtype, 0, 3))


@generator("Select", "SelectV2")
def select(g, op):
    dtype, shape = g.choice(EVERY), g.shape()
    shapes = g.broadcast_shapes(3) if op == "SelectV2" else [g.choice([[], shape[:1], shape]), shape, shape]
    return g.op(op, condition=g.values(shapes[0], "bool"), **{
        "x" if op == "Select" else "t": g.values(shapes[1], dtype),
        "y" if op == "Select" else "e": g.values(shapes[2], dtype)})


@generator("CheckNumerics", "CheckNumericsV2")
def check_numerics(g, op):
    g.may_be_refused()
    return g.op(op, tensor=values(g, g.shape(), g.choice(FRACTIONS)), message="checked")


@generator("Cast")
def cast(g, op):
    truncates = g.flag(0.3)
    source, target = (g.choice(FLOATS + HALVES if truncates else NUMBERS + ["bool"]) for _ in range(2))
    g.tolerance(0)
    low = 0 if target.startswith("u") else -100
    return g.op(op, x=g.values(g.shape(), source, low, 100), DstT=target, Truncate=truncates)


@generator("RandomGammaGrad")
def gamma_sample_slope(g, op):
    dtype, shape = g.choice(FLOATS), g.shape()
    g.tolerance(1e-4)
    return g.op(op, alpha=g.values(shape, dtype, 0.5, 6), sample=g.values(shape, dtype, 0.1, 9))
