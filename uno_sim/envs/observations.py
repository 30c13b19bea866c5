"""A seat's view as a row of bytes, with a mask of its legal actions."""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.cards.deck import CHALLENGE_CODE, DECLINE_CODE, NOT_A_CHOICE, in_play
from uno_sim.engine.batch import LANES
from uno_sim.engine.enums import LAYING, Decision
from uno_sim.engine.rulebook import Rulebook, known_to_views
from uno_sim.engine.state import Game, fetch_ahead
from uno_sim.envs.encoding import Encoding, new_encoding, write_backs, write_observation
from uno_sim.envs.layouts import COLOURS, FLIP_SIZE, LARGEST, PASS, SEATS, ObservationLayout
from uno_sim.errors import InputError, InternalError
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import address_of, at, call, prefetch
from uno_sim.jit.known import fields_of, numbers_of
from uno_sim.jit.structs import CACHE_LINE, Array, Struct, i64, point_to, pointer
from uno_sim.players.api.gathering import Words
from uno_sim.players.api.view import View
from uno_sim.rules.options import Rules

Observation = dict[str, NDArray[Any]]

# How far ahead memory is fetched. A step observes one group of games just after the engine has
# fetched the next.
_GAMES_AHEAD, _ROWS_AHEAD = 2 * LANES, 4


class Encoder:
    """A layout of the observations and the actions, at a table whose rules it can express."""

    def __init__(self, layout: ObservationLayout, rules: Rules, seats: int, matches: bool) -> None:
        self.layout, self._deck, names = layout, rules.deck, list(layout.action_names)
        self._blank = np.pad(layout.blank(rules, seats, matches), (0, len(names)))
        self.encoding = new_encoding(layout, self._blank.ctypes.data, rules.is_flip)
        sizes = fields_of(self.encoding, "size", "actions", "kinds", "only_classic", "flips")
        self.known = sizes | numbers_of(self.encoding.offsets)  # for the writer's entry points
        # The keys of an observation, each with the type and the size of its row.
        self.parts = {"observation": (np.uint8, layout.size), "action_mask": (np.int8, len(names))}
        if rules.is_flip:
            self.parts["flip"] = np.uint8, FLIP_SIZE
        to_lay = [action for action, name in enumerate(names) if name.startswith("lay ")]
        laying = {DECLINE_CODE: PASS, CHALLENGE_CODE: names.index("challenge")}
        naming = {code: names.index(f"name {colour}") for code, colour in enumerate(COLOURS)}
        swapping = {seat: names.index(f"swap with seat {seat}") for seat in range(1, SEATS)}
        for code, place in layout.places_in(self._deck).items():
            self.encoding.place_of_card[code], laying[code] = place, to_lay[place]
            names[to_lay[place]] = f"lay {self._deck.kinds[code].name}"
        self.action_names = tuple(names)
        np.ctypeslib.as_array(self.encoding.choice_of)[:] = NOT_A_CHOICE
        for place, name in enumerate(layout.decisions):
            decision = Decision[name.upper()]
            self.encoding.place_of_decision[decision] = place
            actions = laying if decision in LAYING else swapping if name == "swap" else naming
            for choice, action in actions.items():
                self.encoding.action_of[decision][choice] = action
                self.encoding.choice_of[decision][action] = choice

    def spaces(self) -> tuple[Any, Any]:
        """Gymnasium's, for the observations and for the actions."""
        from gymnasium import spaces

        boxes: Any = {
            key: spaces.Box(0, 1 if key == "action_mask" else LARGEST, (size,), kind)
            for key, (kind, size) in self.parts.items()
        }
        return spaces.Dict(boxes), spaces.Discrete(len(self.action_names))

    def observe(self, book: Rulebook, games: Words) -> Observation:
        """The games at these addresses, each from the seat that is being asked.

        A game that asks nothing allows only `PASS`.
        """
        job = ObserveJob(rows=len(games), games=point_to(games))
        return self.carry_out(job, self.observer(book), book)

    def carry_out(self, job: "ObserveJob", observer: int, book: Rulebook) -> Observation:
        observation, job.first, job.end = self.prepare(job), 0, job.rows
        with in_play(self._deck):
            if call(observer, address_of(job), address_of(book)):
                raise InternalError("Observing raised an error. Try NUMBA_DISABLE_JIT=1.")
        return observation

    def observer(self, book: Rulebook) -> int:
        """An entry point that takes an `ObserveJob` and that rulebook."""
        return _observer(*self.known.items(), *known_to_views(book).items())

    def prepare(self, job: "ObserveJob") -> Observation:
        """New arrays, for the job to fill in."""
        job.encoding, observation = address_of(self.encoding), {}
        for key, (kind, size) in self.parts.items():
            rows = observation[key] = np.empty((job.rows, size), kind)
            if rows.size:  # this way to an address is the quickest, but needs a byte
                setattr(job, key, address_of(ctypes.c_char.from_buffer(rows.data)))
        return observation

    def actions_for(self, decision: int, choices: Any) -> NDArray[np.uint8]:
        """From the engine's numbers for choices."""
        return np.frombuffer(self.encoding.action_of[decision], np.uint8)[choices]  # type: ignore[call-overload]

    def read_actions(self, given: Any, games: int) -> Words:
        """An action for each game, whether legal or not."""
        actions, count = np.asarray(given), len(self.action_names)
        if games == 1 and type(given) in (int, np.int64) and 0 <= given < count:
            return actions  # a lone environment's step would be mostly these checks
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
    encoding: int = i64  # an address, as are the rest: one for each key of an observation
    observation: int = i64
    action_mask: int = i64
    flip: int = i64


@cache
def _observer(*known: tuple[str, int]) -> int:
    return entry_point(_observe_all, "the environments", dict(known))


def _observe_all(job_address: int, book_address: int) -> int:
    job, book = at(ObserveJob, job_address), at(Rulebook, book_address)
    encoding = at(Encoding, job.encoding)
    size, actions = encoding.size, encoding.actions
    for row in range(job.first, job.end):
        if row + _GAMES_AHEAD < job.rows:
            fetch_ahead(at(Game, job.games[row + _GAMES_AHEAD]), book.seats)
        features, mask = job.observation + row * size, job.action_mask + row * actions
        for line in range(size // CACHE_LINE + 1):
            prefetch(features + _ROWS_AHEAD * size + line * CACHE_LINE)
        prefetch(mask + _ROWS_AHEAD * actions)
        view = View(book, at(Game, job.games[row]))
        write_observation(encoding, view, features, mask)
        if encoding.flips:
            write_backs(encoding, view, job.flip + row * FLIP_SIZE)
    return 0
