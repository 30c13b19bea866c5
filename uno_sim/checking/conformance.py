"""Plays the cases with one strategy or house rule, and stops at the first thing that it does wrong.

A strategy may decline some rules, and one that was written before a rule existed is not at fault
for failing under it. Either gets a note.
"""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from uno_sim.checking.cases import LATER_OPTIONS, Case, cases
from uno_sim.deck import FACTS
from uno_sim.engine.enums import NOBODY
from uno_sim.errors import StrategyError, UnsupportedRules
from uno_sim.experiment import seating
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import PlayerSpec
from uno_sim.jit.hashing import members_of, names_mentioned
from uno_sim.loading.house_rules import HouseRuleSpec
from uno_sim.report.formatting import counted, rough
from uno_sim.rules import Rules, Traits
from uno_sim.runner.play import play_variant
from uno_sim.simulator.schedule import Games
from uno_sim.strategy_api.method_names import is_ours

TIME_LIMIT = 10.0  # seconds for a decision
_ROUNDS = (2, 8, 30)  # games for each case; a slow strategy gets through only the first
_SECONDS = 8.0
_NARROW = (1, 3)
_RIVAL = {"strategy": "random", "name": "rival", "params": {"challenge": 0.3}}
# What only a strategy that knows of the later rules would mention.
_LATER_NAMES = {*FACTS, *LATER_OPTIONS, "deck_size", "chairs", "has_left", "partner", "is_open"}
_LATER_NAMES -= {"points", "cards"}
_LATER_METHODS = ("extend_set", "name_roulette", "score_roulette", "cannot_play")

_UNREPEATABLE = """\
The same deals went differently a second time. A {0} may depend only on its {1}, its
`memory` and its own random stream. Use `{1}.random()` or `{1}.below(n)` in place of other
randomness, and keep nothing in globals or in shared lists and arrays."""
_UNLIKE = """\
It plays other games compiled than as plain Python. Compiled, whole numbers wrap at 64 bits,
`2 ** -1` is 0, and the last digits of a float may differ."""


@dataclass
class CheckFailure(Exception):
    """`experiment` is the one in which it showed."""

    text: str
    experiment: dict[str, Any]
    in_a_game: bool = False
    is_unsupported: bool = False

    @property
    def table(self) -> str:
        """Its seats, and the rules and traits that are not the default ones."""
        rules = self.experiment["rules"]
        usual = vars(Rules()) | vars(Traits()) | {"preset": None}
        given = {key: value for key, value in (self.experiment | rules).items() if key in usual}
        given = {k: v for k, v in given.items() if k != "house_rules" and v != usual[k]}
        return f"{self.experiment['seats']} seats, with {json.dumps(given)}".replace('"', "")


