"""Times each edit on a MetaGraph of 10,000 variables and on one of 100,000. It needs no TensorFlow.

Usage: edits.py PROGRAM FOLDER. A time is the command's CPU time, with opening and saving. The models stay in FOLDER."""
import json
import os
import struct
import subprocess
import sys
from pathlib import Path

EDITS = [
    "edit m.meta -o out.meta",
    "edit m.meta -o out.meta --set net/*=x+1",
    "edit m.meta -o out.meta --reset net/*",
    "edit m.meta -o out.meta --rename net/*=body/*",
    "edit m.meta -o out.meta --remove-optimizer",
    "edit m.meta -o out.meta --remove */Adam",
    "edit m.meta -o out.meta --weights m",
    "edit m.meta -o out.meta --field net/0.trainable=true",
    "edit m.meta -o out.meta --attr net/0/Assign.use_locking=false",
    "edit m -o out --cast *=float16",
    "convert m.meta part.meta --outputs y",
    "convert m.meta frozen.pb --outputs y --freeze",
    "edit frozen.pb -o out.pb --set net/*=x+1",
]


def node(name, op, inputs=(), **attributes):
    return (f'node {{ name: "{name}" op: "{op}" input: {json.dumps(list(inputs))} '
            + "".join(f'attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attributes.items()) + "}\n")


def constant(name, dtype, shape, values):
    return node(name, "Const", dtype=f"type: {dtype}",
                value=f"tensor {{ dtype: {dtype} tensor_shape {{ {shape} }} {values} }}")


def variable_def(name):
    return "".join(chr(field << 3 | 2) + chr(len(text)) + text
                   for field, text in enumerate([f"{name}:0", f"{name}/Assign", f"{name}:0"], 1))


def write_model(folder, count):
    """y is the sum of the parameters. Every other variable is an optimizer's slot."""
    names = [f"net/{i // 2}" + "/Adam" * (i % 2) for i in range(count)]
    real, length = "type: DT_FLOAT", f"dim {{ size: {count} }}"
    saver, dtypes = ["file", "keys", "slices"], f"list {{ type: [{','.join(['DT_FLOAT'] * count)}] }}"
    nodes = [constant("zero", "DT_FLOAT", "", ""), constant("file", "DT_STRING", "", ""),
             constant("keys", "DT_STRING", length, f"string_val: {json.dumps(names)}"),
             constant("slices", "DT_STRING", length, ""), node("restored", "RestoreV2", saver, dtypes=dtypes),
             node("save", "SaveV2", saver + names, dtypes=dtypes),
             node("restore", "NoOp", [f"^restore/{i}" for i in range(count)]),
             node("y", "AddN", names[::2], T=real, N=f"i: {count // 2}")]
    for i, name in enumerate(names):
        nodes += [node(name, "VariableV2", dtype=real, shape="shape {}"),
                  node(f"{name}/Assign", "Assign", [name, "zero"], T=real),
                  node(f"restore/{i}", "Assign", [name, f"restored:{i}"], T=real)]
    definitions = json.dumps([variable_def(name) for name in names])
    (folder / "text.pbtxt").write_text(
        f'graph_def {{ {"".join(nodes)} }} saver_def {{ restore_op_name: "restore" }}'
        f'collection_def {{ key: "variables" value {{ bytes_list {{ value: {definitions} }} }} }}')
    header = json.dumps({name: {"dtype": "F32", "shape": [], "data_offsets": [4 * i, 4 * i + 4]}
                         for i, name in enumerate(names)}).encode()
    (folder / "values.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + bytes(4 * count))
    seconds(folder, "convert text.pbtxt m.meta --checkpoint values.safetensors")


def seconds(folder, line):
    before = os.times()
    subprocess.run([Path(sys.argv[1]).resolve(), *line.split()], cwd=folder, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main():
    folders = {count: Path(sys.argv[2]) / str(count) for count in (10_000, 100_000)}
    for count, folder in folders.items():
        if not (folder / "m.meta").exists():
            folder.mkdir(parents=True, exist_ok=True)
            write_model(folder, count)
    for line in EDITS:
        small, large = (seconds(folder, line) for folder in folders.values())
        print(f"{small:6.2f} s {large:6.2f} s  {line}", flush=True)


if __name__ == "__main__":
    main()
