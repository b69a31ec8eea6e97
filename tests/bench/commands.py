"""Time every command at a usual size and at ten times that, beside TensorFlow or NumPy. Prints a Markdown table.

Usage: commands.py TENSORSCOPE FOLDER [PATTERN]

The inputs of the rows whose names match PATTERN are made in FOLDER on first use. Our time is that of the whole
process, the faster of two. The rival's is that of the same job in a Python that has already imported TensorFlow.
"""
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from command_workloads import FAMILIES


def measure(command, folder):
    """The seconds and peak MiB of one process. What it writes below `out` is removed."""
    (folder / "out").mkdir(exist_ok=True)
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        done = subprocess.run(["/usr/bin/time", "-q", "-f", "%M", "-o", usage.name, *command], cwd=folder,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        seconds = time.perf_counter() - start
        if done.returncode not in (0, 1):
            sys.exit(f"{' '.join(command)} failed in {folder}: {done.stderr}")
        shutil.rmtree(folder / "out")
        return seconds, int(usage.read()) / 1024


def time_rival(job, folder):
    (folder / "out").mkdir(exist_ok=True)
    with contextlib.chdir(folder):
        start = time.perf_counter()
        job()
        seconds = time.perf_counter() - start
    shutil.rmtree(folder / "out")
    return seconds


def prepared(family, size, root, tensorscope):
    folder = Path(root, "commands", f"{family.name}_{size}")
    if not (folder / "made").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with contextlib.chdir(folder):
            family.make(size)
        for line in family.setup:
            subprocess.run([tensorscope, *line.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        (folder / "made").touch()
    return folder


def main(tensorscope, root, pattern=""):
    tensorscope = os.path.abspath(tensorscope)
    for family in FAMILIES:
        rows = {line: rival for line, rival in family.rows.items() if re.search(pattern, f"{family.name}: {line}")}
        if not rows:
            continue
        folders = [prepared(family, size, root, tensorscope) for size in (family.size, 10 * family.size)]
        print(f"\n| {family.size:,} and {10 * family.size:,} {family.unit} | ms | Ten times, ms | Growth | MiB | "
              "Ten times, MiB | Rival's ms | Ten times, rival's ms |\n|---|--:|--:|--:|--:|--:|--:|--:|")
        for line, rival in rows.items():
            (usual, memory), (large, large_memory) = (
                min(measure([tensorscope, *line.split()], folder) for _ in range(2)) for folder in folders)
            theirs = [f"{time_rival(rival, folder) * 1e3:,.0f}" if rival else "" for folder in folders]
            print(f"| `{line}` | {usual * 1e3:,.0f} | {large * 1e3:,.0f} | {large / usual:.1f} | {memory:,.0f} | "
                  f"{large_memory:,.0f} | {' | '.join(theirs)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
