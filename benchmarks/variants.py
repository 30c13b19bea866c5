"""`python benchmarks/variants.py COUNT` plays so many variants, and prints the seconds it took."""

import sys
import time

import uno_sim


def play(count: int) -> None:
    """With so few games in each that all the time goes on the variants themselves."""
    vary = {"hand_size": list(range(3, 13)), "max_turns": list(range(400, 400 + count // 10))}
    uno_sim.simulate(["hold_wilds"], seats=4, games=8, vary=vary, jobs=1, quiet=True)


if __name__ == "__main__":
    play(20)  # so that compiling and importing are not timed
    start = time.perf_counter()
    play(int(sys.argv[1]))
    print(time.perf_counter() - start)
