"""What the checks of edited files share. Each is given the program as its first argument."""
import os
import subprocess
import sys
from contextlib import contextmanager

# TensorFlow reads this as it loads.
os.environ.update(TF_CPP_MIN_LOG_LEVEL="3")

import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402

v1 = tf.compat.v1
tf.get_logger().setLevel("ERROR")


class Refused(Exception):
    pass


def tensorscope(*words):
    result = subprocess.run([sys.argv[1], *map(str, words)], capture_output=True, text=True, errors="replace")
    if result.returncode == 2:
        raise Refused(result.stderr.strip())
    result.check_returncode()
    return result.stdout


def edit(source, target, *edits):
    tensorscope("edit", source, "-o", target, *edits)
    return target


def stored(prefix):
    reader = tf.train.load_checkpoint(str(prefix))
    return {key: np.asarray(reader.get_tensor(key)) for key in reader.get_variable_to_dtype_map()}


def assert_stores(prefix, expected, but=()):
    found = stored(prefix)
    assert found.keys() == expected.keys(), f"these keys differ: {sorted(found.keys() ^ expected.keys())}"
    for key in expected.keys() - set(but):
        np.testing.assert_array_equal(found[key], expected[key], key, strict=True)


@contextmanager
def new_session():
    """It runs the graph as it is written, on one thread."""
    options = v1.ConfigProto(inter_op_parallelism_threads=1, intra_op_parallelism_threads=1, allow_soft_placement=True)
    options.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), v1.Session(config=options) as session:
        yield session


@contextmanager
def restored(meta):
    with new_session() as session:
        saver = v1.train.import_meta_graph(str(meta))
        saver.restore(session, str(meta.with_suffix("")))
        yield session, saver


@contextmanager
def imported(path):
    with new_session() as session:
        tf.import_graph_def(v1.GraphDef.FromString(path.read_bytes()), name="")
        yield session
