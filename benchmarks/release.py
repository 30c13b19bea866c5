"""This version against the first release, where users wait.

`--release` names a Python that has the release installed. Without it, the release is taken from
Git and installed once, inside this environment. The two take turns, each in a new process.
"""

import json
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from benchmarks.measuring import (
    HERE,
    OPTIONS,
    header,
    rounded,
    rounds_or,
    row,
    scratch,
    seconds_of,
    spread,
)
from benchmarks.speed import BARATOV, CEILING_RULES, USERS

RELEASE = "9ccf096"
# Those of the release, but for `search`, whose games would take longer than the compiler.
BUILT_INS = (
    *("random", "hold_wilds", "high_first", "attacker", "bluffer", "colour_keeper", "counter"),
    *("defender", "detective", "dumper", "heuristic", "match_player", "tuned", "learned"),
)
Figures = dict[str, float]


def compiler_wait(*command: object) -> Callable[[str], Figures]:
    """How much longer a short run takes, on every core, when the cache is empty."""

    def measure(python: str) -> Figures:
        with tempfile.TemporaryDirectory() as folder:
            flags = "--out", f"{folder}/out", "--overwrite", "--no-report", "--quiet"
            run = partial(_run, python, "-m", "uno_sim", *command, *flags, UNO_SIM_CACHE=folder)
            return {"seconds": seconds_of(run) - seconds_of(run)}

    return measure


def timed(work: str, *arguments: object) -> Callable[[str], Figures]:
    command = HERE / "works.py", work, *map(json.dumps, arguments)
    return lambda python: json.loads(_run(python, *command))


# Each with its rounds, which are few where the release takes long.
CASES = {
    "the wait for the compiler, in the main experiment": (
        compiler_wait("run", HERE.parent / "experiments/stacking.yaml", "--games", 600),
        2,
    ),
    "the wait for the compiler, in a tournament of 14 built-ins": (
        compiler_wait("tournament", *BUILT_INS, "--games", 600),
        1,
    ),
    "`events` of 100,000 games": (timed("events"), 2),
    "a sweep of 200 variants × 10,000 games": (timed("sweep"), 3),
    "6,000 games of `heuristic` as plain Python": (timed("plain_python"), 3),
    "100 games, four `search` seats at budget 200": (timed("search"), 3),
    **{
        f"{games:,} games of {name}": (timed("games", strategy, rules, games), 3)
        for name, strategy, rules, games in (
            ("`random`", "random", CEILING_RULES, 2_000_000),
            ("`heuristic`, Baratov", "heuristic", BARATOV, 1_000_000),
            ("`learned`, Baratov", "learned", BARATOV, 50_000),
            ("`high_first` as a NumPy batch", f"{USERS}Batch", CEILING_RULES, 200_000),
            ("`high_first` in plain Python", f"{USERS}Plain", CEILING_RULES, 30_000),
        )
    },
}


def main(cases: dict[str, tuple[Callable[[str], Figures], int]]) -> None:
    header("work", "first release", "now", "ratio", "lowest to highest")
    for name, (measure, rounds) in cases.items():
        pairs = [(measure(_release()), measure(sys.executable)) for _ in range(rounds_or(rounds))]
        for unit in pairs[0][0]:
            old, new = ([each[unit] for each in side] for side in zip(*pairs, strict=True))
            ratios = [ours / theirs for theirs, ours in zip(old, new, strict=True)]
            before, now, ratio = map(statistics.median, (old, new, ratios))
            row(f"{name}: {unit}", rounded(before), rounded(now), rounded(ratio, 2), spread(ratios))


def _run(python: str, *arguments: object, **environment: str) -> str:
    """Outside the checkout, so that each Python imports its own uno_sim."""
    command = [python, "-P", *map(str, arguments)]
    done = subprocess.run(
        command, cwd=scratch(), env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


@cache
def _release() -> str:
    if OPTIONS.release:
        return str(Path(OPTIONS.release).absolute())
    home = Path(sys.prefix, f"uno-sim-{RELEASE}")
    python = str(home / ("Scripts" if os.name == "nt" else "bin") / "python")
    if not (home / "installed").exists():
        archive, source = scratch() / "release.tar", scratch() / "release"
        subprocess.check_call(["git", "archive", "--output", archive, RELEASE], cwd=HERE.parent)
        with tarfile.open(archive) as files:
            files.extractall(source, filter="data")
        _run(sys.executable, "-m", "venv", home)
        _run(python, "-m", "pip", "install", source)
        (home / "installed").touch()
    return python
