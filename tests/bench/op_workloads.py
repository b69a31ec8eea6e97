"""The rows of ops.py, which runs this with its FOLDER and PATTERN to save and time them in TensorFlow."""
import functools
import json
import re
import sys
import timeit
import zlib
from pathlib import Path

import numpy as np
import tensorflow as tf
from ops import REPEATS, sample_of

WORKLOADS = {}
raw = tf.raw_ops


def op(name, function, *inputs):
    WORKLOADS[name] = function, inputs


def made(function):
    """Calling the function only describes an input, so that rows share its file and those not chosen cost nothing."""
    return lambda *arguments: (function, arguments)


@functools.cache
def value_of(description):
    function, arguments = description
    return np.asarray(function(np.random.default_rng(zlib.crc32(repr(arguments).encode())), *arguments))


@made
def reals(rng, shape, dtype="float32", low=0.0, high=1.0):
    return (rng.random(shape, "float32") * (high - low) + low).astype(dtype)


@made
def integers(rng, shape, high, dtype="int32", low=0):
    return rng.integers(low, high, shape, dtype)


@made
def rising(rng, shape, high):
    return np.sort(rng.integers(0, high, shape, "int32"))


@made
def flags(rng, shape):
    return rng.random(shape) < 0.5


@made
def definite(rng, shape):
    """Symmetric positive definite matrices."""
    root = rng.standard_normal(shape)
    return (root @ root.swapaxes(-1, -2) / shape[-1] + np.eye(shape[-1])).astype("float32")


@made
def entries(rng, count, side, is_ordered=True):
    """The indices of a square sparse matrix."""
    positions = rng.choice(side * side, count, replace=False)
    return np.stack(np.divmod(np.sort(positions) if is_ordered else positions, side), 1)


@made
def splits(rng, rows, count):
    return np.concatenate([[0], np.sort(rng.integers(0, count, rows - 1)), [count]])


@made
def texts(rng, count, pattern):
    return np.array([pattern.format(*row).encode() for row in rng.integers(0, 20000, (count, 4)).tolist()])


@made
def boxes(rng, shape):
    corners = rng.random((*shape, 2), "float32") * 0.8
    return np.concatenate([corners, corners + 0.02 + rng.random((*shape, 2), "float32") * 0.18], -1)


