"""Time single ops on large tensors beside TensorFlow, and check that they agree. Prints a Markdown table.

op_workloads.py defines the rows. A time is the fastest of several warm runs in each of two rounds, in which the two
sides take turns. TensorFlow has oneDNN in the second.
"""
import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

REPEATS = 6
SAMPLES = 499


def sample_of(array):
    """Some values from all over a result, as numbers."""
    values = array.ravel()[::array.size // SAMPLES + 1]
    if values.dtype.kind in "OSU":
        return [sum(text.encode() if isinstance(text, str) else text) for text in values]
    return (np.abs(values) if values.dtype.kind == "c" else values).astype(float).tolist()


def records_in(root, pattern):
    return [path for path in sorted(root.glob("*.json")) if re.search(pattern, f"op/{path.stem}")]


def ask_tensorflow(root, pattern, uses_onednn):
    """Leaves a graph and a record of TensorFlow's best run for each row."""
    # Like Tensorscope, it is to keep the memory that it frees: touching new pages takes longer than most ops.
    settings = {"TF_CPP_MIN_LOG_LEVEL": "3", "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
                "MALLOC_TRIM_THRESHOLD_": str(1 << 30), "MALLOC_TOP_PAD_": str(64 << 20)}
    subprocess.run([sys.executable, Path(__file__).with_name("op_workloads.py"), root, pattern], check=True,
                   env={**os.environ, **settings, "TF_ENABLE_ONEDNN_OPTS": uses_onednn})


def time_tensorscope(tensorscope, path, record):
    """The time, and whether the result is TensorFlow's."""
    output = path.with_name("ours.npz")
    inputs = [f"--input={name}={path.parent / file}" for name, file in record["inputs"].items()]
    done = subprocess.run([tensorscope, "run", path.with_suffix(".pb"), *inputs, "--fetch", record["fetch"], "--json",
                           "--repeat", str(REPEATS), "-o", output], stdout=subprocess.PIPE)
    if done.returncode != 0:
        return np.nan, False
    got, expected = sample_of(np.load(output)[record["fetch"]]), record["sample"]
    agrees = len(got) == len(expected) and np.allclose(got, expected, 1e-2, 2e-3 * np.nanmax(np.abs(expected)), True)
    return min(json.loads(done.stdout)["seconds"]), agrees


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tensorscope")
    parser.add_argument("folder", type=Path, help="for the graphs, their inputs and TensorFlow's records")
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--again", action="store_true", help="keep TensorFlow's times from the last run")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for stale in [] if options.again else records_in(options.folder, options.pattern):
        stale.unlink()
    best, wrong = {}, set()
    for uses_onednn in "01":
        if not options.again:
            ask_tensorflow(options.folder, options.pattern, uses_onednn)
        for path in records_in(options.folder, options.pattern):
            seconds, agrees = time_tensorscope(options.tensorscope, path, json.loads(path.read_text()))
            best[path] = min(seconds, best.get(path, seconds))
            wrong |= set() if agrees else {path.stem}
    print("| Op | TensorFlow, ms | Tensorscope, ms | Ratio |\n|---|--:|--:|--:|")
    for path, ours in best.items():
        theirs = json.loads(path.read_text())["seconds"]
        print(f"| {path.stem} | {theirs * 1e3:.1f} | {ours * 1e3:.1f} | {theirs / ours:.2f} |")
    return f"The results differ for {', '.join(sorted(wrong))}" if wrong else None


if __name__ == "__main__":
    sys.exit(main())
