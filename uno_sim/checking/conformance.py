"""Plays the cases with one strategy or house rule, and stops at the first thing that it does wrong.

A strategy that declines some rules, or has a table that does not fit some deck, gets a note.

The cases are played in rounds, of more games each, for as long as the time allows. Each is played
twice, with different numbers of games in flight, which shows anything that games share. A strategy
that differs from itself and keeps nothing between games is random, and gets a note.
"""

import itertools
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from uno_sim.checking.cases import Case, cases
from uno_sim.engine.enums import NOBODY
from uno_sim.errors import StrategyError, UnsupportedRules
from uno_sim.experiment import seating
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import PlayerSpec
from uno_sim.jit.cache import compiler_is_off, seconds_but_compiling
from uno_sim.jit.hashing import hash_of
from uno_sim.players.simulator.choosing import is_left_to_us, refusal_of
from uno_sim.players.simulator.schedule import Games
from uno_sim.report.formatting import counted, rough
from uno_sim.rules.options import Rules, Traits
from uno_sim.runner.play import play_variant
from uno_sim.runner.players import is_declared_compiled, seat_all
from uno_sim.workers.loading.house_rules import HouseRuleSpec
from uno_sim.workers.modules import is_library

TIME_LIMIT = 10.0  # seconds for a decision
_ROUNDS = (2, 8, 30)  # games for each case
_REPEATS = 20  # a strategy may be random only now and then
_GAMES_IN_A_MATCH = 3  # about, at the cases' low target
_RIVAL = {"strategy": "random", "name": "rival", "params": {"challenge": 0.3}}

_UNREPEATABLE = """\
The same deals went differently a second time, so a seed would not repeat its games.
Use `{0}.random()` or `{0}.below(n)` in place of other randomness, and keep nothing in globals."""
_RANDOM = """\
note: it is random, so a seed does not repeat its games. A results folder stores its choices,
  and so replays and goes on. For games that repeat, use `view.random()` or `view.below(n)`."""
