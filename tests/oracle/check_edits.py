"""TensorFlow must restore each kind of edited file with exactly the edit applied, and run frozen graphs alike.

Usage: check_edits.py PROGRAM [FOLDER...]. With folders, it also freezes the model of every case below them."""
import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

# TensorFlow reads this as it loads.
os.environ.update(TF_CPP_MIN_LOG_LEVEL="3")

import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402
from tensorflow.core.framework import variable_pb2  # noqa: E402

v1 = tf.compat.v1
DATA = Path(__file__).resolve().parent.parent / "data"
X = np.array([[1.0, 1.0], [9.0, 2.0]], np.float32)


class Refused(Exception):
    pass


def tensorscope(*words):
    result = subprocess.run([sys.argv[1], *map(str, words)], capture_output=True, text=True)
    if result.returncode == 2:
        raise Refused(result.stderr.strip())
    result.check_returncode()


def edit(source, target, *edits):
    tensorscope("edit", source, "-o", target, *edits)
    return target


def stored(prefix):
    reader = tf.train.load_checkpoint(str(prefix))
    return {key: np.asarray(reader.get_tensor(key)) for key in reader.get_variable_to_dtype_map()}


def assert_stores(prefix, expected):
    found = stored(prefix)
    assert found.keys() == expected.keys(), f"{sorted(found)} are not {sorted(expected)}"
    for key, value in expected.items():
        np.testing.assert_array_equal(found[key], value, strict=True)


@contextmanager
def restored(meta):
    with tf.Graph().as_default(), v1.Session() as session:
        saver = v1.train.import_meta_graph(str(meta))
        saver.restore(session, str(meta.with_suffix("")))
        yield session, saver


@contextmanager
def imported(path):
    options = v1.ConfigProto(inter_op_parallelism_threads=1, intra_op_parallelism_threads=1)
    with tf.Graph().as_default(), v1.Session(config=options) as session:
        tf.import_graph_def(v1.GraphDef.FromString(path.read_bytes()), name="")
        yield session


def write_training_model(folder):
    """Both kinds of variable, a partitioned one, a loop, a branch and Adam. Gives its file and its y for X."""
    with tf.Graph().as_default(), v1.Session() as session:
        v1.disable_control_flow_v2()
        x = v1.placeholder(tf.float32, [None, 2], name="x")
        w = v1.get_variable("net/w", [2, 2], use_resource=False)
        b = v1.get_variable("net/b", [2], use_resource=True)
        rows = v1.get_variable("rows", [4, 2], partitioner=v1.fixed_size_partitioner(2), use_resource=True)
        v1.get_variable("spare", [3], trainable=False)
        _, looped = tf.while_loop(lambda i, h: i < 2, lambda i, h: (i + 1, h @ w + tf.gather(b, i)), (0, x))
        y = tf.add(tf.cond(x[0, 0] > 0, lambda: looped + b, lambda: x), tf.reduce_sum(rows, 0), name="y")
        train = v1.train.AdamOptimizer().minimize(tf.reduce_sum(x @ w + b), name="train")
        v1.enable_control_flow_v2()
        session.run(v1.global_variables_initializer())
        session.run(train, {x: X})
        v1.train.Saver().save(session, str(folder / "model.ckpt"))
        return folder / "model.ckpt.meta", session.run(y, {x: X})


def check_checkpoint(folder, meta, y):
    values = stored(meta.with_suffix(""))
    np.save(folder / "b.npy", [7, 8])
    edited = edit(meta.with_suffix(""), folder / "edited", "--set", f"net/b={folder}/b.npy", "--rename", "net/b=bias",
                  "--remove", "spare", "--rename", "rows=spare", "--cast", "net/w=float16", "--set", "beta1_power=2")
    del values["net/b"]
    values.update({"bias": np.float32([7, 8]), "spare": values.pop("rows"), "beta1_power": np.float32(2),
                   "net/w": values["net/w"].astype(np.float16)})
    assert_stores(edited, values)
    np.savez(folder / "other.npz", bias=np.float32([1, 2]), spare=np.float32([1]))
    assert_stores(edit(edited, edited, "--weights", folder / "other.npz"), {**values, "bias": np.float32([1, 2])})


def check_renaming(folder, meta, y):
    edited = edit(meta, folder / "m.meta", "--rename", "net/*=body/*", "--rename", "rows=table", "--rename", "y=out",
                  "--rename", "while/*=loop/*")
    expected = {key.replace("net/", "body/").replace("rows", "table"): value
                for key, value in stored(meta.with_suffix("")).items()}
    assert_stores(folder / "m", expected)
    with restored(edited) as (session, saver):
        np.testing.assert_array_equal(session.run("out:0", {"x:0": X}), y)
        assert_stores(saver.save(session, str(folder / "again")), expected)
        assert_stores(v1.train.Saver().save(session, str(folder / "anew")), expected)
        session.run("train", {"x:0": X})


