"""Time recorded cases warm, beside TensorFlow. Prints a Markdown table.

Usage: cases.py TENSORSCOPE FOLDER

Every folder in FOLDER whose case.json has expected outputs is a row. A time is the fastest of several runs;
TensorFlow's is the better of with and without oneDNN, and absent where it cannot load the model.
"""
import json
import sys
import timeit
from pathlib import Path

import numpy as np
from networks import output_of, tf

REPEATS = 20
v1 = tf.compat.v1


def signature_run(folder, case, inputs):
    model = tf.saved_model.load(str(folder / case["model"]), tags=case.get("tags", ["serve"]))
    signature = model.signatures[case["signature"]]
    specs = signature.structured_input_signature[1]
    tensors = {name: tf.constant(value, specs[name].dtype) for name, value in inputs.items()}
    return lambda: (model, signature(**tensors))


def session_run(folder, case, inputs, fetches):
    from google.protobuf import text_format
    path = folder / case["model"]
    with tf.Graph().as_default():
        if path.suffix == ".meta":
            saver = v1.train.import_meta_graph(str(path), clear_devices=True)
        else:
            definition, saver = v1.GraphDef(), None
            parse = text_format.Parse if path.suffix == ".pbtxt" else lambda data, into: into.ParseFromString(data)
            parse(path.read_bytes(), definition)
            tf.import_graph_def(definition, name="")
        session = v1.Session()
        if saver:
            saver.restore(session, str(path.with_suffix("")))

    def tensor(name):
        return name if ":" in name else name + ":0"
    feeds = {tensor(name): value for name, value in inputs.items()}
    for target in case.get("targets", []):
        session.run(target, feeds)
    return lambda: session.run([tensor(name) for name in fetches], feeds)


def fetches_of(folder, case):
    return list(np.load(folder / case["expected"]))


def time_tensorflow(folder, case):
    inputs = dict(np.load(folder / case["inputs"]))
    try:
        run = signature_run(folder, case, inputs) if "signature" in case else session_run(
            folder, case, inputs, fetches_of(folder, case))
        return min(timeit.repeat(run, number=1, repeat=REPEATS))
    except Exception as error:
        print(f"{folder.name}: {str(error)[:200]}", file=sys.stderr)
        return float("inf")


def time_tensorscope(tensorscope, folder, case):
    command = [tensorscope, "run", folder / case["model"], "--inputs", folder / case["inputs"], "--json"]
    command += ["--repeat", str(REPEATS), *(f"--fetch={name}" for name in fetches_of(folder, case))]
    command += [f"--target={target}" for target in case.get("targets", [])]
    command += [f"--signature={case['signature']}"] if "signature" in case else []
    command += [f"--tags={','.join(case['tags'])}"] if "tags" in case else []
    return min(output_of(command)["seconds"])


def cases_in(root):
    cases = {path.parent: json.loads(path.read_text()) for path in sorted(Path(root).glob("*/case.json"))}
    return {folder: case for folder, case in cases.items() if "expected" in case and "inputs" in case}


def main(tensorscope, root):
    timings = [output_of([sys.executable, __file__, "--tensorflow", root], TF_ENABLE_ONEDNN_OPTS=setting)
               for setting in "01"]
    print("| Model | TensorFlow, ms | Tensorscope, ms | Ratio |\n|---|--:|--:|--:|")
    for (folder, case), theirs in zip(cases_in(root).items(), map(min, *timings)):
        ours = time_tensorscope(tensorscope, folder, case)
        print(f"| {folder.name} | {theirs * 1e3:.2f} | {ours * 1e3:.2f} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "--tensorflow":
        print(json.dumps([time_tensorflow(folder, case) for folder, case in cases_in(sys.argv[2]).items()]))
    else:
        main(*sys.argv[1:])
