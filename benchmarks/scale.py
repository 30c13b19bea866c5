"""How a run scales: with more games, with a second worker and with more variants."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.measuring import HERE, UNO_SIM, chosen, medians, rounds_or, times

EXPERIMENT = {
    "players": ["high_first", "hold_wilds"],
    "seats": 4,
    "vary": {"stacking": ["none", "same"]},
}
VARIANTS = 2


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


def costs_of(*cases: tuple[int, int]) -> list[Cost]:
    """The medians for each count of games and of workers, which it also prints."""
    cost_of(1000, 1)  # compiles
    rounds = [[cost_of(*case) for case in cases] for _ in range(rounds_or(3))]
    costs = [
        Cost(*map(statistics.median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)
    ]
    print(f"{'games':>12} {'workers':>8} {'seconds':>8} {'peak MB':>8} {'disk MB':>8}")
    for (count, jobs), cost in zip(cases, costs, strict=True):
        print(f"{count:12,} {jobs:8} {cost.seconds:8.1f} {cost.megabytes:8.0f} {cost.disk:8.0f}")
    return costs


def more_games() -> None:
    few, many = costs_of((3_000_000, 2), (30_000_000, 2))
    print(f"{'ten times the games: time':40}{times(many.seconds / few.seconds)}")
    print(f"{'ten times the games: memory':40}{times(many.megabytes / few.megabytes)}")


def more_workers() -> None:
    one, two = costs_of((30_000_000, 1), (30_000_000, 2))
    print(f"{'two workers against one':40}{times(one.seconds / two.seconds)}")


def more_variants() -> None:
    def seconds(count: int) -> float:
        command = [sys.executable, "-P", str(HERE / "works.py"), "variants", str(count)]
        return float(json.loads(subprocess.check_output(command))["seconds"])

    few, many = medians({n: partial(seconds, n) for n in (1000, 10_000)}, rounds=3).values()
    print(f"{'10,000 variants against 1,000':40}{times(many / few)}  {many:.1f} s and {few:.1f} s")


def main() -> None:
    cases = {"games": more_games, "workers": more_workers, "variants": more_variants}
    for case in chosen(cases).values():
        case()