def check_removing(folder, meta, y):
    edited = edit(meta, folder / "m.meta", "--remove-optimizer", "--remove", "spare")
    expected = {key: value for key, value in stored(meta.with_suffix("")).items() if key in ("net/w", "net/b", "rows")}
    with restored(edited) as (session, saver):
        np.testing.assert_array_equal(session.run("y:0", {"x:0": X}), y)
        assert not [op.name for op in session.graph.get_operations() if "Adam" in op.name or "spare" in op.name]
        for prefix in folder / "m", saver.save(session, str(folder / "again")):
            assert_stores(prefix, expected)
        session.run("init")


def check_trainable(folder, meta, y):
    with restored(edit(meta, folder / "m.meta", "--field", "net/w.trainable=false", "--field", "spare.trainable=true")):
        names = {"net/b:0", "rows/part_0:0", "rows/part_1:0", "spare:0"}
        assert {variable.name for variable in v1.trainable_variables()} == names
        assert {variable.name for variable in v1.global_variables() if variable.trainable} == names


def check_lone_variable_def(folder, meta, y):
    unknown = b"\xa0\x06\x07"
    original = variable_pb2.VariableDef(variable_name="w:0", snapshot_name="w/read:0", aggregation=77)
    (folder / "a.pb").write_bytes(original.SerializeToString() + unknown)
    (folder / "b.pb").write_bytes(variable_pb2.VariableDef(variable_name="v:0", trainable=True).SerializeToString())
    edited = edit(folder / "a.pb", folder / "c.pb", "--field", "snapshot_name=", "--merge", folder / "b.pb",
                  "--field", "synchronization=on_read", "--field", "save_slice_info_def.full_shape=[4, 2]")
    expected = variable_pb2.VariableDef(variable_name="v:0", aggregation=77, trainable=True, synchronization=3)
    expected.save_slice_info_def.full_shape.extend([4, 2])
    assert edited.read_bytes() == expected.SerializeToString() + unknown


def check_tf1_saved_model(folder, meta, y):
    edited = edit(DATA / "graphs" / "two_tags", folder / "m", "--rename", "w=scale", "--rename", "y=z", "--set", "b=1",
                  "--rename", "vocabulary=words")
    with tf.Graph().as_default(), v1.Session() as session:
        outputs = v1.saved_model.load(session, ["serve"], str(edited)).signature_def["serving_default"].outputs
        found = session.run([outputs["y"].name, outputs["line"].name], {"x:0": X, "word:0": ["blue"]})
    np.testing.assert_array_equal(found[0], X * [2, 3] + 1)
    np.testing.assert_array_equal(found[1], [2])


def check_tf2_saved_model(folder, meta, y):
    edited = edit(DATA / "graphs" / "module", folder / "m", "--set", "scale=[5, -1]", "--rename", "scale/.*=gain/.*",
                  "--rename", "Variable=offset")
    module = tf.saved_model.load(str(edited))
    np.testing.assert_array_equal([*module.scale.numpy(), module.shift.numpy()], [5, -1, 1])
    with tf.Graph().as_default(), v1.Session() as session:
        signature = v1.saved_model.load(session, ["serve"], str(edited)).signature_def["serving_default"]
        best = session.run(signature.outputs["best"].name, {signature.inputs["x"].name: X})
    np.testing.assert_array_equal(best, [[0], [0]])


def check_freezing(folder, meta, y):
    tensorscope("convert", meta, folder / "frozen.pb", "--freeze", "--outputs", "y")
    with imported(folder / "frozen.pb") as session:
        np.testing.assert_array_equal(session.run("y:0", {"x:0": X}), y)
    tensorscope("convert", DATA / "graphs" / "two_tags", folder / "tables.pb", "--freeze")
    with imported(folder / "tables.pb") as session:
        for _ in range(2):
            np.testing.assert_array_equal(session.run("line:0", {"word:0": ["blue", "grey"]}), [2, -1])


def check_freezing_functions(folder, meta, y):
    module = tf.Module()
    module.rows, module.gain = tf.Variable([[1.0, 2.0], [3.0, 4.0]]), tf.Variable(2.0)

    @tf.function(input_signature=[tf.TensorSpec([None, 2])])
    def serve(x):
        for i in tf.range(2):
            x = x * module.gain if i > 0 else tf.function(lambda: x + tf.gather(module.rows, i))()
        return {"result": x}

    tf.saved_model.save(module, str(folder / "m"), serve)
    tensorscope("convert", folder / "m", folder / "frozen.pb", "--freeze")
    with imported(folder / "frozen.pb") as session:
        np.testing.assert_array_equal(session.run("result:0", {"x:0": X}), (X + [1, 2]) * 2)


