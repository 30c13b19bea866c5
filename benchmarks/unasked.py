"""Users' code with `compiled` unset, against `false` and `true`, in processor seconds on one core.

Each figure is one `simulate` in a new process. The cache has the engine but not the user's code, so
compiling that counts. Plain Python plays a part of a long run, and its time is scaled up.
"""

import os
import subprocess
import sys
from functools import partial
from typing import NamedTuple

from benchmarks.measuring import header, medians, rounded, row, scratch

MINE = """
class Own(Strategy):
    def score(self, view, card):
        return -1 if card in WILDS else view.held(card.colour)
"""
KIND = """
class Own(HouseRule):
    limit: int = 10

    def allows(self, table, card):
        return card not in ATTACKS or table.hand_sizes[1] < self.limit

    def after_lay(self, table, card):
        if card.rank == 5:
            table.draw(-1, 1)
"""
DICE = """
class Own(Strategy):
    def score(self, view, card):
        return random.random()
"""
PROGRAM = """
import random, time
from uno_sim import ATTACKS, WILDS, HouseRule, Strategy, simulate
{source}
Own.compiled = {compiled}
is_rule = issubclass(Own, HouseRule)
players, rules = (["heuristic"], {{"house_rules": [Own]}}) if is_rule else ([Own], {{}})
start = time.process_time()
simulate(players, rules=rules, seats=4, games={games}, jobs=1, quiet=True)
print(time.process_time() - start)
"""


class Case(NamedTuple):
    source: str
    games: int
    plain_games: int
    compiles: bool = True


CASES = {
    "four seats of the README's `Mine`": Case(MINE, 4_000_000, 200_000),
    "the tutorial's house rule": Case(KIND, 1_000_000, 10_000),
    "`Mine`, for about a second": Case(MINE, 20_000, 20_000),
    "a bot that cannot compile": Case(DICE, 600_000, 600_000, compiles=False),
}


def main(cases: dict[str, Case]) -> None:
    header("run", "games", "unset", "`false`", "`true`", "`false` / unset")
    for name, case in cases.items():
        for compiled in (False, True) if case.compiles else (False,):
            _seconds(case.source.replace("-1", "-2"), compiled, 100)  # a twin compiles the engine
        warm = set(scratch().glob("unasked/*/*"))

        def measure(compiled: bool | None, case: Case = case, warm: set = warm) -> float:
            for file in set(scratch().glob("unasked/*/*")) - warm:
                file.unlink()
            games = case.plain_games if compiled is False else case.games
            return _seconds(case.source, compiled, games) * case.games / games

        ways = (None, False, True) if case.compiles else (None, False)
        found = medians({way: partial(measure, way) for way in ways}, 3)
        cells = (rounded(found[way]) if way in found else "" for way in (None, False, True))
        row(name, f"{case.games:,}", *cells, rounded(found[False] / found[None]))


def _seconds(source: str, compiled: bool | None, games: int) -> float:
    program = scratch() / "unasked.py"
    program.write_text(PROGRAM.format(source=source, compiled=compiled, games=games))
    environment = os.environ | {"UNO_SIM_CACHE": str(scratch() / "unasked")}
    done = subprocess.run(
        [sys.executable, program], env=environment, capture_output=True, check=True
    )
    return float(done.stdout)
