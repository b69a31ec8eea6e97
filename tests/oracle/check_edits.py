"""TensorFlow must restore each kind of edited file with exactly the edit applied, and run frozen graphs alike."""
import sys
import tempfile
from pathlib import Path

import numpy as np

from editing import assert_stores, edit, imported, new_session, restored, stored, tensorscope, tf, v1

import tf_keras
from tensorflow.core.framework import variable_pb2

DATA = Path(__file__).resolve().parent.parent / "data"
X = np.array([[1.0, 1.0], [9.0, 2.0]], np.float32)
OBJECT_GRAPH = "_CHECKPOINTABLE_OBJECT_GRAPH"


def write_training_model(folder):
    """Both kinds of variable, a partitioned one, a loop, a branch and Adam. Gives its file and its y for X."""
    with new_session() as session:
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
    with new_session() as session:
        outputs = v1.saved_model.load(session, ["serve"], str(edited)).signature_def["serving_default"].outputs
        found = session.run([outputs["y"].name, outputs["line"].name], {"x:0": X, "word:0": ["blue"]})
    np.testing.assert_array_equal(found[0], X * [2, 3] + 1)
    np.testing.assert_array_equal(found[1], [2])


def check_tf2_saved_model(folder, meta, y):
    edited = edit(DATA / "graphs" / "module", folder / "m", "--set", "scale=[5, -1]", "--rename", "scale/.*=gain/.*",
                  "--rename", "Variable=offset")
    module = tf.saved_model.load(str(edited))
    np.testing.assert_array_equal([*module.scale.numpy(), module.shift.numpy()], [5, -1, 1])
    with new_session() as session:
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
    with new_session() as session:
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


def check_adding_and_resetting(folder, meta, y):
    edited = edit(meta, folder / "m.meta", "--add", "extra=ones([2], dtype=int64)", "--set", "net/*=x + 1",
                  "--set", "rows=9", "--reset", "rows", "--reset", "net/w/Adam")
    expected = stored(meta.with_suffix(""))
    expected.update({"extra": np.int64([1, 1]), "net/w": expected["net/w"] + 1, "net/b": expected["net/b"] + 1,
                     "net/w/Adam": np.zeros([2, 2], np.float32)})
    assert_stores(folder / "m", expected, but=["rows"])
    with restored(edited) as (session, _):
        rows = np.concatenate(session.run([each for each in v1.global_variables() if "rows" in each.name]))
    assert len(np.unique(rows)) == 8 and np.abs(rows).max() <= 1, "these are not Glorot's values"


def check_values_without_a_checkpoint(folder, meta, y):
    (folder / "bare.meta").write_bytes(meta.read_bytes())
    edited = edit(folder / "bare.meta", folder / "m.meta", "--reset", "*", "--set", "rows=2", "--set", "net/*=0")
    assert stored(folder / "m").keys() == stored(meta.with_suffix("")).keys()
    with restored(edited) as (session, _):
        np.testing.assert_array_equal(session.run("y:0", {"x:0": X}), np.full([2, 2], 8))
    with restored(edit(folder / "bare.meta", folder / "n.meta", "--weights", meta)) as (session, _):
        np.testing.assert_array_equal(session.run("y:0", {"x:0": X}), y)


def keras_model():
    return tf_keras.Sequential([tf_keras.layers.Dense(3, name="body", input_dim=2),
                                tf_keras.layers.Dense(1, name="head")])


def trained_keras_model(optimizer):
    model = keras_model()
    model.compile(optimizer, "mse")
    model.train_on_batch(X, X[:, :1])
    return model


def check_keras_model_without_its_optimizer(folder, meta, y):
    for number, optimizer in enumerate([tf_keras.optimizers.Adam(), tf_keras.optimizers.legacy.Adam()]):
        model, original = trained_keras_model(optimizer), folder / f"original{number}"
        model.save(original)
        edited = edit(original, folder / f"edited{number}", "--remove-optimizer")
        kept = {key: value for key, value in stored(original / "variables" / "variables").items()
                if "optimizer" not in key}
        assert_stores(edited / "variables" / "variables", kept, but=[OBJECT_GRAPH])
        assert not (edited / "fingerprint.pb").exists()
        loaded = tf.saved_model.load(str(edited))
        np.testing.assert_array_equal(loaded(X), tf.saved_model.load(str(original))(X))
        tf.saved_model.save(loaded, str(folder / "again"))
        revived = tf_keras.models.load_model(edited)
        np.testing.assert_array_equal(revived(X), model(X))
        revived.train_on_batch(X, X[:, :1])
        with new_session() as session:
            saver = v1.saved_model.load(session, ["serve"], str(edited)).saver_def
            session.run(saver.save_tensor_name, {saver.filename_tensor_name: str(folder / "v1")})
        assert_stores(folder / "v1", kept, but=[OBJECT_GRAPH])
        reset = tf_keras.models.load_model(edit(edited, edited, "--reset", "head/*"))
        np.testing.assert_array_equal(reset.layers[0].kernel, model.layers[0].kernel)
        assert reset.layers[1].bias[0] == 0 and np.all(reset.layers[1].kernel != model.layers[1].kernel)


def check_object_checkpoint(folder, meta, y):
    model = trained_keras_model(tf_keras.optimizers.legacy.Adam())
    prefix = tf.train.Checkpoint(model=model).write(str(folder / "a"))
    edit(prefix, folder / "b", "--remove-optimizer", "--set", "model/layer_with_weights-1/bias=4",
         "--rename", "model/*=net/*")
    other = keras_model()
    tf.train.Checkpoint(model=other).read(str(folder / "b")).expect_partial().assert_existing_objects_matched()
    assert not [key for key in stored(folder / "b") if "optimizer" in key or key.startswith("model")]
    for found, expected in zip(other.get_weights(), [*model.get_weights()[:-1], [4]], strict=True):
        np.testing.assert_array_equal(found, expected)


def check_removing_from_a_module(folder, meta, y):
    module = tf.saved_model.load(str(edit(DATA / "models" / "adam_module", folder / "m", "--remove", "spare")))
    assert not hasattr(module, "spare") and module.optimizer.get_slot(module.gain, "m").numpy() != 0
    np.testing.assert_allclose(module.signatures["serving_default"](x=tf.constant(2.0))["y"], 2 * module.gain)


def check_extracting(folder, meta, y):
    tensorscope("convert", meta, folder / "part.meta", "--outputs", "y")
    with restored(folder / "part.meta") as (session, saver):
        np.testing.assert_array_equal(session.run("y:0", {"x:0": X}), y)
        assert not [op.name for op in session.graph.get_operations() if "Adam" in op.name or "spare" in op.name]
        assert_stores(saver.save(session, str(folder / "again")), stored(folder / "part"))
    for number, freezing in enumerate([[], ["--freeze"]]):
        tensorscope("convert", DATA / "graphs" / "two_tags", folder / str(number), "--inputs", "mul", "--outputs", "y",
                    *freezing)
        serve = tf.saved_model.load(str(folder / str(number))).signatures["serving_default"]
        np.testing.assert_array_equal(serve(mul=tf.constant(X))["y"], X + 0.5)


def main():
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
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
