"""Kills a save over an existing model at random moments. Each time the old or the new model must be whole, for us and
for TensorFlow, in place and in a copy. The next save must leave nothing but the model.

Usage: check_kills.py PROGRAM [KILLS], for each of a single file, a checkpoint, a MetaGraph and a SavedModel."""
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from editing import edit, imported, new_session, restored, stored, tensorscope, v1

# Both the graph and the checkpoint change, so that no mixture of old and new can be restored.
EDITS = ["--rename", "old=new", "--set", "new=2"]
STATES = {("old", 1): "old", ("new", 2): "new"}


def write_models(folder):
    """The checkpoints have two shards, which a save replaces by one."""
    options = v1.ConfigProto(device_count={"CPU": 2})
    with v1.Graph().as_default(), v1.Session(config=options) as session:
        weight = v1.get_variable("old", [128, 1024], initializer=v1.ones_initializer())
        with v1.device("/cpu:1"):
            other = v1.get_variable("other", [], initializer=v1.zeros_initializer())
        v1.add(v1.reduce_mean(weight), other, name="y")
        session.run(v1.global_variables_initializer())
        saver = v1.train.Saver(sharded=True)
        for kind in "checkpoint", "meta":
            (folder / kind).mkdir()
            saver.save(session, str(folder / kind / "m"), write_meta_graph=kind == "meta", write_state=False)
        builder = v1.saved_model.Builder(str(folder / "saved_model" / "m"))
        builder.add_meta_graph_and_variables(session, ["serve"], saver=saver, clear_devices=True)
        builder.save()
    (folder / "file").mkdir()
    tensorscope("convert", folder / "meta" / "m.meta", folder / "file" / "m.pb", "--freeze", "--outputs", "y")
    return {"file": "m.pb", "checkpoint": "m", "meta": "m.meta", "saved_model": "m"}


def state_for_tensorflow(kind, path):
    def state(session):
        return "old" if "old" in session.graph._nodes_by_name else "new", session.run("y:0")

    if kind == "checkpoint":
        (name, values), = ((name, values) for name, values in stored(path).items() if name != "other")
        return name, np.mean(values)
    if kind == "file":
        with imported(path) as session:
            return state(session)
    if kind == "meta":
        with restored(path) as (session, _):
            return state(session)
    with new_session() as session:
        v1.saved_model.load(session, ["serve"], str(path))
        return state(session)


def state_for_us(path):
    rows = json.loads(tensorscope("vars", path, "--stats", "--json"))["variables"]
    row, = (row for row in rows if row["name"] in ("old", "new"))
    return row["name"], row["mean"]


def leftovers(folder):
    return [path for path in folder.rglob("*") if path.is_symlink() or "tensorscope" in path.name]


def kill_saves(kind, original, name, count):
    folder, copy = original.with_name("work"), original.with_name("copy")

    def start():
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(original, folder)
        return subprocess.Popen([sys.argv[1], "edit", folder / name, "-o", folder / name, *EDITS],
                                stdout=subprocess.DEVNULL)

    verdicts, typical = Counter(), 0.05
    while verdicts["old"] + verdicts["new"] < count:
        save = start()
        time.sleep(random.uniform(0.5, 1.1) * typical)
        save.kill()
        if save.wait() == 0:
            typical *= 0.9
            continue
        assert save.returncode < 0, "the save failed by itself"
        state = state_for_us(folder / name)
        assert state in STATES and state_for_tensorflow(kind, folder / name) == state, f"{folder} is not whole"
        verdicts[STATES[state]] += 1
        # This keeps the kills around the end of the save, where the files are touched.
        typical *= 1.02
        if leftovers(folder):
            verdicts["with leftovers, all cleared by the next save"] += 1
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(folder, copy, symlinks=True)
            assert state_for_tensorflow(kind, copy / name) == state, f"{copy} is not whole"
            edit(folder / name, folder / name)
            assert not leftovers(folder) and state_for_us(folder / name) == state
    print(f"{kind}: whole after {count} kills:", ", ".join(f"{n} {verdict}" for verdict, n in verdicts.items()))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        for kind, name in write_models(Path(scratch)).items():
            kill_saves(kind, Path(scratch) / kind, name, int(sys.argv[2]) if sys.argv[2:] else 200)


if __name__ == "__main__":
    main()
