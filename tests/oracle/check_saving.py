"""TensorFlow must load each kind of graph file that `convert` writes, and find it equal to the original."""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# TensorFlow reads this as it loads.
os.environ.update(TF_CPP_MIN_LOG_LEVEL="3")

import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402
from google.protobuf import text_format  # noqa: E402
from tensorflow.core.framework import tensor_pb2, variable_pb2  # noqa: E402
from tensorflow.core.protobuf import saved_model_pb2  # noqa: E402

from graph_fixtures import write_fixtures  # noqa: E402

v1 = tf.compat.v1
X = [[1.0, 1.0], [9.0, 2.0]]
Y = [[2.5, 3.5], [18.5, 6.5]]


def convert(source, target):
    subprocess.run([sys.argv[1], "convert", source, target], check=True, stdout=subprocess.DEVNULL)
    return target


def read(path, kind):
    if path.suffix == ".pbtxt":
        return text_format.Parse(path.read_text(), kind())
    return kind.FromString(path.read_bytes())


def assert_same_message(a, b):
    """Bytes are compared, so that a NaN equals itself and a zero's sign counts."""
    assert a.SerializeToString(deterministic=True) == b.SerializeToString(deterministic=True), f"{type(a)} differs"


def assert_same_checkpoint(a, b):
    a, b = tf.train.load_checkpoint(str(a)), tf.train.load_checkpoint(str(b))
    assert a.get_variable_to_dtype_map() == b.get_variable_to_dtype_map()
    for key in a.get_variable_to_dtype_map():
        np.testing.assert_array_equal(a.get_tensor(key), b.get_tensor(key))


def assert_survives_both_encodings(message, folder):
    original = folder / "original.pb"
    original.write_bytes(message.SerializeToString())
    text = convert(original, folder / "text.pbtxt")
    for copy in text, convert(original, folder / "binary.pb"), convert(text, folder / "back.pb"):
        assert_same_message(read(copy, type(message)), message)


def awkward_floats():
    bits = np.random.default_rng(0).integers(0, 2**32, 20000, np.uint32).view(np.float32)
    edges = [np.nan, -np.nan, np.inf, -np.inf, -0.0, 1e-45, np.finfo(np.float32).max, 7.038531e-26]
    return edges + bits[np.isfinite(bits)].tolist()


def check_variable_def(fixtures, folder):
    variable = variable_pb2.VariableDef(variable_name="größe/part_1:0", initializer_name="a", snapshot_name="b:0",
                                        initial_value_name="c:0", is_resource=True, trainable=True, synchronization=3,
                                        aggregation=77)
    variable.save_slice_info_def.full_shape.extend([2**40, 3])
    assert_survives_both_encodings(variable, folder)


def check_tensor_proto(fixtures, folder):
    tensor = tensor_pb2.TensorProto(dtype=tf.float32.as_datatype_enum, float_val=awkward_floats())
    tensor.tensor_shape.dim.add(size=len(tensor.float_val))
    assert_survives_both_encodings(tensor, folder)
    np.save(folder / "array.npy", X)
    written = convert(folder / "array.npy", folder / "array.pb").read_bytes()
    np.testing.assert_array_equal(tf.io.parse_tensor(written, tf.float64), X)


def check_graph_def(fixtures, folder):
    graph = read(fixtures / "module" / "saved_model.pb", saved_model_pb2.SavedModel).meta_graphs[0].graph_def
    graph.debug_info.frames_by_id[0].line = 0
    graph.node.add(name="custom", op="Custom").attr["bytes"].s = bytes(range(256))
    assert_survives_both_encodings(graph, folder)
    wrapped = convert(folder / "original.pb", folder / "wrapped.meta")
    assert_same_message(read(wrapped, v1.MetaGraphDef).graph_def, graph)


def check_meta_graph(fixtures, folder):
    original = fixtures / "training" / "model.ckpt.meta"
    text = convert(original, folder / "text.pbtxt")
    for copy in text, convert(text, folder / "back.meta"):
        assert_same_message(read(copy, v1.MetaGraphDef), read(original, v1.MetaGraphDef))
        assert_same_checkpoint(copy.with_suffix(""), original.with_suffix(""))
        with tf.Graph().as_default(), v1.Session() as session:
            v1.train.import_meta_graph(str(copy)).restore(session, str(copy.with_suffix("")))
            np.testing.assert_array_equal(session.run("y:0", {"x:0": X}), Y)


def check_meta_graph_as_saved_model(fixtures, folder):
    with tf.Graph().as_default(), v1.Session() as session:
        v1.saved_model.load(session, ["serve"], str(convert(fixtures / "training" / "model.ckpt.meta", folder / "m")))
        np.testing.assert_array_equal(session.run("y:0", {"x:0": X}), Y)


def saved_model_copies(original, folder):
    """Text, binary from that text, and that binary saved onto itself."""
    text = convert(original, folder / "text" / "saved_model.pbtxt")
    binary = convert(text, folder / "binary")
    for copy in text, convert(binary, binary) / "saved_model.pb":
        assert_same_message(read(copy, saved_model_pb2.SavedModel),
                            read(original / "saved_model.pb", saved_model_pb2.SavedModel))
        assert_same_checkpoint(copy.parent / "variables" / "variables", original / "variables" / "variables")
        yield str(copy.parent)


def check_tf1_saved_model(fixtures, folder):
    for copy in saved_model_copies(fixtures / "two_tags", folder):
        with tf.Graph().as_default(), v1.Session() as session:
            v1.saved_model.load(session, ["gpu", "serve"], copy)
            y, line = session.run(["y:0", "line:0"], {"x:0": X, "word:0": ["blue", "grey"]})
        np.testing.assert_array_equal(y, Y)
        np.testing.assert_array_equal(line, [2, -1])


def check_tf2_saved_model(fixtures, folder):
    for copy in saved_model_copies(fixtures / "module", folder):
        np.testing.assert_array_equal(tf.saved_model.load(copy)(X)["best"], [[1], [0]])


def check_weights_as_checkpoint(fixtures, folder):
    original = fixtures / "module"
    assert_same_checkpoint(convert(original, folder / "weights.ckpt"), original / "variables" / "variables")


def main():
    tf.get_logger().setLevel("ERROR")
    with tempfile.TemporaryDirectory() as scratch:
        fixtures = Path(scratch) / "fixtures"
        write_fixtures(fixtures)
        checks = {name: check for name, check in globals().items() if name.startswith("check_")}
        for name, check in checks.items():
            (Path(scratch) / name).mkdir()
            check(fixtures, Path(scratch) / name)
    print(f"TensorFlow loaded what was saved in all {len(checks)} checks")


if __name__ == "__main__":
    main()
