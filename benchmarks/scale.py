"""How a run scales: with more games, with a second worker and with more variants."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.measuring import HERE, UNO_SIM, header, medians, rounded, rounds_or, row

EXPERIMENT = {
    "players": ["high_first", "hold_wilds"],
    "seats": 4,
    "vary": {"stacking": ["none", "same"]},
}
VARIANTS = 2
GAMES = 16_000_000  # some twenty seconds' worth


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
    """It looks four times a second, as each look takes 2 ms from the workers."""
    process, peak = subprocess.Popen(command, stdout=subprocess.DEVNULL), 0
    first = psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [first, *first.children(recursive=True)]
            peak = max(peak, *(each.memory_info().rss for each in family))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.25)
    if process.returncode:
        sys.exit(process.returncode)
    return peak


def more_workers() -> None:
    cases = (GAMES, 1), (GAMES, 2), (GAMES // 10, 2)
    cost_of(1000, 1)  # compiles
    rounds = [[cost_of(*case) for case in cases] for _ in range(rounds_or(2))]
    costs = [
        Cost(*map(statistics.median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)
    ]
    header("games", "workers", "seconds", "pace", "largest process", "disk")
    for (count, jobs), (seconds, *sizes) in zip(cases, costs, strict=True):
        pace = rounded(count / seconds / (GAMES / costs[0].seconds))
        row(f"{count:,}", jobs, rounded(seconds), pace, *(f"{size:.0f} MB" for size in sizes))


def more_variants() -> None:
    def seconds(count: int) -> float:
        command = [sys.executable, "-P", str(HERE / "variants.py"), str(count)]
        return float(subprocess.check_output(command))

    few, many = medians({n: partial(seconds, n) for n in (1000, 10_000)}, rounds=2).values()
    header("variants, of 8 games each", "seconds", "ratio")
    row("1,000", rounded(few), 1)
    row("10,000", rounded(many), rounded(many / few))


CASES = {
    "two workers, and ten times the games": more_workers,
    "10,000 variants": more_variants,
}


def main(cases: dict[str, Callable[[], None]]) -> None:
    for case in cases.values():
        case()