@made
def examples(rng, count):
    def example():
        message = tf.train.Example()
        message.features.feature["x"].float_list.value.extend(rng.uniform(2, 3, 16))
        message.features.feature["ids"].int64_list.value.extend(rng.integers(1, 9999, 8))
        message.features.feature["word"].bytes_list.value.append(b"word")
        return message.SerializeToString()
    return np.array([example() for _ in range(200)] * (count // 200))


@made
def picture(rng, encode):
    waves = np.sin(np.arange(1024)[:, None, None] / 30 + np.arange(1024)[:, None] / 50 + np.arange(3))
    return np.array(getattr(tf.io, encode)((120 + 100 * waves + rng.random(waves.shape) * 9).astype("uint8")).numpy())


SQUARE, IMAGES, TABLE, PHOTOS, MILLION = (2048, 2048), (8, 128, 128, 32), (32768, 128), (4, 512, 512, 3), (1 << 20,)
X, Y = reals(SQUARE), reals(SQUARE, "float32", 0.5, 2.0)
SMALL_X, SMALL_Y = reals(MILLION), reals(MILLION, "float32", 0.5, 2.0)
INTS, DIVISORS = integers(SQUARE, 1000), integers(SQUARE, 99, "int32", 1)
HALVES, DOUBLES, BYTES = reals(SQUARE, "float16"), reals((1024, 2048), "float64"), integers(SQUARE, 256, "uint8")
BATCH, ROWS, PHOTO, CHANNELS = reals(IMAGES), reals(TABLE), reals(PHOTOS), reals((32,))
ROW_NUMBERS, SORTED_IDS = integers((32768,), 32768), rising((32768,), 1000)
WORDS, LINES = texts(100000, "Word{}"), texts(20000, "The {} quick foxes jump over {} lazy dogs, {} times in {} days")


def elementwise():
    for name in "Exp Log Log1p Expm1 Sqrt Rsqrt Tanh Sigmoid Sin Erf Erfc Round Sign IsNan".split():
        op(f"unary_{name.lower()}", lambda x, name=name: getattr(raw, name)(x=x), X)
    for name in "Tan Asin Acos Atan Sinh Cosh Asinh Atanh Lgamma Digamma Erfinv BesselI0e".split():
        op(f"unary_{name.lower()}", lambda x, name=name: getattr(raw, name)(x=x), SMALL_X)
    for name in "relu elu softplus gelu".split():
        op(f"unary_{name}", getattr(tf.nn, name), reals(SQUARE, "float32", -3.0, 3.0))
    for name in "Exp Log Tanh Sigmoid Sin".split():
        op(f"float64_{name.lower()}", lambda x, name=name: getattr(raw, name)(x=x), DOUBLES)
    for name in "AddV2 RealDiv Maximum Less FloorDiv".split():
        op(f"binary_{name.lower()}", lambda x, y, name=name: getattr(raw, name)(x=x, y=y), X, Y)
    for name in "Pow FloorMod Atan2".split():
        op(f"binary_{name.lower()}", lambda x, y, name=name: getattr(raw, name)(x=x, y=y), SMALL_X, SMALL_Y)
    for name in "Mul FloorDiv FloorMod Equal BitwiseXor".split():
        op(f"int32_{name.lower()}", lambda x, y, name=name: getattr(raw, name)(x=x, y=y), INTS, DIVISORS)
    op("uint8_add", lambda x: x + x, BYTES)
    op("uint8_maximum", lambda x: tf.maximum(x, 9), BYTES)
    op("float16_mul", lambda x: x * x, HALVES)
    op("float16_tanh", tf.tanh, HALVES)
    op("float16_softmax", tf.nn.softmax, HALVES)
    op("bfloat16_mul", lambda x: tf.cast(tf.square(tf.cast(x, tf.bfloat16)), tf.float32), X)
    op("complex_mul", lambda x: x * x, reals(MILLION, "complex64"))
    op("complex_exp", tf.exp, reals(MILLION, "complex64"))
    op("complex_abs", tf.abs, reals(MILLION, "complex64"))
    op("binary_column", lambda x, y: x + y, X, reals((2048, 1)))
    op("binary_short_rows", lambda x, y: x * y, PHOTO, reals((4, 512, 512, 1)))
    op("binary_bias", tf.nn.bias_add, BATCH, CHANNELS)
    op("binary_add_n", lambda x, y: raw.AddN(inputs=[x, y, x, y]), X, Y)
    op("binary_clip", lambda x: raw.ClipByValue(t=x, clip_value_min=0.2, clip_value_max=0.7), X)
    op("binary_select", tf.where, flags(SQUARE), X, Y)
    op("unary_check_numerics", lambda x: raw.CheckNumerics(tensor=x, message=""), X)
    for source, dtype in [(X, "float16"), (HALVES, "float32"), (Y, "int32"), (Y, "int64"), (Y, "uint8"), (X, "bool"),
                          (BYTES, "float32"), (INTS, "float16"), (DOUBLES, "float32")]:
        op(f"cast_{value_of(source).dtype}_to_{dtype}", lambda x, dtype=dtype: tf.cast(x, dtype), source)


def reductions():
    for name, axis in [("rows", 1), ("columns", 0), ("all", None)]:
        op(f"reduce_sum_{name}", lambda x, axis=axis: tf.reduce_sum(x, axis), reals((4096, 4096)))
        op(f"reduce_max_{name}", lambda x, axis=axis: tf.reduce_max(x, axis), reals((4096, 4096)))
    for name, axis in [("rows", 1), ("columns", 0)]:
        op(f"reduce_argmax_{name}", lambda x, axis=axis: tf.argmax(x, axis), X)
        op(f"reduce_cumsum_{name}", lambda x, axis=axis: tf.cumsum(x, axis), X)
    op("reduce_mean_pixels", lambda x: tf.reduce_mean(x, [1, 2]), BATCH)
    op("reduce_mean_channels", lambda x: tf.reduce_mean(x, 3), PHOTO)
    op("reduce_argmax_channels", lambda x: tf.argmax(x, 3), BATCH)
    op("reduce_mean_int32", lambda x: tf.reduce_mean(x, 1), INTS)
    op("reduce_max_uint8", lambda x: tf.reduce_max(x, 1), BYTES)
    op("reduce_max_float16", lambda x: tf.reduce_max(x, 1), HALVES)
    op("reduce_any", lambda x: tf.reduce_any(x, 0), flags((4096, 4096)))
    op("reduce_norm", lambda x: tf.math.reduce_euclidean_norm(x, 1), X)
    op("reduce_l2_loss", tf.nn.l2_loss, X)
    op("reduce_cumsum_flat", tf.cumsum, integers(MILLION, 9))


def movement():
    op("move_transpose", tf.transpose, X)
    op("move_transpose_uint8", tf.transpose, BYTES)
    op("move_transpose_float64", tf.transpose, DOUBLES)
    op("move_channels_first", lambda x: tf.transpose(x, [0, 3, 1, 2]), BATCH)
    op("move_channels_last", lambda x: tf.transpose(x, [0, 2, 3, 1]), reals((8, 32, 128, 128)))
    op("move_colours_first", lambda x: tf.transpose(x, [0, 3, 1, 2]), PHOTO)
    op("move_heads", lambda x: tf.transpose(x, [0, 2, 1, 3]), BATCH)
    op("move_concat", lambda x, y: tf.concat([x, y], 3), BATCH, reals((8, 128, 128, 16)))
    op("move_stack", lambda x, y: tf.stack([x, y], 1), SMALL_X, SMALL_Y)
    op("move_split", lambda x: tf.split(x, 2, 3)[1], BATCH)
    op("move_pad", lambda x: tf.pad(x, [[0, 0], [2, 2], [2, 2], [0, 0]]), BATCH)
    op("move_mirror_pad", lambda x: tf.pad(x, [[0, 0], [9, 9], [9, 9], [0, 0]], "REFLECT"), PHOTO)
    op("move_slice_steps", lambda x: x[:, ::2, ::2], PHOTO)
    op("move_reverse_colours", lambda x: tf.reverse(x, [3]), PHOTO)
    op("move_reverse_columns", lambda x: tf.reverse(x, [2]), PHOTO)
    op("move_reverse_sequence", lambda x, n: tf.reverse_sequence(x, n, 1, 0), BATCH, integers((8,), 128))
    op("move_tile", lambda x: tf.tile(x, [1, 4]), reals((262144, 4)))
    op("move_roll", lambda x: tf.roll(x, [3, 3], [1, 2]), BATCH)
    op("move_depth_to_space", lambda x: tf.nn.depth_to_space(x, 2), BATCH)
    op("move_space_to_batch", lambda x: tf.space_to_batch(x, [2, 2], [[2, 2], [2, 2]]), BATCH)
    op("move_band_part", lambda x: tf.linalg.band_part(x, -1, 0), X)
    op("move_diagonal", tf.linalg.diag, reals((1024, 64)))
    op("move_patches", lambda x: tf.image.extract_patches(x, [1, 4, 4, 1], [1, 4, 4, 1], [1] * 4, "SAME"), PHOTO)
    op("fill_value", lambda x: tf.fill(SQUARE, x[0]), integers((1,), 9, "int32", 1))
    op("fill_range", lambda x: tf.range(x[0], 1 << 22), integers((1,), 1))
    op("fill_one_hot", lambda x: tf.one_hot(x, 128), integers((32768,), 128))
    op("fill_one_hot_short", lambda x: tf.one_hot(x, 4), integers(MILLION, 4))


def gathering():
    points = integers((1 << 20, 2), 2048)
    op("gather_rows", tf.gather, ROWS, ROW_NUMBERS)
    op("gather_elements", tf.gather, reals((4096,)), integers(MILLION, 4096))
    op("gather_columns", lambda x, i: tf.gather(x, i, axis=1), X, integers((1024,), 2048))
    op("gather_batched", lambda x, i: tf.gather(x, i, batch_dims=1), X, integers((2048, 512), 2048))
    op("gather_nd", tf.gather_nd, X, points)
    op("gather_partition", lambda x, i: tf.dynamic_partition(x, i, 2)[0], SMALL_X, integers(MILLION, 2))
    op("gather_stitch", lambda x, i: tf.dynamic_stitch([i], [x]), ROWS, ROW_NUMBERS)
    op("scatter_nd", lambda i, x: tf.scatter_nd(i, x, SQUARE), points, SMALL_X)
    op("scatter_rows", lambda x, i: tf.tensor_scatter_nd_add(x, i[:, None], x), ROWS, ROW_NUMBERS)
    op("segment_sum", tf.math.segment_sum, ROWS, SORTED_IDS)
    op("segment_max", tf.math.segment_max, ROWS, SORTED_IDS)
    op("segment_unsorted_sum", lambda x, i: tf.math.unsorted_segment_sum(x, i, 100), ROWS, integers((32768,), 100))
    op("segment_elements", lambda x, i: tf.math.unsorted_segment_sum(x, i, 4096), SMALL_X, integers(MILLION, 4096))
    op("segment_sparse_mean", tf.sparse.segment_mean, ROWS, ROW_NUMBERS, SORTED_IDS)


def ordering():
    numbers = integers(MILLION, 4096)
    op("order_top_10", lambda x: tf.math.top_k(x, 10).values, X)
    op("order_top_1_short", lambda x: tf.math.top_k(x, 1).values, reals((65536, 32)))
    op("order_top_1000_flat", lambda x: tf.math.top_k(x, 1000).values, SMALL_X)
    op("order_sort", lambda x: tf.math.top_k(x, 1024).values, reals((256, 1024)))
    op("order_nth", lambda x: raw.NthElement(input=x, n=500), reals((512, 1024)))
    op("order_in_top_k", lambda x, i: tf.math.in_top_k(i, x, 500), X, integers((2048,), 2048))
    op("order_search", tf.searchsorted, rising((4096,), 4096), numbers)
    op("order_bucketize", lambda x: raw.Bucketize(input=x, boundaries=[i / 20 for i in range(20)]), SMALL_X)
    op("order_unique", lambda x: tf.unique(x).idx, numbers)
    op("order_unique_strings", lambda x: tf.unique(x).idx, WORDS)
    op("order_where", tf.where, flags((1024, 1024)))
    op("order_bincount", lambda x: raw.Bincount(arr=x, size=1000, weights=tf.zeros([0])), INTS)
    op("order_dense_bincount", lambda x: raw.DenseBincount(input=x, size=1000, weights=tf.zeros([0])), INTS)
    op("order_histogram", lambda x: tf.histogram_fixed_width(x, [0.0, 1.0]), SMALL_X)


def sparse_and_ragged():
    count, shape = 200000, np.array(SQUARE)
    indices, shuffled, others = entries(count, 2048), entries(count, 2048, False), entries(count - 1, 2048)
    values, rows = reals((count,)), splits(9999, count)

    def sparse(name, function, *more, indices=indices):
        op(f"sparse_{name}", lambda i, v, *rest: function(tf.SparseTensor(i, v, shape), *rest), indices, values, *more)

    sparse("to_dense", tf.sparse.to_dense)
    sparse("matmul", tf.sparse.sparse_dense_matmul, reals((2048, 64)))
    sparse("reorder", lambda x: tf.sparse.reorder(x).values, indices=shuffled)
    sparse("reshape", lambda x: tf.sparse.reshape(x, [512, -1]).indices)
    sparse("add", lambda x, i: tf.sparse.add(x, tf.SparseTensor(i, x.values[1:], shape)).values, others)
    sparse("sum", lambda x: tf.sparse.reduce_sum(x, 1))
    sparse("softmax", lambda x: tf.sparse.softmax(x).values)
    sparse("concat", lambda x: tf.sparse.concat(1, [x, x]).indices)
    sparse("slice", lambda x: tf.sparse.slice(x, [100, 100], [1500, 1500]).indices)
    sparse("fill_rows", lambda x: tf.sparse.fill_empty_rows(x, 0.0)[0].indices)
    op("sparse_intersection", lambda x, y: tf.sets.intersection(x, y).values,
       integers((512, 64), 99), integers((512, 50), 99))

    def ragged(name, function, *more):
        op(f"ragged_{name}", lambda v, s, *rest: function(tf.RaggedTensor.from_row_splits(v, s, validate=False), *rest),
           values, rows, *more)

    ragged("to_tensor", lambda x: x.to_tensor())
    ragged("to_sparse", lambda x: x.to_sparse().indices)
    ragged("gather", lambda x, i: tf.gather(x, i).values, integers((30000,), 9999))
    op("ragged_range", lambda x: tf.ragged.range(x).values, integers((32768,), 128))


def find(keys, wanted):
    table = raw.MutableHashTableV2(key_dtype=keys.dtype, value_dtype=tf.int64, shared_name=keys.dtype.name)
    raw.LookupTableImportV2(table_handle=table, keys=keys, values=tf.range(tf.size(keys, tf.int64)))
    return raw.LookupTableFindV2(table_handle=table, keys=wanted, default_value=np.int64(-1))


def text():
    features = {"x": tf.io.FixedLenFeature([16], tf.float32), "ids": tf.io.VarLenFeature(tf.int64),
                "word": tf.io.FixedLenFeature([], tf.string)}
    op("text_hash", lambda x: tf.strings.to_hash_bucket_fast(x, 1000), WORDS)
    op("text_hash_strong", lambda x: tf.strings.to_hash_bucket_strong(x, 1000, [1, 2]), WORDS)
    op("text_lower", tf.strings.lower, LINES)
    op("text_split", lambda x: raw.StringSplitV2(input=x, sep="").values, LINES)
    op("text_join", lambda x: tf.strings.join([x, x], " "), WORDS)
    op("text_substr", lambda x: tf.strings.substr(x, 2, 4), WORDS)
    op("text_regex", lambda x: tf.strings.regex_replace(x, "[,0-3]", ""), LINES)
    op("text_ngrams", lambda x: tf.strings.ngrams(x, 2), WORDS)
    op("text_unicode_decode", lambda x: tf.strings.unicode_decode(x, "UTF-8").values, LINES)
    op("text_as_string", tf.strings.as_string, reals((100000,)))
    op("text_as_string_int", tf.strings.as_string, integers((100000,), 99999))
    op("text_cross", lambda x: tf.sparse.cross_hashed([x[:, None], x[:, None]], 1000).values, WORDS)
    op("parse_numbers", tf.strings.to_number, texts(100000, "{}.{}"))
    op("parse_csv", lambda x: tf.io.decode_csv(x, [[0], [0.0], [""], [0]])[1], texts(20000, "{},{}.5,w{},{}"))
    op("parse_examples", lambda x: tf.io.parse_example(x, features)["x"], examples(10000))
    op("parse_raw", lambda x: tf.io.decode_raw(x, tf.uint8), texts(20000, "{:0200}"))
    op("table_strings", lambda x: find(tf.unique(x[:2000]).y, x), WORDS)
    op("table_integers", lambda x: find(tf.range(2000, dtype=tf.int64), x), integers((500000,), 4000, "int64"))


def images_and_sound():
    small, sound = reals((4, 256, 256, 3)), reals((160000, 1), "float32", -1.0)
    for method in ["bilinear", "nearest", "bicubic", "area", "lanczos3"]:
        op(f"image_resize_{method}", lambda x, method=method: tf.image.resize(x, (400, 400), method), small)
    op("image_resize_features", lambda x: tf.image.resize(x, (128, 128)), reals((4, 64, 64, 64)))
    op("image_crop", lambda x, b: tf.image.crop_and_resize(x, b, [0] * 256, (14, 14)), BATCH, boxes((256,)))
    op("image_hsv", tf.image.rgb_to_hsv, small)
    op("image_hue", lambda x: tf.image.adjust_hue(x, 0.2), PHOTO)
    op("image_contrast", lambda x: tf.image.adjust_contrast(x, 1.5), PHOTO)
    op("image_warp", lambda x: raw.ImageProjectiveTransformV2(
        images=x, transforms=[[0.9, 0.2, 3, -0.2, 0.9, 5, 0, 0]], output_shape=[256, 256],
        interpolation="BILINEAR"), small)
    op("image_suppress", lambda b, s: tf.image.non_max_suppression(b, s, 1000), boxes((20000,)), reals((20000,)))
    op("image_suppress_classes", lambda b, s: tf.image.combined_non_max_suppression(b, s, 100, 100)[1],
       boxes((1, 2000, 1)), reals((1, 2000, 90)))
    op("image_decode_jpeg", tf.io.decode_jpeg, picture("encode_jpeg"))
    op("image_decode_png", tf.io.decode_png, picture("encode_png"))
    op("image_dilation", lambda x, f: tf.nn.dilation2d(x, f, [1] * 4, "SAME", "NHWC", [1] * 4),
       reals((2, 128, 128, 32)), reals((3, 3, 32)))
    op("audio_spectrogram", lambda x: raw.AudioSpectrogram(input=x, window_size=480, stride=160), sound)
    op("audio_mfcc", lambda x: raw.Mfcc(spectrogram=x, sample_rate=16000), reals((1, 4000, 257)))
    op("audio_wav", lambda x: tf.audio.decode_wav(tf.audio.encode_wav(x, 16000)).audio, reals((1 << 20, 1)))
    for length in [400, 1024]:
        op(f"fourier_real_{length}", tf.signal.rfft, reals((2048, length)))
    op("fourier_inverse_real", tf.signal.irfft, reals((2048, 513), "complex64"))
    op("fourier_long", tf.signal.fft, reals((1 << 18,), "complex64"))
    op("fourier_2d", tf.signal.fft2d, reals((4, 256, 256), "complex64"))


def linear_algebra():
    for size, shape in [("", (512, 512)), ("_batch", (4096, 8, 8))]:
        matrices = definite(shape)
        op(f"matrix_inverse{size}", tf.linalg.inv, matrices)
        op(f"matrix_cholesky{size}", tf.linalg.cholesky, matrices)
        op(f"matrix_solve{size}", tf.linalg.solve, matrices, reals((*shape[:-1], 8)))
        op(f"matrix_triangular_solve{size}", tf.linalg.triangular_solve, matrices, reals(shape))
        op(f"matrix_determinant{size}", lambda x: tf.linalg.slogdet(x)[1], matrices)
    for size, shape in [("", (256, 256)), ("_batch", (1024, 8, 8))]:
        op(f"matrix_qr{size}", lambda x: tf.linalg.qr(x).r, reals(shape))
        op(f"matrix_eigen{size}", lambda x: tf.linalg.eigh(x)[0], definite(shape))
        op(f"matrix_svd{size}", lambda x: tf.linalg.svd(x)[0], reals(shape))
        op(f"matrix_singular_values{size}", lambda x: tf.linalg.svd(x, compute_uv=False), reals(shape))
    op("matrix_least_squares", tf.linalg.lstsq, reals((2048, 128)), reals((2048, 8)))
    op("product_matmul", lambda x: tf.matmul(x, x, transpose_b=True), reals((1024, 1024)))
    op("product_float64", lambda x: tf.matmul(x, x), reals((512, 512), "float64"))
    op("product_batch", lambda x: tf.matmul(x, x), reals((256, 64, 64)))
    op("product_vector", tf.matmul, X, reals((2048, 1)))


def update(apply, slots, **settings):
    def step(start, gradient):
        variables = {name: raw.VarHandleOp(dtype=start.dtype, shape=start.shape, shared_name=name) for name in slots}
        for handle in variables.values():
            raw.AssignVariableOp(resource=handle, value=start * 1.5)
        apply(grad=gradient, **variables, **settings)
        return raw.ReadVariableOp(resource=variables["var"], dtype=start.dtype)
    return step


def layers_and_training():
    pooled, seed, labels = reals((8, 64, 64, 32)), integers((2,), 99), integers((2048,), 2048)
    window = dict(ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="VALID")
    op("layer_softmax", tf.nn.softmax, X)
    op("layer_softmax_short", tf.nn.softmax, reals((262144, 10)))
    op("layer_log_softmax", tf.nn.log_softmax, X)
    op("layer_cross_entropy", lambda x, y: raw.SoftmaxCrossEntropyWithLogits(features=x, labels=y)[1], X, Y)
    op("layer_sparse_entropy", lambda x, i: raw.SparseSoftmaxCrossEntropyWithLogits(features=x, labels=i)[1], X, labels)
    for name, trains in [("", False), ("_training", True)]:
        op(f"layer_batch_norm{name}", lambda x, c, trains=trains: raw.FusedBatchNormV3(
            x=x, scale=c, offset=c, mean=c, variance=c, is_training=trains).y, BATCH, CHANNELS)
    op("layer_batch_norm_gradient", lambda x, c: raw.FusedBatchNormGradV3(
        y_backprop=x, x=x, scale=c, reserve_space_1=c, reserve_space_2=c, reserve_space_3=c)[1], BATCH, CHANNELS)
    op("layer_local_response", tf.nn.local_response_normalization, pooled)
    op("layer_max_pool", lambda x: tf.nn.max_pool2d(x, 3, 2, "SAME"), BATCH)
    op("layer_average_pool", lambda x: tf.nn.avg_pool2d(x, 3, 1, "SAME"), BATCH)
    op("layer_max_pool_gradient", lambda x, y: raw.MaxPoolGrad(
        orig_input=x, orig_output=raw.MaxPool(input=x, **window), grad=y, **window), BATCH, pooled)
    op("layer_average_pool_gradient", lambda y: raw.AvgPoolGrad(orig_input_shape=IMAGES, grad=y, **window), pooled)
    op("layer_transposed_convolution", lambda x, f: tf.nn.conv2d_transpose(x, f, (1, 128, 128, 32), 2),
       reals((1, 64, 64, 64)), reals((4, 4, 32, 64)))
    op("layer_convolution_to_one", lambda x, f: tf.nn.conv2d(x, f, 1, "SAME"),
       reals((1, 256, 256, 32)), reals((5, 5, 32, 1)))
    op("layer_convolution_3d", lambda x, f: tf.nn.conv3d(x, f, [1] * 5, "SAME"),
       reals((1, 24, 24, 24, 32)), reals((3, 3, 3, 32, 32)))
    op("layer_ctc_beam", lambda x: tf.nn.ctc_beam_search_decoder(x, [100] * 8, 20)[1],
       reals((100, 8, 30), "float32", 0.0, 9.0))
    op("layer_ctc_greedy", lambda x: tf.nn.ctc_greedy_decoder(x, [512] * 32)[1], reals((512, 32, 128)))
    op("update_adam", update(raw.ResourceApplyAdam, ["var", "m", "v"], beta1_power=0.9, beta2_power=0.99, lr=0.1,
                             beta1=0.9, beta2=0.99, epsilon=1e-7), SMALL_X, SMALL_Y)
    op("update_momentum", update(raw.ResourceApplyMomentum, ["var", "accum"], lr=0.1, momentum=0.9), SMALL_X, SMALL_Y)
    op("update_ftrl", update(raw.ResourceApplyFtrl, ["var", "accum", "linear"], lr=0.1, l1=0.1, l2=0.1, lr_power=-0.5),
       SMALL_X, SMALL_Y)
    for name in ["uniform", "normal", "truncated_normal"]:
        op(f"random_{name}", lambda s, name=name: getattr(tf.random, f"stateless_{name}")(MILLION, s), seed)
    op("random_integers", lambda s: tf.random.stateless_uniform(MILLION, s, 0, 1000, tf.int32), seed)
    op("random_gamma", lambda s: tf.random.stateless_gamma([100000], s, 2.0), seed)
    op("random_classes", lambda x, s: tf.random.stateless_categorical(x, 4, s), reals((1, 1 << 19)), seed)


def quantization():
    def codes(x):
        return tf.bitcast(x, tf.quint8)

    bounds = dict(min_range=0.0, max_range=1.0)
    op("quantize_fake", lambda x: tf.quantization.fake_quant_with_min_max_vars(x, 0.1, 0.9), X)
    op("quantize_round_trip", lambda x: raw.QuantizeAndDequantizeV2(input=x, input_min=0.0, input_max=1.0), X)
    for mode in ["MIN_COMBINED", "MIN_FIRST", "SCALED"]:
        op(f"quantize_{mode.lower()}",
           lambda x, mode=mode: tf.bitcast(raw.QuantizeV2(input=x, T=tf.quint8, mode=mode, **bounds)[0], tf.uint8), X)
        op(f"quantize_undo_{mode.lower()}",
           lambda x, mode=mode: raw.Dequantize(input=codes(x), mode=mode, **bounds), BYTES)
    op("quantize_matmul", lambda x: tf.bitcast(raw.QuantizedMatMul(
        a=codes(x), b=codes(x), min_a=-1.0, max_a=2.0, min_b=-1.0, max_b=2.0)[0], tf.int32),
       integers((512, 512), 256, "uint8"))
    op("quantize_requantize", lambda x: tf.bitcast(raw.QuantizeDownAndShrinkRange(
        input=tf.bitcast(x, tf.qint32), input_min=-1e6, input_max=1e6, out_type=tf.quint8)[0], tf.uint8), INTS)


def file_of(root, description):
    name = f"{description[0].__name__}_{zlib.crc32(repr(description[1]).encode()):x}.npy"
    if not (root / name).exists():
        np.save(root / name, value_of(description))
    return name


def record(root, name, function, inputs):
    tensors = [tf.constant(value_of(description)) for description in inputs]
    specs = [tf.TensorSpec.from_tensor(tensor, f"x{i}") for i, tensor in enumerate(tensors)]
    run = tf.function(lambda *arguments: function(*arguments), autograph=False).get_concrete_function(*specs)
    sample = sample_of(np.asarray(run(*tensors)))
    seconds = min(timeit.repeat(lambda: run(*tensors), number=1, repeat=REPEATS))
    path = root / f"{name}.json"
    if path.exists():
        earlier = json.loads(path.read_text())
        seconds, sample = min(seconds, earlier["seconds"]), earlier["sample"]
    (root / f"{name}.pb").write_bytes(run.graph.as_graph_def().SerializeToString())
    path.write_text(json.dumps({"seconds": seconds, "sample": sample, "fetch": run.outputs[0].op.name,
                                "inputs": {spec.name: file_of(root, each) for spec, each in zip(specs, inputs)}}))


def main(root, pattern):
    for family in [elementwise, reductions, movement, gathering, ordering, sparse_and_ragged, text, images_and_sound,
                   linear_algebra, layers_and_training, quantization]:
        family()
    for name, (function, inputs) in WORKLOADS.items():
        if re.search(pattern, f"op/{name}"):
            record(Path(root), name, function, inputs)


if __name__ == "__main__":
    main(*sys.argv[1:])
