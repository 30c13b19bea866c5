"""Plays one strategy's cases, and stops at the first thing that it does wrong."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from uno_sim.checking.cases import CASES, cases
from uno_sim.errors import StrategyError
from uno_sim.experiment import seating
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import PlayerSpec
from uno_sim.report.formatting import counted, rough
from uno_sim.runner.play import play_variant
from uno_sim.runner.players import seat_players
from uno_sim.simulator.schedule import Games

TIME_LIMIT = 10.0  # seconds for a decision
_ROUNDS = (2, 8, 30)  # games for each case; a slow strategy gets through only the first
_SECONDS = 8.0
_NARROW = (1, 3)

_UNREPEATABLE = """\
The same deals went differently a second time. A strategy may depend only on its view, its
`memory` and its seat's stream. Use `view.random()` or `view.below(n)` in place of other
randomness, and keep nothing in globals or in shared lists and arrays."""
_UNLIKE = """\
It plays other games compiled than as plain Python. Compiled, whole numbers wrap at 64 bits,
`2 ** -1` is 0, and the last digits of a float may differ."""


@dataclass
class CheckFailure(Exception):
    """`case` is the experiment in which it showed."""

    text: str
    case: dict[str, Any]
    in_a_game: bool = False


class ConformanceTest:
    def __init__(self, spec: PlayerSpec) -> None:
        self._entry = {"strategy": spec.source, "name": spec.name, "params": dict(spec.params)}
        self._spec = spec
        summary = spec.source.summary
        self._in_batches = summary.in_batches
        wanted = summary.compiled if spec.compiled is None else spec.compiled
        self._compiled = wanted and not self._in_batches

    def findings(self, games: int | None, seed: int) -> list[str]:
        """What it passed. Raises `CheckFailure` if it does not."""
        played = [self._try(case) for case in _cases_within_time(self._entry, games, seed)]
        found = [
            f"legal: in {counted(sum(played), 'game')} under {len(played)} sets of rules",
            "repeatable: the same games again, at other batch widths",
        ]
        if self._compiled:
            found.append("compiled: the same games as in plain Python")
        return [*found, self._speed(seed)]

    def _try(self, case: dict[str, Any]) -> int:
        games = self._play(case, compiled=False)
        for width in (width for width in _NARROW if width <= len(games.episode_winner)):
            if not _alike(games, self._play(case, compiled=False, width=width)):
                raise CheckFailure(_UNREPEATABLE, case)
        if self._compiled and not _alike(games, self._play(case, compiled=True)):
            raise CheckFailure(_UNLIKE, case)
        return len(games.winner)

    def _speed(self, seed: int) -> str:
        """It raises the count until the games take long enough to measure."""
        case = {"players": [self._entry], "seats": 4, "seating": "fixed", "seed": seed}
        self._play(case | {"games": 1}, self._compiled)  # it may have to wait for the compiler
        games, seconds = 1, 0.0
        while seconds < 0.1:
            games, start = 4 * games, time.process_time()
            self._play(case | {"games": games}, self._compiled)
            seconds = time.process_time() - start
        form = "NumPy" if self._in_batches else "compiled" if self._compiled else "plain Python"
        rate = rough(float(f"{games / seconds:.2g}"))
        return f"speed: about {rate} games a second, in four seats on one core ({form})"

    def _play(self, case: dict[str, Any], compiled: bool, width: int | None = None) -> Games:
        experiment = read_experiment(case | {"time_limit": TIME_LIMIT})
        (setting,) = experiment.settings
        (variant,) = setting.variants
        schedule = seating.schedule(experiment, setting, variant, range(experiment.count))
        players = seat_players(
            replace(spec, compiled=compiled) if spec.source is self._spec.source else spec
            for spec in variant.players
        )
        try:
            return play_variant(experiment, variant, schedule, players=players, width=width).games
        except StrategyError as error:
            raise CheckFailure(str(error), case, in_a_game=error.block is not None) from None


def _cases_within_time(
    entry: dict[str, Any], games: int | None, seed: int
) -> Iterator[dict[str, Any]]:
    first, *more = _ROUNDS if games is None else [-(-games // CASES)]
    end = time.process_time() + _SECONDS
    yield from cases(entry, first, seed)
    for number, size in enumerate(more, 1):
        for case in cases(entry, size, seed + number):
            if time.process_time() < end:
                yield case


def _alike(first: Games, second: Games) -> bool:
    figures = ((first.figures[name], second.figures[name]) for name in first.figures)
    pairs = ((first.points, second.points), (first.winner, second.winner), *figures)
    return all(np.array_equal(*pair) for pair in pairs)