_UNLIKE = """\
It plays other games compiled than as plain Python, which is a fault of uno-sim's.
Give it `compiled = False`."""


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
    """Without a count of games, it starts no further round after `seconds`.

    The first round, which tries every option, may take five times as long.
    """

    def __init__(self, spec: PlayerSpec | HouseRuleSpec, seconds: float = 3.0) -> None:
        self._seconds, self._spent, self._untried = seconds, 0.0, 0
        self._spec, self._class, summary = spec, spec.source.load(), spec.source.summary
        self._is_rule, self._in_batches = isinstance(spec, HouseRuleSpec), summary.in_batches
        self._compiled = is_declared_compiled(spec)
        self._played: list[tuple[Case, Games]] = []
        self._unplayed: list[CheckFailure] = []
        self._changes_games = self._is_random = False

    def findings(self, games: int | None, seed: int) -> list[str]:
        """What it passed, and then any notes. Raises `CheckFailure` if it does not pass."""
        for number, (case, count) in enumerate(self._cases_within_time(games, seed)):
            try:
                self._try(case, count, first=number % 3 > 0)
            except CheckFailure as failure:
                if not failure.is_unsupported:
                    raise
                self._unplayed.append(failure)
        if not self._played:
            first = self._unplayed[0]
            raise CheckFailure(f"It played none of the rules tried. {first.text}", first.experiment)
        count = sum(len(played.winner) for _, played in self._played)
        found = [
            f"{'runs' if self._is_rule else 'legal'}: in {counted(count, 'game')} under "
            f"{counted(len(self._played), 'set')} of rules",
        ]
        if not self._is_random:
            found.append("repeatable: the same games again, at other batch widths")
        found += [*self._compiling(), self._speed()]
        return [*found, *(f"warning: {each}" for each in self._class._warnings), *self._notes()]

    def _cases_within_time(self, games: int | None, seed: int) -> Iterator[tuple[Case, int]]:
        """Each with its count of games."""
        every = cases(seed)
        if games is not None:
            yield from ((case, -(-games // len(every))) for case in every)
            return
        for number, case in enumerate(every):
            if self._spent > 5 * self._seconds:
                self._untried = len(every) - number
                return
            yield case, _ROUNDS[0]
        for number, count in enumerate(_ROUNDS[1:], 1):
            for case in cases(seed + number):
                if self._spent > self._seconds:
                    return
                yield case, count

    def _try(self, case: Case, count: int, first: bool) -> None:
        # A match in which no game ends goes on for a thousand games, so lone games come first.
        in_matches = case.in_matches and self._games_end(case, first)
        size = {"matches": -(-count // _GAMES_IN_A_MATCH)} if in_matches else {"games": count}
        keys = case.keys | size
        plain = self._seated(keys, compiled=False, first=first)
        games = self._timed(plain)
        narrower = max(len(games.episode_winner) // 2, 1)
        if not self._is_random and not games.are_same(self._timed(plain, narrower)):
            if self._is_rule or not self._is_down_to_chance(plain, games):
                whose = "table" if self._is_rule else "view"
                raise CheckFailure(_UNREPEATABLE.format(whose), plain)
            self._is_random = True
        if self._compiled and not games.are_same(self._timed(self._seated(keys, True, first))):
            raise CheckFailure(_UNLIKE, plain)
        if self._is_rule and not self._changes_games:
            self._changes_games = not games.are_same(self._timed(plain | {"rules": keys["rules"]}))
        self._played.append((case, games))

    def _is_down_to_chance(self, keys: dict[str, Any], games: Games) -> bool:
        """Whether it went differently by chance, and not through something that games share.

        Python's and NumPy's random numbers show themselves. Those of another program do not, so
        then it must differ from itself at the same width, and leave its variables as they were.
        """

        def variables() -> str:
            return hash_of(self._class, is_fixed=is_library, stand_in=_without_generators)

        luck, before = _luck(), variables()
        repeats = all(games.are_same(self._timed(keys)) for _ in range(_REPEATS))
        return luck != _luck() or (not repeats and before == variables())

    def _games_end(self, case: Case, first: bool) -> bool:
        games = self._timed(self._seated(case.keys | {"games": 2}, compiled=False, first=first))
        return bool((games.winner != NOBODY).all() and games.points.any(axis=0).all())

    def _timed(self, keys: dict[str, Any], width: int | None = None) -> Games:
        games, seconds = _play(keys, width)
        self._spent += seconds
        return games

    def _seated(self, keys: dict[str, Any], compiled: bool, first: bool = True) -> dict[str, Any]:
        """The whole experiment. Its last player fills the table, and deals."""
        spec = self._spec
        entry = {"strategy": spec.source, "name": spec.name, "params": dict(spec.params)}
        entry |= {} if self._in_batches else {"compiled": compiled}
        if self._is_rule:
            return keys | {"players": [_RIVAL], "rules": keys["rules"] | {"house_rules": [entry]}}
        return keys | {"players": [entry, _RIVAL] if first else [_RIVAL, entry]}

    def _compiling(self) -> list[str]:
        if self._compiled:
            return ["compiled: the same games as in plain Python"]
        (seated,) = seat_all([self._spec])
        if not is_left_to_us(seated) or compiler_is_off():
            return []
        if refusal := refusal_of(seated):
            return f"stays plain Python, which is slower: {refusal}".splitlines()
        return ["compiles: a long run turns it into machine code, and is much faster"]

    def _notes(self) -> Iterator[str]:
        if self._is_random:
            yield from _RANDOM.splitlines()
        if self._untried:
            yield (
                f"note: it is slow, so {self._untried} sets of rules were not tried."
                " `--games 1` tries them all."
            )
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
        _play(keys | {"games": 1})  # the first play at a table sets things up
        games, seconds = 1, _play(keys | {"games": 1})[1]
        while seconds < 0.1:
            games *= 4
            seconds = _play(keys | {"games": games})[1]
        form = "NumPy" if self._in_batches else "compiled" if self._compiled else "plain Python"
        rate = rough(float(f"{games / seconds:.2g}"))
        return f"speed: about {rate} games a second, at {keys['seats']} seats on one core ({form})"


def _play(keys: dict[str, Any], width: int | None = None) -> tuple[Games, float]:
    """The games, and the seconds that they took without the compiler's."""
    experiment = read_experiment(keys | {"time_limit": TIME_LIMIT})
    (setting,) = experiment.settings
    (variant,) = setting.variants
    schedule = seating.schedule(experiment, setting, variant, range(experiment.count))
    start = seconds_but_compiling()
    try:
        games = play_variant(experiment, variant, schedule, width=width).games
    except StrategyError as error:
        is_unsupported = isinstance(error, UnsupportedRules)
        raise CheckFailure(str(error), keys, error.block is not None, is_unsupported) from None
    return games, seconds_but_compiling() - start


def _luck() -> object:
    _, *state = np.random.get_state()
    return random.getstate(), np.hstack(state).tolist()


def _without_generators(value: Any) -> Any:
    if isinstance(value, random.Random | np.random.Generator | np.random.RandomState):
        return None
    return repr(value) if isinstance(value, itertools.count) else value  # it may not be pickled
