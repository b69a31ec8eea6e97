"""Has TensorFlow write one small file of each kind that holds a graph. Run it to remake tests/data/graphs."""
import shutil
import tempfile
from pathlib import Path

import tensorflow as tf

v1 = tf.compat.v1


def build_lookup_model(vocabulary):
    """y = w * x + b, and the line of a word in an asset."""
    x = v1.placeholder(tf.float32, [None, 2], name="x")
    word = v1.placeholder(tf.string, [None], name="word")
    w = v1.get_variable("w", initializer=[2.0, 3.0], use_resource=False)
    b = v1.get_variable("b", initializer=0.5, trainable=False, use_resource=True)
    v1.get_variable("calls", initializer=0, trainable=False, collections=[v1.GraphKeys.LOCAL_VARIABLES])
    path = tf.constant(str(vocabulary), name="vocabulary")
    v1.add_to_collection(v1.GraphKeys.ASSET_FILEPATHS, path)
    lines = tf.lookup.TextFileInitializer(path, tf.string, tf.lookup.TextFileIndex.WHOLE_LINE, tf.int64,
                                          tf.lookup.TextFileIndex.LINE_NUMBER)
    line = tf.identity(tf.lookup.StaticHashTable(lines, -1).lookup(word), name="line")
    return v1.saved_model.predict_signature_def({"x": x, "word": word}, {"y": tf.add(w * x, b, name="y"), "line": line})


def write_v1_files(folder, vocabulary):
    with tf.Graph().as_default() as graph, v1.Session() as session:
        signatures = {"serving_default": build_lookup_model(vocabulary)}
        session.run(v1.global_variables_initializer())
        saver = v1.train.Saver(sharded=True, save_relative_paths=True)
        (folder / "training").mkdir()
        saver.save(session, str(folder / "training" / "model.ckpt"))
        v1.summary.FileWriter(str(folder / "logs"), graph).close()
        next((folder / "logs").iterdir()).rename(folder / "logs" / "events.out.tfevents.1.host")
        builder = v1.saved_model.Builder(str(folder / "two_tags"))
        assets = v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS)
        builder.add_meta_graph_and_variables(session, ["serve"], signatures, assets, main_op=v1.tables_initializer(),
                                             saver=saver)
        builder.add_meta_graph(["serve", "gpu"], saver=saver)
        builder.save()


class Scaler(tf.Module):
    def __init__(self):
        self.scale = tf.Variable([2.0, 3.0])
        self.shift = tf.Variable(1.0, trainable=False)

    @tf.function(input_signature=[tf.TensorSpec([None, 2])])
    def __call__(self, x):
        return {"best": tf.math.top_k(x * self.scale + self.shift).indices}


def write_fixtures(folder):
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        vocabulary = Path(scratch) / "words.txt"
        vocabulary.write_text("red\ngreen\nblue\n")
        write_v1_files(folder, vocabulary)
    module = Scaler()
    tf.saved_model.save(module, str(folder / "module"), module.__call__)


if __name__ == "__main__":
    target = Path(__file__).resolve().parent.parent / "data" / "graphs"
    shutil.rmtree(target, ignore_errors=True)
    write_fixtures(target)