def check_freezing_untaken_updates(folder, meta, y):
    with tf.Graph().as_default(), v1.Session() as session:
        v1.disable_control_flow_v2()
        x, mean = v1.placeholder(tf.float32, name="x"), v1.get_variable("mean", initializer=3.0, use_resource=False)
        tf.identity(v1.cond(tf.constant(False), lambda: x - mean.assign_sub(x), lambda: x - mean), name="y")
        v1.enable_control_flow_v2()
        session.run(mean.initializer)
        v1.train.Saver().save(session, str(folder / "m"))
    tensorscope("convert", folder / "m.meta", folder / "frozen.pb", "--freeze", "--outputs", "y")
    with imported(folder / "frozen.pb") as session:
        assert session.run("y:0", {"x:0": 5}) == 2


def check_constants_and_attributes(folder, meta, y):
    with tf.Graph().as_default() as graph:
        tf.matmul(v1.placeholder(tf.float32, [2, 2], name="x"), tf.ones([2, 2], name="w"), name="y")
    (folder / "g.pb").write_bytes(graph.as_graph_def(add_shapes=True).SerializeToString())
    edited = edit(folder / "g.pb", folder / "h.pb", "--set", "w=[[1, 2], [3, 4]]", "--attr", "y.transpose_b=true")
    with imported(edited) as session:
        np.testing.assert_array_equal(session.run("y:0", {"x:0": X}), X @ [[1, 3], [2, 4]])


def tensor_named(graph, name):
    node = re.sub(r"[^A-Za-z0-9_./>-]", "_", name.removesuffix(":0"))
    names = {op.name for op in graph.get_operations()}
    return next((each + ":0" for each in (node, "n" + node) if each in names), name)


def freeze_case(path, case, target):
    inputs = dict(np.load(path / case["inputs"])) if "inputs" in case else {}
    expected = dict(np.load(path / case["expected"]))
    words = ["--outputs", ",".join(expected)] + (["--inputs", ",".join(inputs)] if inputs else [])
    words += ["--signature", case["signature"]] if "signature" in case else []
    words += ["--tags", case["tags"] if isinstance(case["tags"], str) else ",".join(case["tags"])] \
        if "tags" in case else []
    words += ["--checkpoint", path / case["checkpoint"]] if "checkpoint" in case else []
    tensorscope("convert", path / case["model"], target, "--freeze", *words, *["--init"] * case.get("init", False))
    with imported(target) as session:
        found = session.run([tensor_named(session.graph, name) for name in expected],
                            {tensor_named(session.graph, name): value for name, value in inputs.items()})
    for value, wanted in zip(found, expected.values()):
        if wanted.dtype.kind in "fc":
            np.testing.assert_allclose(np.asarray(value, wanted.dtype), wanted, case.get("rtol", 1e-5),
                                       case.get("atol", 1e-5))
        else:
            np.testing.assert_array_equal(np.asarray(value, wanted.dtype), wanted)


def freeze_cases(folders, target):
    """Gives how many failed. A model that is refused for writing a variable has not."""
    counts = {"same": 0, "refused": 0, "failed": 0}
    for file in sorted(file for folder in folders for file in Path(folder).rglob("case.json")):
        case = json.loads(file.read_text())
        if "expected" not in case or "targets" in case:
            continue
        try:
            freeze_case(file.parent, case, target)
            counts["same"] += 1
        except Exception as error:
            verdict = "refused" if isinstance(error, Refused) and "writes the variable" in str(error) else "failed"
            counts[verdict] += 1
            print(f"{verdict}: {file.parent}: {str(error)[:500]}", flush=True)
    print("Frozen cases:", counts)
    return counts["failed"]


def main():
    tf.get_logger().setLevel("ERROR")
    checks = {name: check for name, check in globals().items() if name.startswith("check_")}
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        model = write_training_model(Path(scratch))
        for name, check in checks.items():
            (Path(scratch) / name).mkdir()
            try:
                check(Path(scratch) / name, *model)
            except Exception as error:
                failures += 1
                print(f"failed: {name}: {error!r}"[:1000], flush=True)
        print(f"TensorFlow agreed in {len(checks) - failures} of {len(checks)} checks of edited files")
        if sys.argv[2:]:
            failures += freeze_cases(sys.argv[2:], Path(scratch) / "frozen.pb")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
