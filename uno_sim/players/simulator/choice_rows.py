"""The legal choices of waiting games as rows for Python to score, and the best as their answers.

Both are compiled loops over arrays that are made once, as a strategy may need only microseconds.
"""

from functools import cache
from typing import Any

import numpy as np

from uno_sim.cards.card import keep_best
from uno_sim.engine.enums import ANY_CARD, Step
from uno_sim.engine.state import Game
from uno_sim.jit.cache import Entry, entry_point
from uno_sim.jit.intrinsics import address_of, at, bit, call, lowest_bit, select, without_lowest
from uno_sim.jit.structs import Array, Frozen, f64, flag, i16, i64, point_to, pointer
from uno_sim.players.api.gathering import Words
from uno_sim.players.simulator.slots import Slots


class _Job(Frozen):
    cards_only: bool = flag
    waiting: Array[int] = pointer(i64)
    # These two go by slot, and the rest by row.
    games: Array[int] = pointer(i64)
    waiting_for: Array[int] = pointer(i16)
    slots: Array[int] = pointer(i64)
    choices: Array[int] = pointer(i64)
    scores: Array[float] = pointer(f64)


class ChoiceRows:
    """Its arrays hold until the next `list`."""

    def __init__(self, slots: Slots) -> None:
        room = slots.width * slots.book.deck.codes
        self._waiting = np.empty(slots.width, np.int64)
        self._slots, self._choices = np.empty((2, room), np.int64)
        self._scores, self._count = np.empty(room), 0
        arrays: Any = self._waiting, slots.addresses, slots.waiting_for
        self._job = _Job(False, *map(point_to, (*arrays, self._slots, self._choices, self._scores)))

    def list(self, waiting: Words, *, cards_only: bool) -> tuple[Words, Words]:
        """A row for each choice of each of these slots: the slot, and the choice."""
        self._waiting[: len(waiting)], self._job.cards_only = waiting, cards_only
        count = self._count = call(_compiled(_list), address_of(self._job), len(waiting))
        return self._slots[:count], self._choices[:count]

    def answer(self, scores: Any) -> int | None:
        """Each game answers with its best rows. Returns the first row with a NaN, if any."""
        self._scores[: self._count] = scores
        row = call(_compiled(_answer), address_of(self._job), self._count)
        return row if row < self._count else None


@cache
def _compiled(function: Entry) -> int:
    return entry_point(function, "the bridge to plain Python")


def _list(address: int, games: int) -> int:
    job, row = at(_Job, address), 0
    for place in range(games):
        slot = job.waiting[place]
        bits = at(Game, job.games[slot]).legal & select(job.cards_only, ANY_CARD, -1)
        while bits:
            job.slots[row], job.choices[row] = slot, lowest_bit(bits)
            bits = without_lowest(bits)
            row += 1
    return row


def _answer(address: int, rows: int) -> int:
    """It stores each game's answer at every row, to have no branch that is hard to predict."""
    job, before, highest, chosen = at(_Job, address), -1, 0.0, 0
    for row in range(rows):
        slot, score = job.slots[row], job.scores[row]
        if score != score:
            return row
        highest, chosen = select(slot == before, highest, score), select(slot == before, chosen, 0)
        highest, chosen = keep_best(highest, chosen, score, bit(job.choices[row]))
        at(Game, job.games[slot]).answer, before = chosen, slot
        job.waiting_for[slot] = Step.ACCEPT_ANSWER
    return rows
