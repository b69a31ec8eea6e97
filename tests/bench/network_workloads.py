"""What the benchmark runs. Each workload gives a function of one tensor, and a value for it."""
import numpy as np
import tensorflow as tf
import tf_keras as keras
from tf_keras import applications, layers

WORKLOADS = {}


def values(*shape):
    return np.random.default_rng(0).uniform(size=shape).astype("float32")


def calibrated(model, example):
    """Without true batch statistics, a deep network's activations fade to zeros, which take us no time."""
    for layer in model.submodules:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    model(np.concatenate([example[:1], example[:1, ::-1] ** 2]), training=True)
    return model, example


def network(name, shape, body):
    """`body` makes the output of a Keras input."""
    def make():
        source = keras.Input(shape[1:])
        return calibrated(keras.Model(source, body(source)), values(*shape))
    WORKLOADS[f"network/{name}"] = make


def application(name, constructor, side=224, batch=1):
    WORKLOADS[f"network/{name}"] = lambda: calibrated(constructor(weights=None), values(batch, side, side, 3))


def normalized(x, filters, size, **options):
    return layers.ReLU()(layers.BatchNormalization()(layers.Conv2D(filters, size, padding="same", **options)(x)))


def unet(x, widths=(32, 64, 128, 256)):
    x = normalized(normalized(x, widths[0], 3), widths[0], 3)
    if len(widths) == 1:
        return x
    deeper = layers.Conv2DTranspose(widths[0], 2, strides=2)(unet(layers.MaxPool2D()(x), widths[1:]))
    return normalized(layers.Concatenate()([x, deeper]), widths[0], 3)


def grouped(x):
    x = normalized(x, 64, 7, strides=4)
    for width in (128, 256, 512):
        x = normalized(x, 2 * width, 1, strides=1 if width == 128 else 2)
        for _ in range(2):
            x = x + normalized(normalized(normalized(x, width, 1), width, 3, groups=32), 2 * width, 1)
    return layers.GlobalAveragePooling2D()(x)


def dilated(x):
    for rate in (1, 2, 4, 8):
        x = normalized(layers.DepthwiseConv2D(3, padding="same", dilation_rate=rate)(x), 96, 3, dilation_rate=rate)
    return x


def vision_transformer(x):
    x = layers.Reshape((-1, 192))(layers.Conv2D(192, 16, strides=16)(x))
    for _ in range(6):
        normal = layers.LayerNormalization(epsilon=1e-6)(x)
        x = x + layers.MultiHeadAttention(3, 64)(normal, normal)
        x = x + layers.Dense(192)(layers.Dense(768, activation="gelu")(layers.LayerNormalization(epsilon=1e-6)(x)))
    return x


def bert(x, heads=8):
    """With attention spelled in reshapes, transposes and batched products."""
    length, width = x.shape[1:]

    def by_head(h):
        return tf.transpose(tf.reshape(layers.Dense(width)(h), (-1, length, heads, width // heads)), (0, 2, 1, 3))
    for _ in range(4):
        weights = tf.nn.softmax(tf.matmul(by_head(x), by_head(x), transpose_b=True) / 8.0)
        mixed = tf.reshape(tf.transpose(tf.matmul(weights, by_head(x)), (0, 2, 1, 3)), (-1, length, width))
        x = layers.LayerNormalization(epsilon=1e-12)(x + layers.Dense(width)(mixed))
        wide = keras.activations.gelu(layers.Dense(4 * width)(x), approximate=True)
        x = layers.LayerNormalization(epsilon=1e-12)(x + layers.Dense(width)(wide))
    return x


def causal(x):
    for rate in (1, 2, 4, 8, 16, 32):
        filtered, gate = (layers.Conv1D(64, 3, padding="causal", dilation_rate=rate, activation=activation)(x)
                          for activation in ("tanh", "sigmoid"))
        x = x + layers.Conv1D(64, 1)(filtered * gate)
    return x


def phrases(x):
    return layers.Concatenate()([layers.GlobalMaxPool1D()(layers.Conv1D(128, size, activation="relu")(x))
                                 for size in (2, 3, 4, 5, 7)])


application("resnet50", applications.ResNet50)
application("mobilenet_v2", applications.MobileNetV2)
application("mobilenet_v2_batch16", applications.MobileNetV2, batch=16)
application("mobilenet_v3", applications.MobileNetV3Large)
application("densenet121", applications.DenseNet121)
application("inception_v3", applications.InceptionV3, 299)
application("xception", applications.Xception, 299)
application("convnext_tiny", applications.ConvNeXtTiny)
application("regnet_x008", applications.RegNetX008)
application("efficientnet_v2_b0", applications.EfficientNetV2B0)
network("unet", (1, 128, 128, 3), unet)
network("grouped", (1, 224, 224, 3), grouped)
network("dilated", (1, 65, 65, 96), dilated)
network("vision_transformer", (1, 224, 224, 3), vision_transformer)
network("bert", (1, 256, 512), bert)
network("causal", (1, 4000, 64), causal)
network("phrases", (4, 200, 128), phrases)
network("gru", (1, 200, 64), lambda x: layers.GRU(128)(layers.GRU(256, return_sequences=True)(x)))
network("bidirectional_lstm_batch16", (16, 50, 128), layers.Bidirectional(layers.LSTM(128)))