class ConformanceTest:
    def __init__(self, spec: PlayerSpec | HouseRuleSpec) -> None:
        self._spec, self._class, summary = spec, spec.source.load(), spec.source.summary
        self._is_rule, self._in_batches = isinstance(spec, HouseRuleSpec), summary.in_batches
        wanted = summary.compiled if spec.compiled is None else spec.compiled
        self._compiled = wanted and not self._in_batches
        self._played: list[tuple[Case, Games]] = []
        self._unplayed: list[CheckFailure] = []
        self._changes_games = False

    def findings(self, games: int | None, seed: int) -> list[str]:
        """What it passed, and then any notes. Raises `CheckFailure` if it does not pass."""
        for number, (case, count) in enumerate(_cases_within_time(games, seed)):
            try:
                self._try(case, count, first=number % 3 > 0)
            except CheckFailure as failure:
                is_excused = failure.in_a_game and case.is_later and self._predates_them()
                if not failure.is_unsupported and not is_excused:
                    raise
                self._unplayed.append(failure)
                if "time_limit" in failure.text:
                    break  # every further case could take as long
        if not self._played:
            first = self._unplayed[0]
            raise CheckFailure(f"It played none of the rules tried. {first.text}", first.experiment)
        count = sum(len(played.winner) for _, played in self._played)
        found = [
            f"{'runs' if self._is_rule else 'legal'}: in {counted(count, 'game')} under "
            f"{len(self._played)} sets of rules",
            "repeatable: the same games again, at other batch widths",
            *["compiled: the same games as in plain Python"] * self._compiled,
            self._speed(),
        ]
        return [*found, *(f"warning: {each}" for each in self._class._warnings), *self._notes()]

    def _try(self, case: Case, count: int, first: bool) -> None:
        keys = case.keys | ({"matches": -(-count // 3)} if case.in_matches else {"games": count})
        plain = self._seated(keys, compiled=False, first=first)
        games = _play(plain)
        for width in (width for width in _NARROW if width <= len(games.episode_winner)):
            if not _alike(games, _play(plain, width)):
                words = ("house rule", "table") if self._is_rule else ("strategy", "view")
                raise CheckFailure(_UNREPEATABLE.format(*words), plain)
        if self._compiled and not _alike(games, _play(self._seated(keys, True, first))):
            raise CheckFailure(_UNLIKE, plain)
        if self._is_rule and not self._changes_games:
            self._changes_games = not _alike(games, _play(plain | {"rules": keys["rules"]}))
        self._played.append((case, games))

    def _seated(self, keys: dict[str, Any], compiled: bool, first: bool = True) -> dict[str, Any]:
        """The whole experiment. Its last player fills the table, and deals."""
        spec = self._spec
        entry = {"strategy": spec.source, "name": spec.name, "params": dict(spec.params)}
        entry |= {} if self._in_batches else {"compiled": compiled}
        if self._is_rule:
            return keys | {"players": [_RIVAL], "rules": keys["rules"] | {"house_rules": [entry]}}
        return keys | {"players": [entry, _RIVAL] if first else [_RIVAL, entry]}

    def _predates_them(self) -> bool:
        """Whether nothing in its code shows that its writer knew of the later rules."""
        if self._is_rule or any(map(self._class._defines, _LATER_METHODS)):
            return False
        own = {name: each for name, each in members_of(self._class).items() if not is_ours(each)}
        return _LATER_NAMES.isdisjoint(names_mentioned(own) - own.keys())

    def _notes(self) -> Iterator[str]:
        if self._unplayed:
            first, tried = self._unplayed[0], len(self._unplayed) + len(self._played)
            yield (
                f"note: it cannot play {len(self._unplayed)} of the {tried} sets of rules tried,"
                " and a run under such rules would stop. The first was at "
                f"{first.table}:"
            )
            yield from (f"  {line}" for line in first.text.splitlines())
        if self._is_rule and not self._changes_games:
            yield "note: it changed none of these games."
        usual = np.concatenate([games.winner for _, games in self._played[:4]])
        if self._is_rule and (usual == NOBODY).mean() > 0.5:
            yield "note: most games under the presets were still unfinished after 300 turns."

    def _speed(self) -> str:
        """It raises the count until the games take long enough to measure."""
        tables = [case.keys for case, _ in self._played]
        table = next((keys for keys in tables if keys["seats"] == 4), tables[0])
        keys = self._seated(table, self._compiled)
        keys["players"] = keys["players"][:1]
        _play(keys | {"games": 2})  # it may have to wait for the compiler
        games, seconds = 1, 0.0
        while seconds < 0.1:
            games, start = 4 * games, time.process_time()
            _play(keys | {"games": games})
            seconds = time.process_time() - start
        form = "NumPy" if self._in_batches else "compiled" if self._compiled else "plain Python"
        rate = rough(float(f"{games / seconds:.2g}"))
        return f"speed: about {rate} games a second, at {keys['seats']} seats on one core ({form})"


def _play(keys: dict[str, Any], width: int | None = None) -> Games:
    experiment = read_experiment(keys | {"time_limit": TIME_LIMIT})
    (setting,) = experiment.settings
    (variant,) = setting.variants
    schedule = seating.schedule(experiment, setting, variant, range(experiment.count))
    try:
        return play_variant(experiment, variant, schedule, width=width).games
    except StrategyError as error:
        is_unsupported = isinstance(error, UnsupportedRules)
        raise CheckFailure(str(error), keys, error.block is not None, is_unsupported) from None


def _cases_within_time(games: int | None, seed: int) -> Iterator[tuple[Case, int]]:
    """Each with its count of games."""
    every = cases(seed)
    first, *more = _ROUNDS if games is None else [-(-games // len(every))]
    end = time.process_time() + _SECONDS
    yield from ((case, first) for case in every)
    for number, count in enumerate(more, 1):
        yield from ((case, count) for case in cases(seed + number) if time.process_time() < end)


def _alike(first: Games, second: Games) -> bool:
    figures = ((first.figures[name], second.figures[name]) for name in first.figures)
    pairs = ((first.points, second.points), (first.winner, second.winner), *figures)
    return all(np.array_equal(*pair) for pair in pairs)
