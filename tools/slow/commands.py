#!/usr/bin/env -S python3 -B
"""Times whole commands against their targets, as ratios of runs that take turns.

Usage: commands.py [GARAGE_SCRIPT]. It needs a quiet machine. Reading and writing need the speed
suite under PGOBENCH_DATA, and eval needs `pgobench peers install --evo`. GARAGE_SCRIPT is the
Python script that `run garage` reproduces, and runs in the peers' environment.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from measuring import BIN, PGOBENCH, ROOT, timed


def medians(rounds: int, *runs: Callable[[], float]) -> list[float]:
    """The first round only warms the caches."""
    table = [[run() for run in runs] for _ in range(1 + rounds)]
    return [median(column) for column in zip(*table[1:], strict=True)]


def wall(*words: str | Path) -> Callable[[], float]:
    return lambda: timed(*words).wall


def verdict(text: str, met: bool) -> bool:
    print(f"{'ok  ' if met else 'MISS'} {text}", flush=True)
    return met


def skipped(text: str) -> bool:
    print(f"skip {text}")
    return True


def suite_files() -> list[Path]:
    suite = "CSAIL intel kitti_00 manhattan ais2klinik city10000 parking-garage sphere2500"
    names = [*suite.split(), "sphere_bignoise_vertex3", "torus3D"]
    return [Path(os.environ.get("PGOBENCH_DATA", ""), "se-sync", f"{name}.g2o") for name in names]


def check_files(work: Path) -> bool:
    files = suite_files()
    if not all(file.exists() for file in files):
        return skipped("reading and writing: the speed suite is not under PGOBENCH_DATA")
    out = work / "out.g2o"

    def one_round(file: Path) -> list[float]:
        parts = timed(BIN / "read_solve_write", file, out).done.stdout.split()
        out.unlink()  # Replacing a file makes some file systems wait for the disk.
        whole = timed(PGOBENCH, "solve", file, "--solver", "least-squares", "--out", out).wall
        out.unlink()
        return [*map(float, parts), whole]

    totals = [0.0] * 4
    for file in files:
        for k, column in enumerate(zip(*(one_round(file) for _ in range(7)), strict=True)):
            totals[k] += 1000 * median(column)
    read, solve, write, whole = totals
    return verdict(
        f"the speed suite: read {read:.0f} ms, write {write:.0f} ms, solve {solve:.0f} ms, so files"
        f" take {(read + write) / solve:.2f} of the solve; the ten commands take {whole:.0f} ms",
        read + write < solve,
    )


def race(name: str, ours: float, theirs: float) -> bool:
    return verdict(
        f"{name}: {1000 * ours:.1f} ms against {1000 * theirs:.0f} ms,"
        f" {theirs / ours:.0f} times as fast",
        theirs >= 20 * ours,
    )


def check_eval(work: Path, peers: Path, poses: int) -> bool:
    if not (peers / "evo_ape").exists():
        return skipped("eval: evo is not installed")
    graph, truth, estimate = work / "scene.g2o", work / "truth.tum", work / "estimate.tum"
    timed(PGOBENCH, "generate", f"visual-inertial:poses={poses}", "--out", graph, "--truth", truth)
    timed(PGOBENCH, "solve", graph, "--solver", "least-squares", "--out", estimate)
    # evo_ape gives only one of the errors that eval prints, and keeps its settings under HOME.
    evo = wall("env", f"HOME={work}", peers / "evo_ape", "tum", truth, estimate, "--align")
    ours = wall(PGOBENCH, "eval", "--estimate", estimate, "--reference", truth)
    return race(f"eval of {poses} poses, and evo_ape", *medians(3, ours, evo))


def check_garage(work: Path, peers: Path, script: str | None) -> bool:
    if script is None:
        return skipped("run garage: no script was named")
    ours = wall(PGOBENCH, "run", "garage", "--jobs", "1", "--fresh", "--out", work / "garage")
    theirs = wall(peers / "python", script)
    return race("run garage with one job, and the script", *medians(3, ours, theirs))


def check_script() -> bool:
    script, direct = medians(20, wall(ROOT / "pgobench", "--version"), wall(PGOBENCH, "--version"))
    return verdict(
        f"the pgobench script adds {1000 * (script - direct):.1f} ms"
        f" to a start of {1000 * direct:.1f} ms",
        script - direct < 0.05,
    )


def main(work: Path) -> int:
    peers = Path(timed(PGOBENCH, "peers", "path").done.stdout.strip(), "bin")
    results = [
        check_files(work),
        check_garage(work, peers, sys.argv[1] if len(sys.argv) > 1 else None),
        *(check_eval(work, peers, poses) for poses in (1_000, 20_000)),
        check_script(),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder)))
