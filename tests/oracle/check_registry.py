"""Checks the arguments and attributes of every op that we know against TensorFlow's own registry."""
import json
import subprocess
import sys

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

# Their rows leave out attributes that only tune a GPU or a server.
PARTLY_DECLARED = ("CudnnRNN", "BatchFunction")


def argument_of(argument):
    dtype = argument.type_attr or argument.type_list_attr or tf.as_dtype(argument.type).name
    return {"name": argument.name, "type": dtype, "count": argument.number_attr, "is_ref": argument.is_ref}


def matches(ours, theirs):
    """Old ops name a table, stack or queue by a string, where we use a resource as their successors do."""
    return ours == theirs or (theirs["type"] == "string" and ours == {**theirs, "type": "resource", "is_ref": False})


def plain(field, value):
    """As `tensorscope registry --json` spells it."""
    if field == "list":
        return [plain(kind.name, item) for kind, items in value.ListFields() for item in items]
    if field == "shape":
        return None if value.unknown_rank else tf.TensorShape(value).as_list()
    if field == "f":
        return float(np.float32(value)) if np.isfinite(value) else str(value)
    if field == "type":
        return tf.as_dtype(value).name if value else None
    if field == "func":
        return value.name
    return value.decode() if field == "s" else value


def attribute_of(attribute):
    described = {"name": attribute.name, "kind": attribute.type}
    if attribute.HasField("default_value") and attribute.type != "tensor":  # a row cannot spell a tensor
        field = attribute.default_value.WhichOneof("value")
        described["default"] = plain(field, getattr(attribute.default_value, field))
    return described


def differences(ours):
    theirs = op_def_registry.get(ours["name"])
    if theirs is None:
        yield "TensorFlow has no such op"
        return
    for key, arguments in (("inputs", theirs.input_arg), ("outputs", theirs.output_arg)):
        expected = [argument_of(argument) for argument in arguments]
        if len(ours[key]) != len(expected) or not all(map(matches, ours[key], expected)):
            yield f"its {key} are {ours[key]}, expected {expected}"
    declared = {attribute["name"]: attribute for attribute in ours["attributes"]}
    for expected in map(attribute_of, theirs.attr):
        found = declared.pop(expected["name"], None)
        if found and "default" not in expected:
            found.pop("default", None)  # older files may lack an attribute that is required today
        if found != expected and (found or not ours["name"].startswith(PARTLY_DECLARED)):
            yield f"it has the attribute {found}, expected {expected}"
    for name in declared:
        yield f"TensorFlow has no attribute {name}"


def main(program):
    ops = json.loads(subprocess.check_output([program, "registry", "--json"]))["ops"]
    problems = [f"{op['name']}: {difference}" for op in ops for difference in differences(op)]
    print(*problems, f"{len(ops)} ops, {len(problems)} differences", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
