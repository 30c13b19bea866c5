"""How a whole `uno-sim run` scales: with ten times the games, and with a second worker."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.measuring import UNO_SIM, against

EXPERIMENT = {
    "players": ["high_first", "hold_wilds"],
    "seats": 4,
    "vary": {"stacking": ["none", "same"]},
}
VARIANTS = 2
ROUNDS = 3


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    disk: float  # megabytes


def cost_of(games: int, jobs: int) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        file, out = Path(name, "scale.yaml"), Path(name, "out")
        file.write_text(json.dumps(EXPERIMENT | {"games": games // VARIANTS}))
        flags = ["--out", str(out), "--jobs", str(jobs), "--no-report", "--quiet"]
        start = time.perf_counter()
        peak = peak_memory([*UNO_SIM, "run", str(file), *flags])
        seconds = time.perf_counter() - start
        return Cost(seconds, peak / 1e6, sum(p.stat().st_size for p in out.glob("*/*")) / 1e6)


def peak_memory(command: list[str]) -> int:
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, *(each.memory_info().rss for each in family))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(process.returncode)
    return peak


def main(games: int = 3_000_000) -> None:
    cost_of(1000, 1)  # compiles
    cases = [(games, 2), (10 * games, 2), (10 * games, 1)]
    rounds = [[cost_of(*case) for case in cases] for _ in range(ROUNDS)]
    costs = [
        Cost(*map(statistics.median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)
    ]
    print(f"{'games':>12} {'workers':>8} {'seconds':>8} {'peak MB':>8} {'disk MB':>8}")
    for (count, jobs), cost in zip(cases, costs, strict=True):
        print(f"{count:12,} {jobs:8} {cost.seconds:8.1f} {cost.megabytes:8.0f} {cost.disk:8.0f}")
    few, many, alone = costs
    for what, ratio in (
        ("ten times the games: time", against(many.seconds / few.seconds, at_most=11)),
        ("ten times the games: memory", against(many.megabytes / few.megabytes, at_most=1.2)),
        ("two workers against one", against(alone.seconds / many.seconds, at_least=1.8)),
    ):
        print(f"{what:40}{ratio}")
