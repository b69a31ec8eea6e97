"""Checks that TensorFlow and NumPy read back the checkpoints and tensor files that Tensorscope writes as equal.

usage: check_stored_tensors.py TENSORSCOPE
"""
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import tensorflow as tf

import make_checkpoints as fixtures

BINARY = os.path.abspath(sys.argv[1])
RANDOM = np.random.default_rng(1)
SAFETENSORS_TYPES = {"BOOL": "?", "I8": "i1", "I16": "i2", "I32": "i4", "I64": "i8", "U8": "u1", "U16": "u2",
                     "U32": "u4", "U64": "u8", "F16": "f2", "F32": "f4", "F64": "f8", "C64": "c8"}


def tensorscope(*arguments):
    done = subprocess.run([BINARY, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_same(got, want):
    assert got.keys() == want.keys(), got.keys() ^ want.keys()
    for name in want:
        a, b = np.asarray(got[name]), np.asarray(want[name])
        if b.dtype.kind in "OS":
            assert a.tolist() == b.tolist(), name
        else:
            assert (a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes()), name


def read_checkpoint(prefix):
    """Through the restore op, which knows more dtypes than the Python reader."""
    dtypes = tf.train.load_checkpoint(prefix).get_variable_to_dtype_map()
    values = tf.raw_ops.RestoreV2(prefix=prefix, tensor_names=list(dtypes), shape_and_slices=[""] * len(dtypes),
                                  dtypes=list(dtypes.values()))
    return {(name, value.dtype.name): value.numpy() for name, value in zip(dtypes, values)}


def read_safetensors(path):
    data = Path(path).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    arrays, end = {}, 0
    for name, entry in json.loads(data[8:start]).items():
        assert entry["data_offsets"][0] == end, "the format allows no gaps"
        begin, end = entry["data_offsets"]
        values = np.frombuffer(data[start + begin:start + end], SAFETENSORS_TYPES[entry["dtype"]])
        arrays[name] = values.reshape(entry["shape"])
    assert start + end == len(data)
    return arrays


def random_arrays(codes):
    """Random bits, so NaNs with payloads and subnormal numbers too."""
    arrays = {}
    for code in codes:
        for shape in ((), (0, 3), (7,), (3, 1, 5), (301, 257)):
            bits = RANDOM.integers(2 if code == "?" else 256, size=np.prod(shape, dtype=int) * np.dtype(code).itemsize)
            arrays[f"größe/{code}/{shape}"] = np.frombuffer(bits.astype("u1").tobytes(), code).reshape(shape)
    return arrays


def check_checkpoints_convert():
    fixtures.write_checkpoints()
    for prefix, pattern in (("dtypes", ""), ("sliced", ""), ("v1_dtypes", ""), ("v1_sliced", "-?????-of-00002")):
        tensorscope("convert", prefix, "copy.ckpt")
        assert_same(read_checkpoint("copy.ckpt"), read_checkpoint(prefix + pattern))
    part, = tf.raw_ops.RestoreV2(prefix="copy.ckpt", tensor_names=["grid"], shape_and_slices=["4 6 1,2:1,3"],
                                 dtypes=[tf.int32])
    assert_same({"grid": part}, {"grid": fixtures.counting("int32", 4, 6)[1:3, 1:4]})


def check_objects_and_iterators_restore():
    state = fixtures.object_state()
    state.write("objects.ckpt")
    tensorscope("convert", "objects.ckpt", "objects.ckpt")
    state.net.kernel.assign(tf.zeros([2, 3]))
    next(state.iterator)
    state.read("objects.ckpt").assert_consumed()
    assert next(state.iterator) == 1
    assert_same({"kernel": state.net.kernel}, {"kernel": fixtures.counting("float32", 2, 3)})


def check_archives_and_checkpoints_exchange():
    arrays = random_arrays([*SAFETENSORS_TYPES.values(), "c16"])
    arrays["words"] = np.array([[b"", b"a\0b"], [b"\xff" * 300, b"c"]])
    arrays.update({f"many/{i:05}/" + "name" * 20: np.float32(i) for i in range(4000)})
    np.savez_compressed("in.npz", **arrays)
    tensorscope("convert", "in.npz", "out.ckpt")
    assert_same({name: value for (name, _), value in read_checkpoint("out.ckpt").items()}, arrays)
    tensorscope("convert", "out.ckpt", "out.npz")
    assert zipfile.ZipFile("out.npz").testzip() is None
    assert_same(dict(np.load("out.npz")), arrays)


def check_safetensors():
    arrays = random_arrays(SAFETENSORS_TYPES.values())
    np.savez("in.npz", **arrays)
    tensorscope("convert", "in.npz", "out.safetensors")
    assert_same(read_safetensors("out.safetensors"), arrays)


def check_single_tensors():
    matrix = np.frombuffer(RANDOM.bytes(4 * 200 * 50), "f4").reshape(200, 50).copy()
    matrix[np.isnan(matrix)] = np.nan
    matrix[0, :3] = np.inf, -np.inf, -0.0
    image = RANDOM.integers(256, size=(5, 7, 3)).astype("u1")
    readers = {
        "out.npy": (matrix, np.load),
        "out.csv": (matrix, lambda path: np.loadtxt(path, "f4", delimiter=",")),
        "out.tsv": (matrix, lambda path: np.loadtxt(path, "f4", delimiter="\t")),
        "out.t1d": (matrix.ravel(), lambda path: np.loadtxt(path, "f4", delimiter=",", skiprows=3)),
        "out.png": (image, lambda path: tf.io.decode_png(tf.io.read_file(path))),
    }
    for path, (array, read) in readers.items():
        np.save("in.npy", array)
        tensorscope("convert", "in.npy", path)
        assert_same({path: read(path)}, {path: array})


def check_statistics():
    arrays = {code: (RANDOM.normal(size=300_000) * 20 + 100).astype(code) for code in ("f2", "f4", "f8", "i8", "u1")}
    arrays["far from zero"] = RANDOM.normal(size=300_000) + 1e9
    arrays["f4"][::1000], arrays["f4"][1::999], arrays["f4"][2::77] = np.nan, -np.inf, 0
    np.savez("in.npz", **arrays)
    rows = {row["name"]: row for row in json.loads(tensorscope("vars", "in.npz", "--stats", "--json"))["variables"]}
    for name, array in arrays.items():
        finite = array[np.isfinite(array)].astype("f8")
        np.testing.assert_allclose(
            [rows[name][key] for key in ("min", "max", "mean", "std", "zeros", "nans", "infs")],
            [finite.min(), finite.max(), finite.mean(), finite.std(), (array == 0).sum(), np.isnan(array).sum(),
             np.isinf(array).sum()], rtol=1e-7, err_msg=name)


def main():
    for check in (check_checkpoints_convert, check_objects_and_iterators_restore,
                  check_archives_and_checkpoints_exchange, check_safetensors, check_single_tensors, check_statistics):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            check()
        print(f"{check.__name__}: passed", flush=True)


if __name__ == "__main__":
    main()
