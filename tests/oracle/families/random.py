"""Random ops, which must give TensorFlow's own streams."""
import numpy as np
from tensorflow.python.framework import op_def_registry

from drawing import EVERY, FLOATS, HALVES, INDICES, generator


def stream(g, op):
    """The arguments by which this op finds its stream."""
    definition = op_def_registry.get(op)
    inputs = [argument.name for argument in definition.input_arg]
    if "seed" in inputs:
        return {"seed": g.values([2], g.choice(INDICES), -2**31, 2**31 - 1)}
    if "key" in inputs:
        counter = g.values([2], "uint64", 2**64 - 3 if g.flag() else 0, 2**64 - 1)
        return {"key": g.values([1], "uint64", 0, 2**64 - 1), "counter": counter, "alg": np.int32(g.choice([1, 3]))}
    if "resource" in inputs:
        state = g.op("VarHandleOp", shape=[3], dtype="int64", shared_name="state")
        words = g.values([3], "int64", -2**63, 2**63 - 1, special=True)
        g.target(g.op("AssignVariableOp", resource=state, value=words))
        return {"resource": state, **({"algorithm": np.int64(1)} if "algorithm" in inputs else {})}
    return {"seed": g.integer(-5, 2**40), "seed2": g.integer(1, 2**40)}


def sampled(g, op, **arguments):
    """Now and then the second run of the op, which shows how far the first one moved its stream."""
    result = g.op(op, **stream(g, op), **arguments)
    if g.flag():
        g.target(result[0] if isinstance(result, tuple) else result)
    return result


def shape_argument(g, suffix=()):
    return g.array(g.shape(max_rank=4 - len(suffix)) + list(suffix), g.choice(INDICES))


@generator("RandomUniform", "RandomStandardNormal", "TruncatedNormal",
           "StatelessRandomUniform", "StatelessRandomNormal", "StatelessTruncatedNormal",
           "StatelessRandomUniformV2", "StatelessRandomNormalV2", "StatelessTruncatedNormalV2",
           "StatefulUniform", "StatefulStandardNormalV2", "StatefulTruncatedNormal")
def floats(g, op):
    return sampled(g, op, shape=shape_argument(g), dtype=g.choice(FLOATS + HALVES))


@generator("StatelessRandomUniformFullInt", "StatelessRandomUniformFullIntV2", "StatefulUniformFullInt")
def bits(g, op):
    return sampled(g, op, shape=shape_argument(g), dtype=g.choice(INDICES + ["uint32", "uint64"]))


@generator("RandomUniformInt", "StatelessRandomUniformInt", "StatelessRandomUniformIntV2", "StatefulUniformInt")
def integers(g, op):
    dtype = g.choice(INDICES)
    largest = g.choice([9, np.iinfo(dtype).max])
    return sampled(g, op, shape=shape_argument(g), minval=g.values([], dtype, -largest, 0),
                   maxval=g.values([], dtype, 1, largest))


@generator("RandomGamma", "StatelessRandomGammaV2", "StatelessRandomGammaV3")
def gamma(g, op):
    alpha = g.values([g.size(1, 3) for _ in range(g.integer(0, 2))], g.choice(FLOATS), 0.2, 4)
    alpha = np.ones_like(alpha) if g.flag(0.2) else alpha
    return sampled(g, op, shape=shape_argument(g, alpha.shape if "Stateless" in op else ()), alpha=alpha)


@generator("RandomPoissonV2", "StatelessRandomPoisson")
def poisson(g, op):
    rate = g.values([g.size(1, 3) for _ in range(g.integer(0, 2))], g.choice(FLOATS + INDICES), 0, 30)
    dtype = g.choice(FLOATS + INDICES)
    if op == "StatelessRandomPoisson":
        return sampled(g, op, shape=shape_argument(g, rate.shape), lam=rate, dtype=dtype)
    return sampled(g, op, shape=shape_argument(g), rate=rate, dtype=dtype)


@generator("Multinomial", "StatelessMultinomial")
def multinomial(g, op):
    logits = g.values([g.size(0, 3), g.size()], g.choice(FLOATS + HALVES), special=True)
    return sampled(g, op, logits=logits, num_samples=np.int32(g.size(0, 5)), output_dtype=g.choice(INDICES))


@generator("RandomShuffle", "StatelessShuffle")
def shuffle(g, op):
    return sampled(g, op, value=g.values(g.shape(), g.choice(EVERY)))


@generator("StatelessRandomGetKeyCounter", "StatelessRandomGetKeyCounterAlg", "StatelessRandomGetAlg")
def key_and_counter(g, op):
    return g.op(op) if op == "StatelessRandomGetAlg" else g.op(op, **stream(g, op))


@generator("RngSkip", "RngReadAndSkip")
def skip(g, op):
    arguments = stream(g, op)
    if op == "RngSkip":
        g.target(g.op(op, delta=np.int64(g.integer(0, 1000)), **arguments))
        return g.op("ReadVariableOp", resource=arguments["resource"], dtype="int64")
    before = g.op(op, alg=np.int32(1), delta=np.uint64(g.integer(0, 1000)), **arguments)
    g.target(before)
    return before


@generator("UniformCandidateSampler", "LogUniformCandidateSampler")
def candidates(g, op):
    classes, per_example = g.integer(5, 40), g.size(1, 2)
    return sampled(g, op, true_classes=g.values([g.size(), per_example], "int64", 0, classes - 1), num_true=per_example,
                   num_sampled=g.size(1, 5), unique=g.flag(), range_max=classes)


@generator("ComputeAccidentalHits")
def accidental_hits(g, op):
    per_example = g.size(1, 2)
    return g.op(op, true_classes=g.values([g.size(), per_example], "int64", 0, 4),
                sampled_candidates=g.values([g.size()], "int64", 0, 4), num_true=per_example)


@generator("SampleDistortedBoundingBox", "SampleDistortedBoundingBoxV2", "StatelessSampleDistortedBoundingBox")
def distorted_box(g, op):
    boxes = g.values([1, g.integer(0, 2), 4], low=0, high=0.5) + np.float32([0, 0, 0.5, 0.5])
    share = g.real(0, 1)
    return sampled(g, op, image_size=g.array([g.integer(1, 500), g.integer(1, 500), 3], g.choice(INDICES)),
                   bounding_boxes=boxes, min_object_covered=share, use_image_if_no_bounding_boxes=True,
                   aspect_ratio_range=[g.real(0.3, 1), g.real(1, 3)], area_range=[g.real(0.01, 0.5), g.real(0.5, 1)],
                   max_attempts=g.choice([1, 10, 100]))
