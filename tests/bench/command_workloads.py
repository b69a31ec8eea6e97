"""What commands.py times: kinds of input, the command lines for each, and how TensorFlow or NumPy does the same job.

Everything here runs in the folder of its inputs, and writes below `out`.
"""
from collections import namedtuple
from pathlib import Path

import numpy as np
from google.protobuf import text_format

from networks import tf

# `make` takes the size, and the command lines of `setup` follow it. `rows` maps a command line to its rival, or None.
Family = namedtuple("Family", "name size unit make setup rows")
NODES_PER_LAYER = 5
TEXT_BYTES_PER_FLOAT = 11.5


def values(*shape):
    return np.random.default_rng(0).standard_normal(shape, "float32")


def make_graph(layers, width):
    graph = tf.compat.v1.GraphDef()

    def add(name, op, *inputs):
        node = graph.node.add(name=name, op=op, input=inputs)
        node.attr["T" if inputs else "dtype"].type = tf.float32.as_datatype_enum
        return node

    def constant(name, tensor):
        add(name, "Const").attr["value"].tensor.CopyFrom(tensor)
        return name

    kernel, bias = (tf.make_tensor_proto(values(*shape) / width) for shape in ([width, width], [width]))
    last = add("x", "Placeholder")
    last.attr["shape"].shape.CopyFrom(tf.TensorShape([None, width]).as_proto())
    for layer in range(layers):
        scope = f"block_{layer // 100}/layer_{layer % 100}"
        last = add(f"{scope}/MatMul", "MatMul", last.name, constant(f"{scope}/kernel", kernel))
        last = add(f"{scope}/BiasAdd", "BiasAdd", last.name, constant(f"{scope}/bias", bias))
        last = add(f"{scope}/Tanh", "Tanh", last.name)
    add("y", "Identity", last.name)
    Path("a.pb").write_bytes(graph.SerializeToString())
    np.savez("x.npz", x=values(1, width))


def read_graph():
    return tf.compat.v1.GraphDef.FromString(Path("a.pb").read_bytes())


def read_text_graph():
    return text_format.Parse(Path("a.pbtxt").read_text(), tf.compat.v1.GraphDef())


def write_text_graph():
    tf.io.write_graph(read_graph(), "out", "a.pbtxt")


def imported_graph():
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(read_graph(), name="")
    return graph


def run_graph(fetches_all=False):
    graph = imported_graph()
    fetches = [op.outputs[0] for op in graph.get_operations()] if fetches_all else "y:0"
    with tf.compat.v1.Session(graph=graph) as session:
        session.run(fetches, {"x:0": np.load("x.npz")["x"]})


def constants():
    return {node.name: tf.make_ndarray(node.attr["value"].tensor) for node in read_graph().node if node.op == "Const"}


def write_checkpoint(prefix, tensors):
    tf.raw_ops.SaveV2(prefix=prefix, tensor_names=list(tensors), shape_and_slices=[""] * len(tensors),
                      tensors=list(tensors.values()))


def make_checkpoints(names, *shape):
    for prefix, shift in (("a.ckpt", 0), ("b.ckpt", 1)):
        write_checkpoint(prefix, dict.fromkeys(names, tf.constant(values(*shape) + shift)))


def read_checkpoint(prefix="a.ckpt"):
    reader = tf.train.load_checkpoint(prefix)
    return {name: reader.get_tensor(name) for name in reader.get_variable_to_shape_map()}


def list_checkpoint():
    return tf.train.list_variables("a.ckpt")


def statistics():
    return [(x.min(), x.max(), x.mean(), x.std(), np.count_nonzero(x), np.isnan(x).sum(), np.isinf(x).sum())
            for x in read_checkpoint().values()]


def differences():
    b = read_checkpoint("b.ckpt")
    return [np.abs(x - b[name]).max() for name, x in read_checkpoint().items()]


def write_picture():
    x = read_checkpoint()["w"]
    tf.io.write_file("out/a.png", tf.io.encode_png(((x - x.min()) / np.ptp(x) * 255).astype("uint8")[..., None]))


