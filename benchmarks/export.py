"""How long `export_decisions` takes over a million decisions, and the memory that it needs.

Four `heuristic` seats play Baratov. Each export runs in a new process, after one that has compiled
what it needs. Its CPU seconds are set beside those of playing the same games with `simulate`.
"""

import subprocess
import sys

from benchmarks.measuring import header, rounded, row, scratch

CASES = {
    f"export of {games:,} games, version {version}": (games, version)
    for games, version in ((20_000, 1), (60_000, 1), (20_000, 2))
}
_MEASURE = """
from benchmarks.measuring import peak_bytes
import sys, time
import uno_sim
from uno_sim.envs import export_decisions

out, games, version = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
table = {"players": ["heuristic"], "seats": 4}

def seconds_of(work):
    work(4)
    start = time.process_time()
    found = work(games)
    return found, time.process_time() - start

keys = {"observation_version": version, "overwrite": True}
rows, exporting = seconds_of(lambda n: export_decisions(table, out, games=n, **keys))
peak = peak_bytes()
_, playing = seconds_of(lambda n: uno_sim.simulate(**table, games=n, jobs=1, quiet=True))
print(len(rows), rows.nbytes, peak, exporting, playing)
"""


def measure(games: int, version: int) -> list[float]:
    """The rows, their bytes, the process's peak memory, and the seconds to export and to play."""
    out = scratch() / "decisions.npy"
    command = [sys.executable, "-c", _MEASURE, str(out), str(games), str(version)]
    try:
        return list(map(float, subprocess.check_output(command).split()))
    finally:
        out.unlink(missing_ok=True)


def main(cases: dict[str, tuple[int, int]]) -> None:
    header(
        "case", "decisions", "file, MB", "peak memory, MB", "seconds a million", "times the play"
    )
    for name, (games, version) in cases.items():
        measure(4, version)
        rows, size, peak, exporting, playing = measure(games, version)
        figures = rows, size / 1e6, peak / 1e6, exporting / rows * 1e6, exporting / playing
        row(name, *map(rounded, figures))
