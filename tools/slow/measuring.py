"""What the timing scripts share."""

import os
import resource
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PGOBENCH_BUILD", ROOT / "build/release")).resolve() / "bin"
PGOBENCH = str(BIN / "pgobench")


class Timed(NamedTuple):
    wall: float
    cpu: float  # With that of its children.
    done: subprocess.CompletedProcess[str]


def timed(*words: str | Path, check: bool = True, cpu_limit: int | None = None) -> Timed:
    if cpu_limit is not None:
        words = ("prlimit", f"--cpu={cpu_limit}", *words)  # It ends the program with SIGKILL.
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = time.perf_counter()
    done = subprocess.run(words, capture_output=True, text=True)
    wall = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if check and done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, words))} failed:\n{done.stderr}")
    return Timed(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done)
