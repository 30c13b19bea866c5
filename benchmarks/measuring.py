"""What the benchmarks share: their options, interleaved rounds and the C yardstick."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import TypeVar

HERE = Path(__file__).parent
UNO_SIM = (sys.executable, "-m", "uno_sim")
OPTIONS = argparse.Namespace(only=None, rounds=None)
Key = TypeVar("Key")
Case = TypeVar("Case")


def chosen(cases: Mapping[str, Case]) -> dict[str, Case]:
    """The cases that the command line asks for."""
    return {name: case for name, case in cases.items() if (OPTIONS.only or "") in name}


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


def ceiling_speed(seats: int) -> float:
    """Games a second of `ceiling.c`."""
    return float(subprocess.check_output([_ceiling(), str(seats), "500000"]).split()[0])


def scratch() -> Path:
    return Path(_scratch().name)


def times(ratio: float) -> str:
    return f"{ratio:#.3g}×".replace(".×", "×").rjust(8)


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
