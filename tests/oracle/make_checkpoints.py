"""Writes tests/data/checkpoints and tests/data/tensors with TensorFlow and NumPy.

Every tensor of numbers counts up from 0, so that the tests know the right values without a second copy.
"""
import os
import shutil
from pathlib import Path

import numpy as np
import tensorflow as tf

NUMBERS = ["bfloat16", "bool", "complex64", "complex128", "float16", "float32", "float64", "int8", "int16", "int32",
           "int64", "qint8", "qint32", "quint8", "uint8", "uint16", "uint32", "uint64"]
V1_NUMBERS = ["bool", "complex64", "complex128", "float16", "float32", "float64", "int8", "int16", "int32", "int64",
              "uint8"]
WORDS = [b"", b"tensor", b"\xff\x00x", b"long" * 40]


def counting(dtype, *shape):
    dtype = tf.as_dtype(dtype)
    values = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    return tf.constant(values if dtype.is_quantized else values.astype(dtype.as_numpy_dtype), dtype)


def whole(dtypes):
    """Rows of name, slice and value."""
    return [(dtype, "", counting(dtype, 2, 3)) for dtype in dtypes] + [
        ("scalar", "", counting("float32")), ("words", "", tf.constant(WORDS))]


def sliced():
    rows, grid = counting("float32", 200, 2), counting("int32", 4, 6)
    return [("rows", "200 2 70,130:-", rows[70:]), ("rows", "200 2 0,70:-", rows[:70]),
            ("grid", "4 6 -:0,2", grid[:, :2]), ("grid", "4 6 0,1:2,4", grid[:1, 2:]),
            ("grid", "4 6 1,3:2,4", grid[1:, 2:])]


def save_v2(prefix, rows):
    names, slices, values = zip(*rows)
    tf.raw_ops.SaveV2(prefix=prefix, tensor_names=names, shape_and_slices=slices, tensors=list(values))


def save_v1(filename, rows):
    names, slices, values = zip(*rows)
    tf.raw_ops.SaveSlices(filename=filename, tensor_names=names, shapes_and_slices=slices, data=list(values))


def object_state():
    """A module, its optimizer and an iterator that has given one element."""
    net = tf.Module()
    net.kernel = tf.Variable(counting("float32", 2, 3))
    net.extras = [tf.Variable(counting("float32", 2), name="bias")]
    net.by_name = {"a.b/c": tf.Variable(counting("float32", 1))}
    adam = tf.compat.v1.train.AdamOptimizer()
    adam.apply_gradients([(tf.zeros_like(net.kernel), net.kernel)])
    iterator = iter(tf.data.Dataset.range(5))
    next(iterator)
    return tf.train.Checkpoint(net=net, adam=adam, iterator=iterator)


def write_checkpoints():
    save_v2("dtypes", whole(NUMBERS) + [("empty", "", counting("float32", 0, 3))])
    parts = sliced()
    save_v2("part0", parts[::2])
    save_v2("part1", parts[1::2])
    tf.raw_ops.MergeV2Checkpoints(checkpoint_prefixes=["part0", "part1"], destination_prefix="sliced",
                                  delete_old_dirs=False)
    save_v1("v1_dtypes", whole(V1_NUMBERS))
    save_v1("v1_sliced-00000-of-00002", parts[::2])
    save_v1("v1_sliced-00001-of-00002", parts[1::2])
    state = object_state()
    state.save_counter.assign(0)
    state.write("objects")


def write_arrays():
    block = np.arange(24).reshape(2, 3, 4)
    arrays = {"plain": block.astype("<f4"), "big_endian": block.astype(">c8"),
              "fortran": np.asfortranarray(block.astype("<i2"))}
    for name, array in arrays.items():
        np.save(name, array)
    np.savez_compressed("deflated", **arrays, long=np.arange(70_000).astype("u1").astype("<u4"))
    np.save("unicode", np.array(["größe", "", "名前"]))
    np.save("pickled", np.array([{}], dtype=object))


def main():
    data = Path(__file__).resolve().parents[1] / "data"
    for name, write in (("checkpoints", write_checkpoints), ("tensors", write_arrays)):
        shutil.rmtree(data / name, ignore_errors=True)
        (data / name).mkdir(parents=True)
        os.chdir(data / name)
        write()


if __name__ == "__main__":
    main()
