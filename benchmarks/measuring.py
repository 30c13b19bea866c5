"""What the benchmarks share: their options, interleaved rounds, tables and the C yardstick."""

import argparse
import math
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

HERE = Path(__file__).parent
UNO_SIM = (sys.executable, "-m", "uno_sim")
OPTIONS = argparse.Namespace(rounds=None)
Key = TypeVar("Key")


def rounds_or(default: int) -> int:
    return OPTIONS.rounds or default


def medians(cases: Mapping[Key, Callable[[], float]], rounds: int) -> dict[Key, float]:
    """Every round runs every case, so that a slow spell of the machine falls on all alike."""
    found = [[case() for case in cases.values()] for _ in range(rounds_or(rounds))]
    return dict(zip(cases, map(statistics.median, zip(*found, strict=True)), strict=True))


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def seconds_of_command(*command: object) -> float:
    arguments = list(map(str, command))
    return seconds_of(lambda: subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL))


def peak_bytes() -> int:
    """This process's most memory so far. On Linux, `ru_maxrss` starts at its parent's."""
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


def ceiling_speed(seats: int) -> float:
    """Games a second of `ceiling.c`."""
    return float(subprocess.check_output([_ceiling(), str(seats), "500000"]).split()[0])


def scratch() -> Path:
    return Path(_scratch().name)


def header(*columns: str) -> None:
    """Starts a table whose first column is text, and whose others are numbers."""
    print()
    row(*columns)
    print("|---" + "|--:" * (len(columns) - 1) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def rounded(number: float, digits: int = 3) -> str:
    """To so many significant digits, with no exponent."""
    places = digits - 1 - math.floor(math.log10(abs(number) or 1))
    return f"{round(number, places):,.{max(places, 0)}f}"


def spread(ratios: Sequence[float]) -> str:
    return f"{rounded(min(ratios), 2)} to {rounded(max(ratios), 2)}" if len(ratios) > 1 else ""


@cache
def _ceiling() -> Path:
    program, compiler = scratch() / "ceiling", os.environ.get("CC", "cc")
    try:
        subprocess.check_call([compiler, "-O3", "-march=native", HERE / "ceiling.c", "-o", program])
    except FileNotFoundError:
        sys.exit(f"The yardstick needs a C compiler, and there is no {compiler}. Set CC.")
    return program


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="uno-sim-bench-")
