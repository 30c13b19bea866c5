"""How long `export_decisions` takes over a million decisions, and the memory that it needs.

python -m benchmarks export

Four `heuristic` seats play Baratov. Each export runs in a new process, after one that has compiled
what it needs. Its CPU seconds are set beside those of playing the same games with `simulate`.
"""

import subprocess
import sys

from benchmarks.measuring import scratch

GAMES = (20_000, 60_000)
_MEASURE = """
import resource, sys, time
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
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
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


def main() -> None:
    measure(4, 1), measure(4, 2)
    print("version   decisions   file, MB   peak memory, MB   seconds a million   times the play")
    for version, games in ((1, GAMES[0]), (1, GAMES[1]), (2, GAMES[0])):
        rows, size, peak, exporting, playing = measure(games, version)
        print(
            f"{version:7} {rows:11,.0f} {size / 1e6:10,.0f} {peak / 1e6:17,.0f}"
            f" {exporting / rows * 1e6:19.1f} {exporting / playing:16.1f}"
        )