GRAPH_ROWS = {
    "info a.pb": imported_graph,
    "ops a.pb": imported_graph,
    "ops a.pb --json": imported_graph,
    "vars a.pb --stats": None,
    "dump a.pb -o out/a.npz": lambda: np.savez("out/a.npz", **constants()),
    "run a.pb --inputs x.npz": run_graph,
    "run a.pb --inputs x.npz --all -o out/a.npz": lambda: run_graph(fetches_all=True),
    "run a.pb --inputs x.npz --stop-on-nan": None,
    "run a.pb --inputs x.npz --activations": None,
    "run a.pb --inputs x.npz --profile": None,
    "eval mean(@y) a.pb --inputs x.npz": None,
    "diff a.pb b.pb": None,
    "diff a.pb b.pb --inputs x.npz": None,
    "check a.pb": None,
    "convert a.pb out/a.pbtxt": write_text_graph,
    "convert a.pbtxt out/a.pb": lambda: Path("out/a.pb").write_bytes(read_text_graph().SerializeToString()),
    "convert a.pb out/a.pb --freeze": None,
    "convert a.pb out/saved_model/": None,
    "edit a.pb -o out/a.pb --set block_0/layer_0/bias=zeros": None,
    "edit a.pb -o out/a.pb --rename block_*=stage_*": None,
    "test case": None,
    "screenshot a.pb -o out/a.png": None,
    "screenshot a.pb -o out/a.png --view graph": None,
}
GRAPH_SETUP = ["convert a.pb a.pbtxt", "edit a.pb -o b.pb --set block_0/layer_0/bias=zeros",
               "run a.pb --inputs x.npz --save-case case"]

TEXT_GRAPH_ROWS = {
    "info a.pbtxt": None,
    "run a.pbtxt --inputs x.npz": None,
    "convert a.pbtxt out/a.pb": GRAPH_ROWS["convert a.pbtxt out/a.pb"],
    "convert a.pb out/a.pbtxt": write_text_graph,
}

CHECKPOINT_ROWS = {
    "info a.ckpt": list_checkpoint,
    "vars a.ckpt": list_checkpoint,
    "vars a.ckpt --stats": statistics,
    "dump a.ckpt -o out/a.npz": lambda: np.savez("out/a.npz", **read_checkpoint()),
    "dump a.ckpt -o out/a.safetensors": None,
    "diff a.ckpt b.ckpt": differences,
    "diff a.npz b.ckpt": None,
    "check a.ckpt": lambda: [np.isfinite(x).all() for x in read_checkpoint().values()],
    "convert a.npz out/a.ckpt": lambda: write_checkpoint("out/a.ckpt", dict(np.load("a.npz"))),
    "convert a.safetensors out/a.ckpt": None,
    "edit a.ckpt -o out/a.ckpt --rename *=net/*": lambda: write_checkpoint("out/a.ckpt", read_checkpoint()),
    "screenshot a.ckpt -o out/a.png --view variables": None,
}
CHECKPOINT_SETUP = ["dump a.ckpt -o a.npz", "dump a.ckpt -o a.safetensors"]

TENSOR_ROWS = {
    **CHECKPOINT_ROWS,
    "dump a.ckpt -o out/a.npy": lambda: np.save("out/a.npy", read_checkpoint()["w"]),
    "eval std(@w*2) a.ckpt": lambda: (read_checkpoint()["w"] * 2).std(),
}

TABLE_ROWS = {
    "dump a.ckpt -o out/a.csv": lambda: np.savetxt("out/a.csv", read_checkpoint()["w"], "%.9g", ","),
    "dump a.ckpt -o out/a.png": write_picture,
    "dump a.ckpt --json": None,
    "eval Reshape(@w,[-1]) a.ckpt -o out/a.t1d": None,
    "convert a.csv out/a.npy": lambda: np.save("out/a.npy", np.loadtxt("a.csv", delimiter=",")),
    "convert a.t1d out/a.npy": None,
}
TABLE_SETUP = ["dump a.ckpt -o a.csv", "eval Reshape(@w,[-1]) a.ckpt -o a.t1d"]


def make_tensor(megabytes):
    make_checkpoints(["w"], megabytes * 250, 1000)


FAMILIES = [
    Family("graph", 10_000, "nodes", lambda nodes: make_graph(nodes // NODES_PER_LAYER, 8), GRAPH_SETUP, GRAPH_ROWS),
    Family("text", 20, "MB of text graph",
           lambda megabytes: make_graph(round(megabytes * 1e6 / TEXT_BYTES_PER_FLOAT / 256 ** 2), 256),
           ["convert a.pb a.pbtxt"], TEXT_GRAPH_ROWS),
    Family("checkpoint", 10_000, "small tensors",
           lambda count: make_checkpoints([f"block_{i // 100}/layer_{i % 100}/kernel" for i in range(count)], 8, 8),
           CHECKPOINT_SETUP, CHECKPOINT_ROWS),
    Family("tensor", 40, "MB in one tensor", make_tensor, CHECKPOINT_SETUP, TENSOR_ROWS),
    Family("table", 4, "MB in one tensor", make_tensor, TABLE_SETUP, TABLE_ROWS),
]
