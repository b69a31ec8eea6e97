"""Draws cases from the generators in families/, asks TensorFlow for their answers, and writes a file for each family.

Each case is a MetaGraph. Its collections `fetches` and `targets` say what to run, and constants hold the rest:
`fed/NAME` the value of a placeholder, `expected/I` that of a fetch, and `tolerance`. With `refused`, the run must fail.
"""
import argparse
import importlib
import multiprocessing
import os
import re
import secrets
import sys
import zlib
from pathlib import Path

# TensorFlow reads these as it loads.
os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")

import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402
from tensorflow.core.protobuf import saved_model_pb2  # noqa: E402
from tensorflow.python.framework import op_def_registry  # noqa: E402

from drawing import GENERATORS, Drawing, tensor_proto  # noqa: E402

HERE = Path(__file__).resolve().parent
RECORDED = HERE.parent / "data" / "ops"
RECORDED_CASES = 3
FRESH_TOTAL = 20000
SECONDS_PER_CASE = 30


def session_config():
    """Kernels as they are, without the rewrites that would answer in their place."""
    config = tf.compat.v1.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=1)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    config.graph_options.place_pruned_graph = True
    return config


def ask_tensorflow(g, fetches):
    """The values of the fetches, or None for a case that may be refused and is."""
    with tf.compat.v1.Session(config=session_config()) as session:
        try:
            for target in g.targets:
                session.run(target, g.feeds)
            return session.run([g.references.get(fetch, fetch) for fetch in fetches], g.feeds)
        except tf.errors.OpError as error:
            lacks_kernel = "OpKernel" in error.message
            if g.refusable and not lacks_kernel:
                return None
            raise


def needed_nodes(roots):
    needed, waiting = set(), list(roots)
    while waiting:
        op = waiting.pop()
        if op.name not in needed:
            needed.add(op.name)
            waiting += [tensor.op for tensor in op.inputs] + list(op.control_inputs)
    return needed


def strip_defaults(node):
    """Smaller, and a check of our own defaults."""
    for attribute in getattr(op_def_registry.get(node.op), "attr", []):
        if attribute.HasField("default_value") and node.attr.get(attribute.name) == attribute.default_value:
            del node.attr[attribute.name]


def build_case(name, function, op, seed, small):
    """A serialized SavedModel with one MetaGraph. Such messages merge when they are joined."""
    g = Drawing(np.random.default_rng([seed, zlib.crc32(name.encode())]), small)
    with tf.Graph().as_default() as graph:
        fetches = [fetch for fetch in tf.nest.flatten(function(g, op)) if fetch is not None]
        answers = ask_tensorflow(g, fetches)

    model = saved_model_pb2.SavedModel()
    case = model.meta_graphs.add()
    case.meta_info_def.tags.append(name)
    case.collection_def["fetches"].node_list.value.extend(fetch.name for fetch in fetches)
    if g.targets:
        case.collection_def["targets"].node_list.value.extend(target.name for target in g.targets)
    whole = graph.as_graph_def()
    needed = needed_nodes([fetch.op for fetch in fetches] + g.targets)
    case.graph_def.node.extend(node for node in whole.node if node.name in needed)
    case.graph_def.versions.producer = whole.versions.producer
    case.graph_def.library.function.extend(whole.library.function)
    for node in case.graph_def.node:
        strip_defaults(node)

    def store(key, value, dtype):
        case.graph_def.node.add(name=key, op="Const").attr["value"].tensor.CopyFrom(tensor_proto(value, dtype))

    for placeholder, value in g.feeds.items():
        if placeholder.op.name in needed:
            store(f"fed/{placeholder.op.name}", value, placeholder.dtype)
    for i, answer in enumerate(answers or []):
        store(f"expected/{i}", answer, fetches[i].dtype.base_dtype)
    if answers is None:
        store("refused", True, tf.bool)
    if g.tolerances:
        store("tolerance", np.array(g.tolerances, np.float64), tf.float64)
    return model.SerializeToString(deterministic=True)


