"""The view that strategies in plain Python get at a table, which is a `View` made quick.

Python takes long over each field of a C struct. So one compiled loop first asks `View` for what
strategies read most, in all the waiting games, and a `PlainView` looks the answers up in a tuple.
Whatever else it is asked, `View` answers as usual.
"""

import struct
from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np

from uno_sim.cards.card import Card, Cards, cards_of, choices_of
from uno_sim.cards.editions import COLOURS, NO_COLOUR, Colour
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game
from uno_sim.jit.cache import entry_point
from uno_sim.jit.hashing import members_of, names_reached
from uno_sim.jit.intrinsics import address_of, at, call, size_of
from uno_sim.jit.structs import Array, Frozen, Struct, array, bitset, i64, pointer
from uno_sim.players.api.gathering import Words
from uno_sim.players.api.view import View
from uno_sim.players.simulator.slots import Slots
from uno_sim.rules.options import MAX_SEATS

_COLOURS = (*COLOURS, NO_COLOUR)
_WORD = size_of(i64)


class _Facts(Struct):
    """Of one game. Python reads it as a row of words."""

    playable: int = bitset
    hand: int = bitset
    can_draw: int = i64
    can_challenge: int = i64
    top: int = i64
    colour: int = i64
    seats: int = i64
    partner: int = i64
    held: Array[int] = array(i64, len(_COLOURS))
    hand_sizes: Array[int] = array(i64, MAX_SEATS)
    could_hold: Array[Array[int]] = array(array(i64, len(_COLOURS)), MAX_SEATS)


_AT = {name: getattr(_Facts, name).offset // _WORD for name, *_ in _Facts._fields_}
_PLAYABLE, _HAND, _CAN_DRAW, _CAN_CHALLENGE, _TOP, _COLOUR, _SEATS, _PARTNER = (
    _AT[name]
    for name in "playable_low hand_low can_draw can_challenge top colour seats partner".split()  # noqa: SIM905
)
_HELD, _HAND_SIZES, _COULD_HOLD = _AT["held"], _AT["hand_sizes"], _AT["could_hold"]
_EACH_SEAT = len(_COLOURS)


class _Job(Frozen):
    book: int = i64
    games: Array[int] = pointer(i64)  # the address of each slot's
    slots: Array[int] = pointer(i64)
    facts: int = i64  # the address of the first row


def _write_facts(address: int, rows: int) -> int:
    job = at(_Job, address)
    for row in range(rows):
        view = View(at(Rulebook, job.book), at(Game, job.games[job.slots[row]]))
        facts = at(_Facts, job.facts + row * size_of(at(_Facts, job.facts)))
        facts.playable, facts.hand = view.playable._bits, view.hand._bits
        facts.can_draw, facts.can_challenge = view.can_draw, view.can_challenge
        facts.top, facts.colour = view.top, view.colour
        facts.seats, facts.partner = view.seats, view.partner
        for colour in range(_EACH_SEAT):
            facts.held[colour] = view.held(colour)
        for seat in range(view.seats):
            facts.hand_sizes[seat] = view._seat(seat).hand.size
            for colour in range(_EACH_SEAT):
                facts.could_hold[seat][colour] = view.could_hold(seat, colour)
    return 0


@cache
def _writer() -> int:
    return entry_point(_write_facts, "the bridge to plain Python")


class FactReader:
    """Gives a `PlainView`'s `_facts` for each of some slots."""

    def __init__(self, slots: Slots) -> None:
        self._slots = np.empty(slots.width, np.int64)
        # No memoryview: Python before 3.13 crashes if it collects one that an iterator still holds.
        self._rows = np.zeros(slots.width * size_of(_Facts), np.uint8)
        used = _COULD_HOLD + _EACH_SEAT * slots.book.seats
        self._unpack = struct.Struct(f"{used}q{size_of(_Facts) - used * _WORD}x").iter_unpack
        words = address_of(slots.book), slots.addresses.ctypes.data, self._slots.ctypes.data
        self._job = array(i64, len(_Job._fields_))(*words, self._rows.ctypes.data)

    def read(self, waiting: Words) -> Iterator[tuple[int, ...]]:
        """Each is made as it is needed, so that the garbage collector sees none of them."""
        count = len(waiting)
        self._slots[:count] = waiting
        call(_writer(), address_of(self._job), count)
        rows: Any = self._rows[: count * size_of(_Facts)]
        return self._unpack(rows)


class PlainView(View):
    __doc__ = View.__doc__
    __slots__ = ("_facts",)
    _facts: tuple[int, ...]

    rules: Any = property(attrgetter("_source.options"), doc=View.rules.__doc__)

    @property
    def playable(self) -> Cards:
        facts = self._facts
        low, high = facts[_PLAYABLE], facts[_PLAYABLE + 1]
        return cards_of(self._source.deck, low | high % 2**64 << 64 if high else low)

    @property
    def hand(self) -> Cards:
        facts = self._facts
        low, high = facts[_HAND], facts[_HAND + 1]
        return cards_of(self._source.deck, low | high % 2**64 << 64 if high else low)

    @property
    def can_draw(self) -> bool:
        return self._facts[_CAN_DRAW] != 0

    @property
    def can_challenge(self) -> bool:
        return self._facts[_CAN_CHALLENGE] != 0

    @property
    def top(self) -> Card:
        return choices_of(self._source.deck)[self._facts[_TOP]]

    @property
    def colour(self) -> int:
        return _COLOURS[self._facts[_COLOUR]]

    color = colour

    @property
    def seats(self) -> int:
        return self._facts[_SEATS]

    @property
    def partner(self) -> int:
        return self._facts[_PARTNER]

    @property
    def hand_sizes(self) -> Sequence[int]:
        facts = self._facts
        return facts[_HAND_SIZES : _HAND_SIZES + facts[_SEATS]]

    def held(self, colour: Any) -> int:
        if type(colour) is not Colour:
            colour = self._colour_given(colour)
        return self._facts[_HELD + colour]

    def could_hold(self, seat: int, colour: Any) -> int:
        facts = self._facts
        if type(colour) is not Colour:
            colour = self._colour_given(colour)
        if not 0 <= seat < facts[_SEATS]:
            seat = range(facts[_SEATS])[seat]
        return facts[_COULD_HOLD + seat * _EACH_SEAT + colour]


def reads_facts(strategy: type) -> bool:
    """Whether its `score` seems to ask for what they hold. A wrong guess costs only time."""
    members = members_of(strategy)
    quick = {name for name in vars(PlainView) if not name.startswith("_")}
    return not quick.isdisjoint(names_reached([members["score"]], members))
