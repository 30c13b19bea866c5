"""A seat's view as a row of bytes, with a mask of its legal actions, in either version."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim import parse
from uno_sim.deck import CHALLENGE_CODE, DECLINE_CODE, NOT_A_CHOICE, in_play
from uno_sim.engine.batch import LANES
from uno_sim.engine.enums import LAYING, Decision
from uno_sim.engine.rulebook import Rulebook, known_to_views
from uno_sim.engine.state import Game, fetch_ahead
from uno_sim.envs.encoding import (
    COLOURS,
    LARGEST,
    PASS,
    SEATS,
    Encoding,
    Version,
    places_in,
)
from uno_sim.envs.version_1 import VERSION_1
from uno_sim.envs.version_2 import VERSION_2
from uno_sim.errors import InputError, InternalError
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import address_of, at, call, prefetch
from uno_sim.jit.structs import CACHE_LINE, Array, Struct, i64, point_to, pointer
from uno_sim.rules import Rules
from uno_sim.strategy_api.gathering import Words
from uno_sim.strategy_api.view import View

Observation = dict[str, NDArray[Any]]
VERSIONS = {version.number: version for version in (VERSION_1, VERSION_2)}

# How far ahead memory is fetched. A step observes one group of games just after the engine has
# fetched the next.
_GAMES_AHEAD, _ROWS_AHEAD = 2 * LANES, 4


def read_version(given: Any) -> Version:
    return VERSIONS[parse.argument("observation_version", parse.whole, given, 1, len(VERSIONS))]


def cannot_express(version: Version, rules: Rules) -> str | None:
    """Why the version will not do for these rules, if it will not."""
    if not (lacking := version.lacks(rules)):
        return None
    able = [number for number, each in VERSIONS.items() if not each.lacks(rules)]
    fix = f" That takes observation_version={able[0]}." if able else ""
    return f"version {version.number} of the observations cannot express {', '.join(lacking)}.{fix}"


class Encoder:
    """One version of the observations and the actions, at one table.

    Raises:
        InputError: if the version cannot express the rules.
    """

    def __init__(self, version: Version, rules: Rules, seats: int, matches: bool) -> None:
        if why := cannot_express(version, rules):
            raise InputError(f"rules: {why}")
        self.version, self._deck = version, rules.deck
        self._blank = np.zeros(version.size, np.uint8)
        for name, values in version.constants(rules, seats, matches).items():
            self._blank[version.features[name]][: len(values)] = np.minimum(values, LARGEST)
        self.encoding = Encoding(self._blank.ctypes.data)
        names = list(version.action_names)
        to_lay = [action for action, name in enumerate(names) if name.startswith("lay ")]
        laying = {DECLINE_CODE: PASS, CHALLENGE_CODE: names.index("challenge")}
        naming = {code: names.index(f"name {colour}") for code, colour in enumerate(COLOURS)}
        swapping = {seat: names.index(f"swap with seat {seat}") for seat in range(1, SEATS)}
        for code, place in places_in(version.cards, self._deck).items():
            self.encoding.place_of_card[code], laying[code] = place, to_lay[place]
            names[to_lay[place]] = f"lay {self._deck.kinds[code].name}"
        self.action_names = tuple(names)
        np.ctypeslib.as_array(self.encoding.choice_of)[:] = NOT_A_CHOICE
        for place, name in enumerate(version.decisions):
            decision = Decision[name.upper()]
            self.encoding.place_of_decision[decision] = place
            actions = laying if decision in LAYING else swapping if name == "swap" else naming
            for choice, action in actions.items():
                self.encoding.action_of[decision][choice] = action
                self.encoding.choice_of[decision][action] = choice

    def observe(self, book: Rulebook, games: Words) -> Observation:
        """The games at these addresses, each from the seat that is being asked.

        A game that asks nothing allows only `PASS`.
        """
        job = ObserveJob(0, len(games), len(games), point_to(games))
        observation = self.prepare(job)
        with in_play(self._deck):
            if call(observer_of(self.version, book), address_of(job), address_of(book)):
                raise InternalError("Observing raised an error. Try NUMBA_DISABLE_JIT=1.")
        return observation

    def prepare(self, job: "ObserveJob") -> Observation:
        """New arrays, for the job to fill in."""
        features = np.empty((job.rows, self.version.size), np.uint8)
        masks = np.empty((job.rows, len(self.action_names)), np.int8)
        job.features, job.masks = features.ctypes.data, masks.ctypes.data
        job.encoding = address_of(self.encoding)
        return {"observation": features, "action_mask": masks}

    def actions_for(self, decision: int, choices: Any) -> NDArray[np.uint8]:
        """From the engine's numbers for choices."""
        return np.frombuffer(self.encoding.action_of[decision], np.uint8)[choices]  # type: ignore[call-overload]

    def read_actions(self, given: Any, games: int) -> Words:
        """An action for each game, whether legal or not."""
        actions, count = np.asarray(given), len(self.action_names)
        if actions.dtype.kind not in "iu":
            raise InputError(f"An action is a whole number, not of the type {actions.dtype}.")
        if actions.size != games:
            raise InputError(f"Give one action for each game: {games}, not {actions.size}.")
        if actions.astype(np.uint64).max() >= count:  # a negative one wraps round
            wrong = actions.min() if actions.min() < 0 else actions.max()
            raise InputError(f"Actions are numbered from 0 to {count - 1}, not {wrong}.")
        return actions.reshape(games)


class ObserveJob(Struct):
    first: int = i64  # the rows to write now are from this one, up to but not including `end`
    end: int = i64
    rows: int = i64
    games: Array[int] = pointer(i64)
    encoding: int = i64  # an address, as are the next two
    features: int = i64
    masks: int = i64


def observer_of(version: Version, book: Rulebook) -> int:
    """An entry point that takes a job and that rulebook."""
    return _observer(version, *known_to_views(book).items())


@cache
def _observer(version: Version, *known: tuple[str, int]) -> int:
    see, size, actions = version.see, version.size, len(version.action_names)
    lines = size // CACHE_LINE + 1

    def observe_all(job_address: int, book_address: int) -> int:
        job, book = at(ObserveJob, job_address), at(Rulebook, book_address)
        encoding = at(Encoding, job.encoding)
        for row in range(job.first, job.end):
            if row + _GAMES_AHEAD < job.rows:
                fetch_ahead(at(Game, job.games[row + _GAMES_AHEAD]), book.seats)
            features, mask = job.features + row * size, job.masks + row * actions
            for line in range(lines):
                prefetch(features + _ROWS_AHEAD * size + line * CACHE_LINE)
            prefetch(mask + _ROWS_AHEAD * actions)
            see(encoding, View(book, at(Game, job.games[row])), features, mask)
        return 0

    return entry_point(observe_all, "the environments", dict(known))
