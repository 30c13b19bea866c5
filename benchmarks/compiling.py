"""The first-ever compile, and the vector instructions in the machine code that it makes."""

import io
import os
import re
import subprocess
import sys
from collections import Counter
from contextlib import redirect_stdout
from typing import Any

from benchmarks.measuring import header, rounded, row, scratch, seconds_of

CASES = {"each first compile, and its vector instructions": None}

# What to look for, on x86 and on Arm.
SIGNS = {
    "finding the games that wait for a step": r"v?pcmp(?:eq|gt)w|cm(?:eq|gt)(?=.*\.8h)",
    "counting cards and points": r"v?p(?:mullw|sadbw|maddubsw)|u?(?:ml[al]l?2?|addl?v)(?=.*\.)",
    "the network's layers": r"v?pmaddwd|vpdpwssd|smlal2?",
    "picking from a set": r"pdepq?",
}


def main(cases: dict[str, Any]) -> None:
    """In a new process with an empty cache, as Numba shows only the code that it has just made."""
    environment = os.environ | {
        "UNO_SIM_CACHE": str(scratch() / "cache"),
        "NUMBA_DUMP_ASSEMBLY": "1",
    }
    command = [sys.executable, "-m", "benchmarks.compiling"]
    subprocess.run(command, env=environment, check=True, stderr=subprocess.DEVNULL)


def compile_and_look() -> None:
    from numba.core.registry import cpu_target

    from uno_sim.players.simulator.play import prepare
    from uno_sim.players.simulator.schedule import Player
    from uno_sim.rules.options import read_rules
    from uno_sim.workers.loading.find import instance_of

    dumped = io.StringIO()

    def first_time(*names: str, rules: str = "baratov") -> float:
        players = [Player(name, instance_of(name)) for name in names]
        with redirect_stdout(dumped):
            return seconds_of(lambda: prepare(players, read_rules(rules)))

    header("what", "seconds")
    row("the engine and the default decisions", rounded(first_time(), 2))
    for name in ("hold_wilds", "heuristic", "learned"):
        row(f"`{name}`", rounded(first_time(name), 2))
    row("the engine again, for `no_mercy`", rounded(first_time(rules="no_mercy"), 2))

    _, processor, features = cpu_target.target_context.codegen().magic_tuple()
    notable = "sse2", "avx2", "avx512bw", "bmi2", "neon"
    known = [each for each in notable if f"+{each}" in features.split(",")]
    print(f"\nCompiled for {processor}, with {', '.join(known)}.")
    header("work", "instructions")
    for what, sign in SIGNS.items():
        found = Counter(re.findall(rf"^\s+({sign})\s", dumped.getvalue(), re.MULTILINE))
        row(what, ", ".join(f"`{name}`" for name, _ in found.most_common()) or "no vectors")


if __name__ == "__main__":
    compile_and_look()
