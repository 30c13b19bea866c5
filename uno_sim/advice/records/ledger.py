"""Finds hidden cards that fit all that a record says, or the first thing that none can fit.

Cards that move together are a *lot*, such as the two that a seat takes. How many of each card a lot
has is unknown. A *place*, such as a hand, is a sum of lots that have come and gone. No place may
hold fewer than none of a card, and each fact bounds how many it holds of some set. That is an
integer program, which is solved once for the whole record. In Flip the cards here are pairs.
"""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from uno_sim.advice.records.actions import Action
from uno_sim.position.raw import bits_in

Place = tuple[tuple[int, int], ...]  # each lot's number, with 1 if it came and -1 if it went
DECK: Place = ((0, 1),)


class Claim(NamedTuple):
    """What a line says, for the message if it cannot be true."""

    action: Action
    seat: int | None = None
    deed: str = ""  # such as "laid the red 5"
    detail: str = ""  # the part of it that is at stake, if it has several


class _Lot(NamedTuple):
    size: int
    cards: int  # a bit for each that it may have


class _Taken(NamedTuple):
    """The place is what is left after the latest lot."""

    claim: Claim
    place: Place
    cards: int
    key: Hashable


class _Fact(NamedTuple):
    claim: Claim
    place: Place
    cards: int
    least: float
    most: float


class Conflict(Exception):
    """`claim` cannot be true, given the `earlier` one or else given the deck."""

    def __init__(self, claim: Claim, earlier: Claim | None, lacks_cards: bool) -> None:
        self.claim, self.earlier, self.lacks_cards = claim, earlier, lacks_cards


class Ledger:
    def __init__(self, copies: Sequence[int]) -> None:
        """`copies` has the deck's, by card."""
        self._copies = copies
        self.every = sum(1 << card for card, count in enumerate(copies) if count)
        self._lots = [_Lot(sum(copies), self.every)]
        self._entries: list[_Taken | _Fact] = []

    def __copy__(self) -> "Ledger":
        other = Ledger(self._copies)
        other._lots, other._entries = list(self._lots), list(self._entries)
        return other

    def take(
        self, claim: Claim, place: Place, size: int, cards: int, key: Hashable = None
    ) -> tuple[Place, int]:
        """What is left of the place, and the number of the lot that is taken from it.

        Give a `key` for a place that only loses cards, so that it is checked only once.
        """
        lot = len(self._lots)
        self._lots.append(_Lot(size, cards))
        left = (*place, (lot, -1))
        self._entries.append(_Taken(claim, left, cards if key is None else self.every, key))
        return left, lot

    def require(
        self, claim: Claim, place: Place, cards: int, least: float = 0, most: float = np.inf
    ) -> None:
        self._entries.append(_Fact(claim, place, cards, least, most))

    def solve(self) -> list[list[int]]:
        """The cards of each lot.

        Raises:
            Conflict: for the first entry that cannot be true with those before it.
        """
        if (found := self._solved(len(self._entries))) is not None:
            return found
        counts = range(len(self._entries))
        stop = bisect_left(counts, True, key=lambda count: self._solved(count) is None)
        facts = [at for at in range(stop - 1) if isinstance(self._entries[at], _Fact)]
        # The facts that have to go, from the first on, before it fits. The last is to blame.
        blamed = bisect_left(facts, True, key=lambda at: self._solved(stop, at + 1) is not None)
        earlier = self._entries[facts[blamed]].claim if blamed < len(facts) else None
        entry = self._entries[stop - 1]
        raise Conflict(entry.claim, earlier, isinstance(entry, _Taken) or entry.least > 0)

    def _solved(self, stop: int, first_fact: int = 0) -> list[list[int]] | None:
        """For the entries before `stop`, without the facts before `first_fact`."""
        program = _Program(self._lots[: 1 + sum(type(e) is _Taken for e in self._entries[:stop])])
        taken: dict[Hashable, _Taken] = {}
        for at, entry in enumerate(self._entries[:stop]):
            if isinstance(entry, _Taken):
                taken[at if entry.key is None else entry.key] = entry
            elif at >= first_fact:
                program.bound_sum(entry.place, entry.cards, entry.least, entry.most)
        for entry in taken.values():
            program.keep_positive(entry.place, entry.cards)
        return program.solve(self._copies)


class _Program:
    """There is an unknown for each lot and each card that it may have."""

    def __init__(self, lots: Sequence[_Lot]) -> None:
        self._lots, self._columns = lots, list[dict[int, int]]()
        self._unknowns = 0
        self._terms: list[tuple[int, int, int]] = []  # the row, the column and the sign
        self._limits: list[tuple[float, float]] = []
        for number, lot in enumerate(lots):
            cards = bits_in(lot.cards)
            self._columns.append({card: self._unknowns + at for at, card in enumerate(cards)})
            self._unknowns += len(cards)
            self.bound_sum(((number, 1),), lot.cards, lot.size, lot.size)

    def _unknowns_in(self, place: Place, cards: int) -> Iterator[tuple[int, int, int]]:
        for lot, sign in place:
            columns = self._columns[lot]
            for card in bits_in(self._lots[lot].cards & cards):
                yield card, columns[card], sign

    def bound_sum(self, place: Place, cards: int, least: float, most: float) -> None:
        row = len(self._limits)
        self._terms += [(row, at, sign) for _, at, sign in self._unknowns_in(place, cards)]
        self._limits.append((least, most))

    def keep_positive(self, place: Place, cards: int) -> None:
        rows = {card: len(self._limits) + at for at, card in enumerate(bits_in(cards))}
        unknowns = self._unknowns_in(place, cards)
        self._terms += [(rows[card], at, sign) for card, at, sign in unknowns]
        self._limits += [(0, np.inf)] * len(rows)

    def solve(self, copies: Sequence[int]) -> list[list[int]] | None:
        from scipy.optimize import Bounds, LinearConstraint, milp  # it takes long to import
        from scipy.sparse import coo_array

        rows, columns, signs = np.array(self._terms, np.int32).T
        sums = coo_array((signs, (rows, columns)), (len(self._limits), self._unknowns))
        found = milp(
            np.zeros(self._unknowns),
            integrality=1,
            bounds=Bounds(0, [copies[card] for each in self._columns for card in each]),
            constraints=LinearConstraint(sums, *zip(*self._limits, strict=True)),
        )
        if not found.success:
            return None
        counts = found.x.round().astype(int).tolist()
        return [
            [card for card, column in each.items() for _ in range(counts[column])]
            for each in self._columns
        ]
