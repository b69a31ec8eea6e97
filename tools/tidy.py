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
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "tensorscope")
CLANG = CACHE / "clang/bin"
PASSED = CACHE / "tidy"
GCC_ONLY = re.compile(r" -(Winvalid-pch|Wshadow=local|Wno-maybe-uninitialized|Werror|fvect-cost-model\S+)")
INCLUDE = re.compile(r'^#include "((?:core|ui|app|tests)/.*)"', re.MULTILINE)


@dataclass(frozen=True)
class Settings:
    """How a layer is compiled. `header` is the one that it precompiles, if any."""
    flags: tuple[str, ...]
    header: str | None


@cache
def digest(source: Path) -> str:
    """A hash of a file and of the project's headers that it includes."""
    text = source.read_text()
    included = "".join(digest(ROOT / header) for header in INCLUDE.findall(text))
    return hashlib.sha256((text + included).encode()).hexdigest()


def settings_of(command: str) -> Settings:
    words = shlex.split(GCC_ONLY.sub("", command))
    flags = words[1:words.index("-o")]
    if "-include" not in flags:
        return Settings(tuple(flags), None)
    at = flags.index("-include")
    return Settings(tuple(flags[:at] + flags[at + 2:]), flags[at + 1])


def stamp_of(source: Path, settings: Settings) -> Path:
    flags = " ".join(settings.flags).replace(str(ROOT), "")
    return PASSED / hashlib.sha256((digest(ROOT / ".clang-tidy") + flags + digest(source)).encode()).hexdigest()


def precompile(header: str, settings: Settings) -> None:
    """Parsing a layer's common headers for each file would take three quarters of the time."""
    subprocess.run([CLANG / "clang-22", "-x", "c++-header", "-w", "-fpch-instantiate-templates", *settings.flags,
                    header, "-o", f"{header}.clang"], check=True)


def check(source: Path, settings: Settings) -> bool:
    header = ["-include-pch", f"{settings.header}.clang"] if settings.header else []
    done = subprocess.run([CLANG / "clang-tidy", "--quiet", source, "--", *settings.flags, *header],
                          capture_output=True, text=True)
    if done.returncode == 0:
        stamp_of(source, settings).touch()
    else:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main(build: str, *chosen: str) -> int:
    folders = [Path(name).resolve() for name in chosen or ("core", "ui", "app", "tests")]
    sources = {Path(entry["file"]): settings_of(entry["command"])
               for entry in json.loads(Path(build, "compile_commands.json").read_text())
               if any(Path(entry["file"]).is_relative_to(folder) for folder in folders)}
    stale = {source: settings for source, settings in sources.items() if not stamp_of(source, settings).exists()}
    headers = {settings.header: settings for settings in stale.values() if settings.header}
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(precompile, headers, headers.values()))
        failures = list(pool.map(check, stale, stale.values())).count(False)
    print(f"clang-tidy: {len(sources) - failures} of {len(sources)} files are clean")
    return 0 if sources and not failures else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
