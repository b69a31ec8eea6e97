"""Run clang-tidy on a finished build's sources, skipping those that passed before with the same content.

Usage: tidy.py BUILD_FOLDER [FILE_OR_FOLDER...]
"""
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "tensorscope", "tidy")
GCC_ONLY = re.compile(r" -include \S+cmake_pch\.hxx| -(Winvalid-pch|Wshadow=local|fvect-cost-model\S+)")
INCLUDE = re.compile(r'^#include "((?:core|ui|app|tests)/.*)"', re.MULTILINE)


@cache
def digest(source: Path) -> str:
    """A hash of a file and of the project's headers that it includes."""
    text = source.read_text()
    included = "".join(digest(ROOT / header) for header in INCLUDE.findall(text))
    return hashlib.sha256((text + included).encode()).hexdigest()


def check(entry: dict[str, str]) -> bool:
    source = Path(entry["file"])
    words = shlex.split(GCC_ONLY.sub("", entry["command"]))
    flags = words[1:words.index("-o")]
    settings = digest(ROOT / ".clang-tidy") + " ".join(flags).replace(str(ROOT), "")
    stamp = PASSED / hashlib.sha256((TIDY + settings + digest(source)).encode()).hexdigest()
    if stamp.exists():
        return True
    done = subprocess.run([TIDY, "--quiet", source, "--", *flags, "-Wno-unknown-pragmas"], cwd=entry["directory"],
                          capture_output=True, text=True)
    if done.returncode == 0:
        stamp.touch()
    else:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main(build: str, *chosen: str) -> int:
    folders = [Path(name).resolve() for name in chosen or ("core", "ui", "app", "tests")]
    entries = [entry for entry in json.loads(Path(build, "compile_commands.json").read_text())
               if any(Path(entry["file"]).is_relative_to(folder) for folder in folders)]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check, entries))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
