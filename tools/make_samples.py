"""Remakes the sample models in resources/samples. It needs TensorFlow 2.19 and Pillow."""

import math
import random
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from PIL import Image, ImageDraw

SAMPLES = Path(__file__).resolve().parent.parent / "resources" / "samples"
SIDE = 28

Point = tuple[float, float]


def arc(x: float, y: float, radius_x: float, radius_y: float, start: int, end: int) -> list[Point]:
    angles = [math.radians(start + (end - start) * step / 16) for step in range(17)]
    return [(x + radius_x * math.cos(angle), y + radius_y * math.sin(angle)) for angle in angles]


# One pen stroke for each digit, in a square from -1 to 1 whose y axis points down.
STROKES: list[list[Point]] = [
    arc(0, 0, 0.6, 1, 0, 360),
    [(-0.3, -0.65), (0.1, -1), (0.1, 1)],
    arc(0, -0.5, 0.55, 0.5, 180, 390) + [(-0.6, 1), (0.6, 1)],
    arc(0, -0.52, 0.5, 0.48, 200, 450) + arc(0, 0.48, 0.58, 0.52, -90, 160),
    [(0.3, 1), (0.3, -1), (-0.65, 0.4), (0.7, 0.4)],
    [(0.55, -1), (-0.4, -1)] + arc(0, 0.38, 0.6, 0.62, -140, 150),
    arc(0.3, 0.3, 0.85, 1.3, 280, 180) + arc(0, 0.45, 0.55, 0.55, 180, 540),
    [(-0.6, -1), (0.6, -1), (-0.15, 1)],
    arc(0, -0.53, 0.45, 0.47, 90, 450) + arc(0, 0.47, 0.57, 0.53, -90, 270),
    arc(0, -0.45, 0.55, 0.55, 0, 360) + [(0.5, 0.3), (0.3, 1)],
]


def draw_digit(digit: int, chance: random.Random) -> Any:
    """A digit in an unsteady hand, as [SIDE, SIDE, 1] values from 0 to 1."""
    canvas = 4 * SIDE
    width, height = (canvas * chance.uniform(0.25, 0.36) for _ in range(2))
    left, top = (canvas * chance.uniform(0.43, 0.57) for _ in range(2))
    slant, tilt = chance.uniform(-0.35, 0.25), chance.uniform(-0.15, 0.15)
    points = [(left + width * (x + slant * y + chance.gauss(0, 0.03)),
               top + height * (y + tilt * x + chance.gauss(0, 0.03))) for x, y in STROKES[digit]]
    image = Image.new("L", (canvas, canvas))
    ImageDraw.Draw(image).line(points, fill=255, width=chance.randint(6, 13), joint="curve")
    return np.asarray(image.reduce(4), np.float32)[..., None] / 255


def draw_digits(count: int, chance: random.Random) -> tuple[Any, Any]:
    labels = np.arange(count) % 10
    return np.stack([draw_digit(label, chance) for label in labels]), labels


def make_layer(name: str, shape: list[int]) -> Any:
    layer = tf.Module(name=name)
    spread = math.sqrt(2 / math.prod(shape[:-1]))
    layer.kernel = tf.Variable(tf.random.normal(shape, stddev=spread), name=f"{name}/kernel")
    layer.bias = tf.Variable(tf.zeros(shape[-1]), name=f"{name}/bias")
    return layer


def logits_of(model: Any, x: Any) -> Any:
    for layer in model.conv1, model.conv2:
        with tf.name_scope(layer.name):
            x = tf.nn.relu(tf.nn.bias_add(tf.nn.conv2d(x, layer.kernel, 1, "SAME"), layer.bias))
            x = tf.nn.max_pool2d(x, 2, 2, "VALID")
    with tf.name_scope("hidden"):
        x = tf.reshape(x, [-1, model.hidden.kernel.shape[0]])
        x = tf.nn.relu(tf.nn.bias_add(tf.matmul(x, model.hidden.kernel), model.hidden.bias))
    with tf.name_scope("scores"):
        return tf.nn.bias_add(tf.matmul(x, model.scores.kernel), model.scores.bias)


def train(model: Any, images: Any, labels: Any) -> None:
    variables = model.trainable_variables
    velocities = [tf.Variable(tf.zeros_like(variable)) for variable in variables]

    def step(batch: Any, answers: Any) -> None:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(answers, logits_of(model, batch)))
        for variable, velocity, gradient in zip(variables, velocities, tape.gradient(loss, variables)):
            variable.assign_sub(0.02 * velocity.assign(0.9 * velocity + gradient))

    compiled = tf.function(step)
    for _ in range(5):
        for start in range(0, len(labels), 50):
            compiled(images[start:start + 50], labels[start:start + 50])


def make_digits(folder: Path) -> None:
    chance = random.Random(1)
    tf.random.set_seed(1)
    model = tf.Module()
    model.conv1 = make_layer("conv1", [3, 3, 1, 8])
    model.conv2 = make_layer("conv2", [3, 3, 8, 16])
    model.hidden = make_layer("hidden", [16 * (SIDE // 4) ** 2, 32])
    model.scores = make_layer("scores", [32, 10])
    train(model, *draw_digits(3000, chance))
    images, labels = draw_digits(500, chance)
    print("accuracy on fresh drawings:", np.mean(np.argmax(logits_of(model, images), 1) == labels))

    def classify(image: Any) -> dict[str, Any]:
        logits = logits_of(model, image)
        return {"probabilities": tf.nn.softmax(logits), "digit": tf.argmax(logits, 1)}

    signature = tf.function(classify).get_concrete_function(tf.TensorSpec([None, SIDE, SIDE, 1], name="image"))
    shutil.rmtree(folder, ignore_errors=True)
    tf.saved_model.save(model, str(folder), signatures=signature)
    (folder / "assets").rmdir()
    np.savez(folder / "example.npz", image=images[7:8])


def make_initializers(path: Path) -> None:
    """A variable for each kind of initializer, and a line to fit, so that a train op has something to move."""
    v1 = tf.compat.v1
    initializers = {
        "zeros": v1.zeros_initializer(),
        "ones": v1.ones_initializer(),
        "constant": v1.constant_initializer(0.5),
        "uniform": v1.random_uniform_initializer(-1, 1, seed=1),
        "normal": v1.random_normal_initializer(seed=2),
        "truncated_normal": v1.truncated_normal_initializer(stddev=0.1, seed=3),
        "glorot_uniform": v1.glorot_uniform_initializer(seed=4),
        "he_normal": v1.variance_scaling_initializer(2.0, seed=5),
    }
    with tf.Graph().as_default():
        for name, initializer in initializers.items():
            v1.get_variable(name, [64, 64], initializer=initializer)
        x = v1.placeholder(tf.float32, [None], name="x")
        with v1.variable_scope("line"):
            slope = v1.get_variable("slope", initializer=0.5)
            offset = v1.get_variable("offset", initializer=0.0)
            y = tf.add(slope * x, offset, name="y")
        with tf.name_scope("error"):
            error = tf.reduce_mean(tf.square(y - (2 * x + 1)))
        loss = tf.identity(error, name="loss")
        v1.train.GradientDescentOptimizer(0.125).minimize(loss, var_list=[slope, offset], name="train")
        v1.global_variables_initializer()
        v1.train.export_meta_graph(str(path), strip_default_attrs=True)


if __name__ == "__main__":
    SAMPLES.mkdir(parents=True, exist_ok=True)
    make_digits(SAMPLES / "digits")
    make_initializers(SAMPLES / "initializers.meta")
