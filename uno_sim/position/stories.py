"""All that is known of one hand through a game, and writing that down as `Evidence`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.cards.deck import CODES
from uno_sim.jit.structs import allocate
from uno_sim.position.evidence import (
    IMPOSSIBLE,
    LIMITS,
    MOST_MOVES,
    NEVER,
    SHAPES,
    ArrivalRecord,
    CardRecord,
    Evidence,
    Move,
    MoveRecord,
    members,
)

ANY = -1  # as a set of cards
_NO_COSTS = np.zeros(CODES, np.int32)
_dtype_of = cache(np.dtype)


class Contradiction(Exception):
    """No cards fit the clues."""


@dataclass
class Arrival:
    costs: NDArray[np.int32]  # of each card, once the story's own are added
    first_move: int
    is_seen: bool
    is_drawn: bool = False


class Known(NamedTuple):
    """A card that the hand has laid, or that it is known to hold."""

    card: int
    arrivals_end: int
    moves_end: int
    cost: int  # the story's for this card, when it left


class Story:
    """It stays with its hand when that moves to another seat.

    `costs` is the running total, by card, of the doubts that the hand holds it. Each arrival starts
    at minus that total, so a doubt counts only against the cards that were there at the time.
    """

    def __init__(self, size: int, is_seen: bool = False) -> None:
        self.begin(size)
        self.see(is_seen)

    def begin(self, size: int) -> None:
        """Forgets all so far."""
        self.costs = _NO_COSTS
        self.arrivals = [Arrival(_NO_COSTS, 0, False) for _ in range(size)]
        self.laid: list[Known] = []
        self.shown: list[int] = []  # cards that it is known to hold at the end
        self.moves: list[Move] = []
        self.at_last_lay = size  # arrivals

    @property
    def size(self) -> int:
        return len(self.arrivals) - len(self.laid)

    def receive(self, could_be: int = ANY, is_seen: bool = False) -> None:
        self.arrivals.append(Arrival(_against(~could_be) - self.costs, len(self.moves), is_seen))

    def lay(self, card: int) -> None:
        self.laid.append(self._known(card))
        self.at_last_lay = len(self.arrivals)

    def lay_drawn(self) -> None:
        self.arrivals.pop()
        self.at_last_lay = len(self.arrivals)

    def drew(self, move: Move, cards: int) -> None:
        """So many cards have just arrived by this move. Only the last could have been laid."""
        self.moves.append(move)
        for arrival in self.arrivals[len(self.arrivals) - cards :]:
            arrival.first_move = len(self.moves)
        if cards:
            self.arrivals[-1].first_move, self.arrivals[-1].is_drawn = len(self.moves) - 1, True

    def see(self, is_seen: bool = True) -> None:
        """The deciding seat is shown the whole hand."""
        for arrival in self.arrivals:
            arrival.is_seen = is_seen

    def doubt(self, cards: int, cost: int) -> None:
        """Adds the cost for each of these cards that it holds now."""
        self.costs = self.costs + _against(cards, cost)

    def rule_out(self, cards: int) -> None:
        self.doubt(cards, IMPOSSIBLE)

    def judge(self, colour: int, had_it: bool) -> None:
        """A challenge has shown whether it held that set of cards when it last laid one."""
        if had_it:
            costs = np.zeros((2, LIMITS[0] + 1, SHAPES // (LIMITS[0] + 1)), np.int32)
            costs[:, 0] = IMPOSSIBLE
            self.moves.append(Move(np.tile(members(colour), 2).astype(np.int64), costs.ravel()))
        else:
            self.rule_out(colour)
            for later in self.arrivals[self.at_last_lay :]:
                later.costs = later.costs - _against(colour)

    def _known(self, card: int) -> Known:
        return Known(card, len(self.arrivals), len(self.moves), self.costs.item(card))

    def first_match(self, strictly: bool) -> "Matched":
        """Gives the known cards arrivals that fit, and leaves the others as much room as it can."""
        known = self.laid + list(map(self._known, self.shown))
        own = np.array([each.costs for each in self.arrivals])
        costs = own + self.costs
        fits = costs < IMPOSSIBLE // 2
        taken: list[int] = []
        if known:
            cards, ends, _, then = np.array(known).T
            misfit = own[:, cards].T + then[:, None] > IMPOSSIBLE // 2
            too_late = np.arange(len(own)) >= ends[:, None]
            room = fits.sum(axis=1) - CODES * np.array([each.is_seen for each in self.arrivals])
            # Of arrivals with the same room, the earliest.
            ranks = room * len(own) + np.arange(len(own)) + 2.0**28 * misfit + 2.0**38 * too_late
            rows, columns = assignment()(ranks)
            if strictly and misfit[rows, columns].any():
                raise Contradiction
            taken = columns.tolist()
        free = sorted(set(range(len(own))).difference(taken))
        sets = np.packbits(fits[free], axis=1, bitorder="little")
        could_be = [int.from_bytes(each, "little") if strictly else ANY for each in sets]
        return Matched(self, known, taken + free, costs, could_be)


class Matched(NamedTuple):
    """A story whose cards have their first arrivals: those laid, those shown, and the rest."""

    story: Story
    known: list[Known]
    arrivals: list[int]
    costs: NDArray[np.int32]  # [arrival, card]
    could_be: list[int]  # for each of the rest

    def places(self, at_first: bool) -> list[int]:
        """The set of cards that each place in the hand can take, ever or with its first arrival."""
        rest = self.could_be if at_first else [ANY] * len(self.could_be)
        return [1 << card for card in self.story.shown] + rest


def write_evidence(
    evidence: Evidence, hands: Sequence[tuple[int, Matched]], accused: Story | None
) -> None:
    """`hands` pairs each hand with the number of its first place."""
    moves: list[Any] = []
    arrivals, cards = [(NEVER, False, False, _NO_COSTS)], [(0, 0, 0, 0, 0, False)]
    for place, (story, known, matched, costs, rest) in hands:
        dropped = max(0, len(story.moves) - MOST_MOVES)
        first_move, first_arrival, end = len(moves), len(arrivals), len(cards) + len(matched)
        moves += [(*each, each is story.moves[-1]) for each in story.moves[dropped:]]
        for each, row in zip(story.arrivals, costs, strict=True):
            since = each.first_move - dropped
            is_drawn = each.is_drawn and since >= 0
            arrivals.append((first_move + max(0, since), is_drawn, each.is_seen, row))
        unknown = Known(0, len(story.arrivals), len(story.moves), 0)
        for card, arrival in zip(known + [unknown] * len(rest), matched, strict=True):
            ends = first_arrival + card.arrivals_end, first_move + max(0, card.moves_end - dropped)
            cards.append((card.card, first_arrival + arrival, *ends, end, card is not unknown))
        evidence.record_at[place : place + story.size] = range(end - story.size, end)  # type: ignore[index,assignment]
        if story is accused:
            evidence.judged_from, evidence.judged_to = end - story.size, end
            evidence.judged_arrivals_end = first_arrival + story.at_last_lay
    evidence.card_count, evidence.move_count = len(cards), len(moves)
    evidence.arrivals = _records(ArrivalRecord, arrivals)
    evidence.cards = _records(CardRecord, cards)
    evidence.moves = _records(MoveRecord, moves)


def _records(record: Any, rows: list[Any]) -> Any:
    records = allocate(record, len(rows))
    np.frombuffer(records, _dtype_of(record))[:] = rows
    return records


@lru_cache(maxsize=4096)
def _against(cards: int, cost: int = IMPOSSIBLE) -> NDArray[np.int32]:
    return members(cards) * np.int32(cost)


@cache
def assignment() -> Any:
    """SciPy takes long to import."""
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment
