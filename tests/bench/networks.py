"""Time Tensorscope beside TensorFlow, and check that they agree. Prints a Markdown table.

Usage: networks.py TENSORSCOPE FOLDER [PATTERN]

The workloads whose names match PATTERN are saved in FOLDER on first use. A time is the fastest of several warm
runs, since other work on the machine only ever adds to it; TensorFlow's is the better of with and without oneDNN.
"""
import json
import os
import re
import subprocess
import sys
import timeit
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402

REPEATS = 8


def save(make, folder):
    function, example = make()
    root = tf.Module()
    root.function = function
    serve = tf.function(lambda x: {"y": function(x)}, input_signature=[tf.TensorSpec(example.shape, name="x")])
    tf.saved_model.save(root, str(folder), signatures=serve)
    np.save(folder / "x.npy", example)


def time_tensorflow(folder):
    model = tf.saved_model.load(folder)
    serve, x = model.signatures["serving_default"], tf.constant(np.load(f"{folder}/x.npy"))
    np.save(f"{folder}/tensorflow.npy", serve(x=x)["y"].numpy())
    return min(timeit.repeat(lambda: serve(x=x), number=1, repeat=REPEATS))


def output_of(command, **environment):
    done = subprocess.run(command, stdout=subprocess.PIPE, check=True, env={**os.environ, **environment})
    return json.loads(done.stdout)


def main(tensorscope, root, pattern=""):
    from network_workloads import WORKLOADS
    folders = {name: Path(root, name) for name in WORKLOADS if re.search(pattern, name)}
    for name, folder in folders.items():
        if not (folder / "x.npy").exists():
            save(WORKLOADS[name], folder)
    timings = [output_of([sys.executable, __file__, "--tensorflow", *folders.values()], TF_ENABLE_ONEDNN_OPTS=setting)
               for setting in "01"]
    print("| Workload | TensorFlow, ms | Tensorscope, ms | Ratio |\n|---|--:|--:|--:|")
    wrong = []
    for (name, folder), theirs in zip(folders.items(), map(min, *timings)):
        ours = min(output_of([tensorscope, "run", folder, "--input", f"x={folder}/x.npy", "--json", "--repeat",
                              str(REPEATS), "-o", folder / "ours.npy"])["seconds"])
        print(f"| {name} | {theirs * 1e3:.1f} | {ours * 1e3:.1f} | {theirs / ours:.1f} |", flush=True)
        got, expected = np.load(folder / "ours.npy"), np.load(folder / "tensorflow.npy")
        if not np.allclose(got, expected, rtol=2e-3, atol=2e-3 * np.abs(expected).max()):
            wrong.append(name)
    return f"The results differ for {', '.join(wrong)}" if wrong else None


if __name__ == "__main__":
    if sys.argv[1] == "--tensorflow":
        print(json.dumps([time_tensorflow(folder) for folder in sys.argv[2:]]))
    else:
        sys.exit(main(*sys.argv[1:]))
