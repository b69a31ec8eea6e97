"""Compares seeded initializers with tf_keras's, over random shapes, settings and seeds.

With --record in place of the program, it writes the few answers that the tests keep: tests/data/initializers.npz.
"""
import itertools
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import tf_keras

NAMED = [f"{family}_{form}" for family in ("glorot", "he", "lecun") for form in ("normal", "uniform")]
MODES = ["fan_in", "fan_out", "fan_avg"]
DISTRIBUTIONS = ["truncated_normal", "untruncated_normal", "uniform"]
TOLERANCES = {"float16": 4e-3, "float32": 1e-6, "float64": 1e-12}


def cases(draw, dtype):
    """Each initializer once, as its name, shape, dtype and settings."""
    def shape(least=0, most=4):
        return [draw.randint(1, 4) for _ in range(draw.randint(least, most))]

    def seeded(**settings):
        return {**settings, "seed": draw.randrange(2**31)}

    def real():
        return draw.randint(1, 30) / 10

    yield "zeros", shape(), dtype, {}
    yield "ones", shape(), dtype, {}
    yield "constant", shape(), dtype, {"value": real()}
    yield "constant", [2, 2], "int32", {"value": [1, 2, 3, 4]}
    yield "identity", shape(2, 2), dtype, {"gain": real()}
    if dtype != "float16":  # its rounding would dominate the factorization
        for sizes in (shape(2), [2, 5], [5, 2]):
            yield "orthogonal", sizes, dtype, seeded(gain=real())
    for name in ("random_normal", "truncated_normal"):
        yield name, shape(), dtype, seeded(mean=real(), stddev=real())
    yield "random_uniform", shape(), dtype, seeded(minval=-real(), maxval=real())
    yield "random_uniform", shape(), draw.choice(["int32", "int64"]), seeded(minval=-5, maxval=100)
    for mode, distribution in itertools.product(MODES, DISTRIBUTIONS):
        yield "variance_scaling", shape(), dtype, seeded(scale=real(), mode=mode, distribution=distribution)
    for name in NAMED + ["random_normal", "truncated_normal", "random_uniform", "variance_scaling"]:
        yield name, shape(1), dtype, seeded()


def answers(seed, dtypes):
    """What tf_keras gives, by the expression that asks for it."""
    draw = random.Random(seed)
    for dtype in dtypes:
        for name, shape, result, settings in cases(draw, dtype):
            keywords = "".join(f", {key}={value!r}" for key, value in settings.items())
            initializer = tf_keras.initializers.get({"class_name": name, "config": settings})
            yield f"{name}({shape}{keywords}, dtype={result})", initializer(shape, result).numpy()


def agrees(program, expression, expected, output):
    if subprocess.run([program, "eval", expression, "-o", output], stdout=subprocess.DEVNULL).returncode != 0:
        return False
    got = np.load(output)
    tolerance = TOLERANCES.get(expected.dtype.name, 0) * (20 if expression.startswith("orthogonal") else 1)
    return (got.dtype, got.shape) == (expected.dtype, expected.shape) and np.allclose(
        got, expected, rtol=tolerance, atol=tolerance * np.abs(expected).max())


def main(program):
    if program == "--record":
        np.savez_compressed(Path(__file__).parents[1] / "data/initializers.npz", **dict(answers(0, ["float32"])))
        return 0
    expected = dict(answers(1, list(TOLERANCES) * 3))
    with tempfile.TemporaryDirectory() as folder:
        wrong = [text for text, values in expected.items() if not agrees(program, text, values, f"{folder}/out.npy")]
    for text in wrong:
        print("differs:", text)
    print(f"initializers: {len(expected) - len(wrong)} of {len(expected)} agree with tf_keras")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
