"""The first-ever compile, and the vector instructions in the machine code that it makes."""

import io
import os
import re
import subprocess
import sys
from collections import Counter
from contextlib import redirect_stdout

from benchmarks.measuring import scratch, seconds_of

# What to look for, on x86 and on Arm.
SIGNS = {
    "finding the games that wait for a step": r"v?pcmp(?:eq|gt)w|cm(?:eq|gt)(?=.*\.8h)",
    "counting cards and points": r"v?p(?:mullw|sadbw|maddubsw)|u?(?:ml[al]l?2?|addl?v)(?=.*\.)",
    "the network's layers": r"v?pmaddwd|vpdpwssd|smlal2?",
    "picking from a set": r"pdepq?",
}


def main() -> None:
    """In a new process with an empty cache, as Numba shows only the code that it has just made."""
    environment = os.environ | {
        "UNO_SIM_CACHE": str(scratch() / "cache"),
        "NUMBA_DUMP_ASSEMBLY": "1",
    }
    command = [sys.executable, "-m", "benchmarks.compiling"]
    subprocess.run(command, env=environment, check=True, stderr=subprocess.DEVNULL)


def compile_and_look() -> None:
    from numba.core.registry import cpu_target

    from uno_sim.loading.find import instance_of
    from uno_sim.simulator.play import prepare
    from uno_sim.simulator.schedule import Player

    dumped = io.StringIO()

    def first_time(*names: str) -> float:
        with redirect_stdout(dumped):
            return seconds_of(lambda: prepare([Player(name, instance_of(name)) for name in names]))

    _, processor, features = cpu_target.target_context.codegen().magic_tuple()
    known = ("sse2", "avx2", "avx512bw", "bmi2", "neon")
    print(f"Compiled for {processor}:", *(x for x in known if f"+{x}" in features.split(",")))
    print(f"{'the engine and the default decisions':40}{first_time():7.1f} s")
    for name in ("hold_wilds", "heuristic", "learned"):
        print(f"{name:40}{first_time(name):7.1f} s")
    assembly = dumped.getvalue()
    for what, sign in SIGNS.items():
        found = Counter(re.findall(rf"^\s+({sign})\s", assembly, re.MULTILINE))
        print(f"{what:40}", ", ".join(f"{n} × {name}" for name, n in found.items()) or "no vectors")


if __name__ == "__main__":
    compile_and_look()
