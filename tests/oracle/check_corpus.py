"""Freezes and edits the model of every case in a corpus. TensorFlow must still give the outputs that the case expects.

Usage: check_corpus.py PROGRAM [FOLDER...]. The default is the corpus beside the checkout."""
import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from editing import Refused, assert_stores, edit, imported, new_session, restored, stored, tensorscope, tf, v1

OBJECT_GRAPH = "_CHECKPOINTABLE_OBJECT_GRAPH"


class Case:
    def __init__(self, file):
        self.folder, self.keys = file.parent, json.loads(file.read_text())
        self.model = self.folder / self.keys["model"]
        tags = self.keys.get("tags", [])
        self.tags = tags.split(",") if isinstance(tags, str) else tags

    def arrays(self, key):
        return dict(np.load(self.folder / self.keys[key])) if key in self.keys else {}

    def assert_gives_expected(self, session, outputs, inputs):
        """`outputs` and `inputs` name the tensors for the case's arrays, in their order."""
        found = session.run(outputs, dict(zip(inputs, self.arrays("inputs").values())))
        for value, wanted in zip(found, self.arrays("expected").values(), strict=True):
            value = np.asarray(value)
            value = value.view(value.dtype[0]) if value.dtype.names else value
            if wanted.dtype.kind in "fc":
                np.testing.assert_allclose(value.astype(wanted.dtype), wanted, self.keys.get("rtol", 1e-5),
                                           self.keys.get("atol", 1e-5))
            else:
                np.testing.assert_array_equal(value.astype(wanted.dtype), wanted)


def tensor_names(case, key, signed=()):
    return [signed[name].name if name in signed else name if ":" in name else name + ":0" for name in case.arrays(key)]


def is_beyond_tensorflow(case):
    """Whether it is a GraphDef with an op that TensorFlow cannot run on a CPU, such as a convolution in NCHW."""
    try:
        with imported(case.model) as session:
            case.assert_gives_expected(session, tensor_names(case, "expected"), tensor_names(case, "inputs"))
    except tf.errors.OpError:
        return True
    return False


def freeze(case, scratch):
    inputs, outputs = list(case.arrays("inputs")), list(case.arrays("expected"))
    words = ["--outputs", ",".join(outputs)] + (["--inputs", ",".join(inputs)] if inputs else [])
    words += ["--signature", case.keys["signature"]] if "signature" in case.keys else []
    words += ["--tags", ",".join(case.tags)] if case.tags else []
    words += ["--checkpoint", case.folder / case.keys["checkpoint"]] if "checkpoint" in case.keys else []
    words += ["--init"] * case.keys.get("init", False)
    try:
        names = json.loads(tensorscope("convert", case.model, scratch / "frozen.pb", "--freeze", "--json", *words))
    except Refused as refusal:
        if "which writes the variable" not in str(refusal):
            raise
        return "refused for writing a variable"
    with imported(scratch / "frozen.pb") as session:
        assert not [op for op in session.graph.get_operations() if op.type in ("VarHandleOp", "VariableV2", "Variable")]
        try:
            case.assert_gives_expected(session, names["outputs"], names["inputs"][:len(inputs)])
        except tf.errors.OpError:
            if case.model.suffix != ".pb" or not is_beyond_tensorflow(case):
                raise
            return "that TensorFlow cannot run unfrozen either"
    return "same"


def run_edited(case, target):
    if target.suffix == ".meta":
        with restored(target) as (session, _):
            session.run(v1.tables_initializer())
            return case.assert_gives_expected(session, tensor_names(case, "expected"), tensor_names(case, "inputs"))
    with new_session() as session:
        meta_graph = v1.saved_model.load(session, case.tags or ["serve"], str(target))
        keys = [key for key in meta_graph.signature_def if not key.startswith("__")] or ["none"]
        key = case.keys.get("signature", keys[0] if len(keys) == 1 else "serving_default")
        signature = meta_graph.signature_def[key]
        case.assert_gives_expected(session, tensor_names(case, "expected", signature.outputs),
                                   tensor_names(case, "inputs", signature.inputs))
    if meta_graph.HasField("object_graph_def"):
        tf.saved_model.load(str(target))


def change(case, scratch):
    """Renames a key, stores all values anew and removes the optimizer's: none of that may change an output."""
    is_folder = (case.model / "variables" / "variables.index").exists()
    prefix = case.model / "variables" / "variables" if is_folder else case.model.with_suffix("")
    if case.keys.keys() & {"init", "checkpoint"} or not (
            is_folder or case.model.suffix == ".meta" and Path(f"{prefix}.index").exists()):
        return None
    rows = json.loads(tensorscope("vars", prefix if not is_folder else case.model, "--json"))["variables"]
    values = stored(prefix)
    floats = [row["name"] for row in rows if row["role"] == "parameter" and row["dtype"] == "float32"
              and row["name"] in values]
    if not floats:
        return None
    optimizer = [row["name"] for row in rows if row["role"] == "optimizer" and "MovingAverage" not in row["name"]]
    target = edit(case.model, scratch / ("edited" if is_folder else "edited.meta"),
                  *[word for key in floats for word in ("--set", f"{key}=x * 1")],
                  *["--remove-optimizer"] * bool(optimizer), "--rename", f"{floats[0]}=renamed/{floats[0]}")
    values[f"renamed/{floats[0]}"] = values.pop(floats[0])
    assert_stores(target / "variables" / "variables" if is_folder else target.with_suffix(""),
                  {key: value for key, value in values.items() if key not in optimizer}, but=[OBJECT_GRAPH])
    run_edited(case, target)
    return "same without the optimizer" if optimizer else "same"


def main():
    folders = sys.argv[2:] or [Path(__file__).resolve().parents[3] / "shared" / "corpus"]
    counts = {freeze: Counter(), change: Counter()}
    with tempfile.TemporaryDirectory() as parent:
        scratch = Path(parent) / "case"
        for file in sorted(file for folder in folders for file in Path(folder).rglob("case.json")):
            case = Case(file)
            for check in counts if "expected" in case.keys and "targets" not in case.keys else ():
                scratch.mkdir()
                try:
                    counts[check][check(case, scratch)] += 1
                except Exception as error:
                    counts[check]["failed"] += 1
                    print(f"failed to {check.__name__}: {file.parent}: {error!r:.400}", flush=True)
                shutil.rmtree(scratch)
    for check, verdicts in counts.items():
        tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items() if verdict)
        print(f"{check.__name__}: {tally or 'no case'}")
    if not any(verdict and verdict.startswith("same") for verdicts in counts.values() for verdict in verdicts):
        sys.exit(f"no case in {', '.join(map(str, folders))} gave outputs that agree")
    sys.exit(any(verdicts["failed"] for verdicts in counts.values()))


if __name__ == "__main__":
    main()