def serve(connection):
    while True:
        try:
            connection.send(build_case(*connection.recv()))
        except EOFError:
            return
        except Exception as error:
            reason = error.message.split("Original stack")[0][-400:] if hasattr(error, "op") else str(error)[:400]
            connection.send(f"{type(error).__name__}: {' '.join(reason.split())}")


class Worker:
    """Builds cases in a process of its own, since some arguments make TensorFlow abort or hang."""

    def __init__(self):
        self.start()

    def start(self):
        self.connection, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("fork").Process(target=serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()

    def build(self, *arguments):
        """The case as bytes, or as text the reason why there is none."""
        self.connection.send(arguments)
        try:
            if self.connection.poll(SECONDS_PER_CASE):
                return self.connection.recv()
        except EOFError:
            pass
        self.process.kill()
        self.start()
        return "TensorFlow crashed or hung"


def draw_cases(worker, label, function, op, count, seed, small):
    cases, dropped = [], []
    while len(cases) < count and len(dropped) < 3 * count + 20:
        outcome = worker.build(f"{label}/{len(cases) + len(dropped)}", function, op, seed, small)
        (cases if isinstance(outcome, bytes) else dropped).append(outcome)
    if len(dropped) > max(len(cases), 5):
        print(f"{op}: kept {len(cases)} cases and dropped {len(dropped)}, the last for {dropped[-1]}", flush=True)
    return cases


def chosen_generators(filters):
    families = sorted(path.stem for path in (HERE / "families").glob("*.py"))
    for family in filters if filters and set(filters) <= set(families) else families:
        importlib.import_module(f"families.{family}")
    return [(family, op, function) for family, op, function in GENERATORS
            if not filters or any(pattern == family or re.fullmatch(pattern, op) for pattern in filters)]


def parse_options():
    parser = argparse.ArgumentParser(description="Writes cases with TensorFlow's answers.")
    parser.add_argument("filters", nargs="*", help="families, or patterns for the names of ops")
    parser.add_argument("--cases", type=int, help=f"for each op (default: 25, or without filters {FRESH_TOTAL} in all)")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--record", action="store_true", help="also rewrite the families' files in tests/data/ops")
    parser.add_argument("--into", type=Path, required=True, help="the folder for the cases")
    return parser.parse_args()


def main():
    options = parse_options()
    generators = chosen_generators(options.filters)
    if not generators:
        sys.exit("no generator matches")
    if options.record and not set(options.filters) <= {family for family, _, _ in generators}:
        sys.exit("--record takes whole families")
    fresh_count = options.cases or (25 if options.filters else -(-FRESH_TOTAL // len(generators)))
    count, seed = (RECORDED_CASES, 0) if options.record else (fresh_count, options.seed)

    worker, files, labels, total, missing = Worker(), {}, set(), 0, []
    for family, op, function in generators:
        if family not in files:
            print(f"Drawing {family}", flush=True)
        label = op if op not in labels else f"{op}.{family}.{function.__name__}"
        labels.add(label)
        cases = draw_cases(worker, label, function, op, count, seed, options.record)
        files.setdefault(family, []).extend(cases)
        total += len(cases)
        missing += [] if cases else [op]

    options.into.mkdir(parents=True, exist_ok=True)
    for stale in options.into.glob("*.pb"):
        stale.unlink()
    header = saved_model_pb2.SavedModel(saved_model_schema_version=1).SerializeToString()
    for folder in [options.into, RECORDED] if options.record else [options.into]:
        folder.mkdir(exist_ok=True)
        for family, cases in files.items():
            (folder / f"{family}.pb").write_bytes(header + b"".join(cases))
    print(f"{total} cases of {len(generators)} generators, from seed {seed}")
    return f"no case for {', '.join(missing)}" if missing else 0


if __name__ == "__main__":
    sys.exit(main())
