"""`python benchmarks/works.py NAME [JSON…]` does one piece of work, and prints its cost as JSON.

The first release runs this file too, so it uses only names that the release had. Each work is first
done in miniature, so that compiling and importing are not timed.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import uno_sim

simulate = partial(uno_sim.simulate, seats=4, jobs=1, quiet=True)


def seconds_of(work: Callable[[Any], object], miniature: Any, whole: Any) -> dict[str, float]:
    work(miniature)
    start = time.perf_counter()
    work(whole)
    return {"seconds": time.perf_counter() - start}


def peak_bytes() -> int:
    """This process's most memory so far. On Linux, `ru_maxrss` starts at its parent's."""
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


def events() -> dict[str, float]:
    results = simulate(["hold_wilds"], games=100_000)
    cost = seconds_of(results.events, range(10), range(100_000))
    return cost | {"peak GB": peak_bytes() / 1e9}


def sweep() -> dict[str, float]:
    vary = {
        "hand_size": list(range(3, 13)),
        "stacking": ["none", "draw_two", "same", "up", "any"],
        "jump_in": ["none", "numbers"],
        "draw": ["one", "until_playable"],
    }
    players = ["heuristic", "hold_wilds"]
    return seconds_of(lambda keys: simulate(players, games=10_000, **keys), {}, {"vary": vary})


def variants(count: int) -> dict[str, float]:
    """With so few games in each that all the time goes on the variants themselves."""

    def work(count: int) -> None:
        vary = {"hand_size": list(range(3, 13)), "max_turns": list(range(400, 400 + count // 10))}
        simulate(["hold_wilds"], games=8, vary=vary)

    return seconds_of(work, 20, count)


def plain_python() -> dict[str, float]:
    players = [{"strategy": "heuristic", "compiled": False}]
    return seconds_of(lambda games: simulate(players, games=games), 8, 6000)


def search() -> dict[str, float]:
    players = [{"strategy": "search", "params": {"budget": 200}}]
    return seconds_of(lambda games: simulate(players, games=games), 4, 100)


def games(strategy: str, rules: dict[str, Any], count: int) -> dict[str, float]:
    return seconds_of(lambda games: simulate([strategy], rules=rules, games=games), 8, count)


WORKS: dict[str, Callable[..., dict[str, float]]] = {
    work.__name__: work for work in (events, sweep, variants, plain_python, search, games)
}

if __name__ == "__main__":
    print(json.dumps(WORKS[sys.argv[1]](*map(json.loads, sys.argv[2:]))))
