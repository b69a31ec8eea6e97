"""Has TensorFlow write the models on which Network, Session and the commands are tested: tests/data/models."""
import shutil
from pathlib import Path

import numpy as np
import tensorflow as tf
import tf_keras

v1 = tf.compat.v1


def variable(name, **arguments):
    return v1.get_variable(name, use_resource=False, **arguments)


def write_trainer(folder):
    """prediction = features @ kernel + bias, fed by a queue, and saved under other names than the variables'."""
    queue = v1.FIFOQueue(4, [tf.float32, tf.float32], [[2], [1]], name="queue")
    features, labels = queue.dequeue_many(1, name="batch")
    kernel = variable("dense/kernel", initializer=[[2.0], [3.0]])
    bias = variable("dense/bias", shape=[1], initializer=v1.ones_initializer())
    prediction = tf.add(tf.matmul(features, kernel, name="dense/MatMul"), bias, name="dense/prediction")
    loss = tf.reduce_sum(tf.square(prediction - labels), name="loss")
    v1.train.GradientDescentOptimizer(0.01).minimize(loss, name="train")
    with v1.Session() as session:
        session.run([kernel.assign([[1.0], [2.0]]), bias.assign([0.5])])
        saver = v1.train.Saver({"first": kernel, "second": bias})
        saver.save(session, str(folder / "trainer"), write_state=False)


def write_initializers(folder):
    """No checkpoint. The same graph is also written bare, without its collections."""
    source = variable("source", shape=[20, 30], initializer=v1.glorot_uniform_initializer())
    doubled = variable("doubled", initializer=source * 2)
    variable("chained", initializer=tf.identity(doubled) + 1)
    variable("he", shape=[8, 2], initializer=v1.variance_scaling_initializer(2.0))
    variable("normal", shape=[3], initializer=v1.random_normal_initializer(1.0, 0.5))
    variable("local", shape=[], initializer=v1.constant_initializer(7), collections=[v1.GraphKeys.LOCAL_VARIABLES])
    variable("given", initializer=v1.placeholder(tf.float32, [2], name="pretrained"))
    tf.add(tf.random.uniform([4], name="noise"), 1.0, name="noisy")
    v1.train.export_meta_graph(str(folder / "initializers.meta"))
    tf.io.write_graph(v1.get_default_graph(), str(folder), "initializers.pb", as_text=False)


def write_partitioned(folder):
    rows = variable("rows", shape=[4, 2], initializer=v1.zeros_initializer(), partitioner=v1.fixed_size_partitioner(2))
    tf.identity(rows, name="whole")
    with v1.Session() as session:
        session.run([part.assign(values) for part, values in zip(rows, np.arange(8.0).reshape(2, 2, 2))])
        v1.train.Saver().save(session, str(folder / "partitioned"), write_state=False)


def write_blocked_init(folder):
    """Its init op sets one variable through Python, and another plainly."""
    local = {"shape": [], "initializer": v1.zeros_initializer(), "collections": [v1.GraphKeys.LOCAL_VARIABLES]}
    plain, blocked = variable("plain", **local), variable("blocked", **local)
    init = tf.group(plain.assign(5.0), blocked.assign(v1.py_func(lambda: np.float32(1), [], tf.float32)))
    with v1.Session() as session:
        builder = v1.saved_model.Builder(str(folder / "blocked_init"))
        builder.add_meta_graph_and_variables(session, ["serve"], main_op=init)
        builder.save()


def write_mutable_table(folder):
    module = tf.Module()
    module.table = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1)
    module.table.insert(["one", "two"], tf.constant([1, 2], tf.int64))
    find = tf.function(lambda words: {"numbers": module.table.lookup(words)})
    signature = find.get_concrete_function(tf.TensorSpec([None], tf.string))
    tf.saved_model.save(module, str(folder / "mutable_table"), {"serving_default": signature, "again": signature})


def write_adam_module(folder):
    """y = gain * x, after a step of Adam on `gain` and on `spare`. Only the function `peek` uses `hidden`."""
    module = tf.Module()
    module.gain, module.spare, module.hidden = (tf.Variable(3.0, name=name) for name in ("gain", "spare", "hidden"))
    module.optimizer = tf_keras.optimizers.legacy.Adam(1.0, epsilon=0.0)
    module.optimizer.apply_gradients([(tf.constant(1.0), module.gain), (tf.constant(1.0), module.spare)])
    module.peek = tf.function(lambda: module.hidden + 1, input_signature=[])
    serve = tf.function(lambda x: {"y": module.gain * x}, input_signature=[tf.TensorSpec([])])
    tf.saved_model.save(module, str(folder / "adam_module"), serve)


def main():
    folder = Path(__file__).resolve().parent.parent / "data" / "models"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for write in (write_trainer, write_initializers, write_partitioned, write_blocked_init):
        with tf.Graph().as_default():
            write(folder)
    write_mutable_table(folder)
    write_adam_module(folder)


if __name__ == "__main__":
    main()
