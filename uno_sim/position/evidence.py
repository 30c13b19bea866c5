"""The cost of a deal: how badly the hidden hands fit what their seats have been seen to do.

What a seat did bears on the cards that it held then, so a deal must also say when each card came.
Every card that a hand holds, or has laid, is matched to one *arrival* in that hand. An arrival has
a cost for each card, from all that bears on one card alone: it is IMPOSSIBLE for a red card that
came before a forced draw on red. A *move* has a cost for each shape of the hand that made it.
A seat that drew by choice tends to do so again, so that cost also depends on its last draw.

The dealer tries one change after another, of two cards or of two arrivals. By the Metropolis rule
it keeps one that raises the cost by c with the chance exp(−c). Each deal then comes up as often as
the seats would have played like this with it.
"""

from math import exp, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.cards.deck import CODES
from uno_sim.cards.editions import MAX_CARDS
from uno_sim.engine.rng import Stream, below
from uno_sim.engine.state import HISTORY
from uno_sim.jit.intrinsics import clear, has_bit, select
from uno_sim.jit.structs import (
    Array,
    ConstTable,
    Frozen,
    Struct,
    array,
    bitset,
    flag,
    i16,
    i32,
    i64,
    pointer,
)
from uno_sim.rules.options import MAX_SEATS

COST_OF_E = 16  # costs are whole numbers, so that every machine deals alike
IMPOSSIBLE = 1 << 20
MOST_MOVES = 32  # of one hand: its latest
NEVER = 2**15 - 1  # as the number of a move
LIMITS = (3, 2, 2, 2, 5)  # the most cards that each part of a shape tells apart
PART_BITS = 12  # for each in the counts of a hand
LAST_PART = (len(LIMITS) - 1) * PART_BITS
SHAPES = prod(limit + 1 for limit in LIMITS)

_SURE, _HIGHEST_COST = 1 << 30, 21 * COST_OF_E
_CHANCES = ConstTable(int(_SURE * exp(-cost / COST_OF_E)) for cost in range(_HIGHEST_COST + 1))
_LIMITS = ConstTable(LIMITS)


class Move(NamedTuple):
    # What each card adds to the hand's counts, which have bits for each part of its shape. Then
    # the same for a card that was drawn in this move.
    adds: NDArray[np.int64]
    costs: NDArray[np.integer]  # [whether the hand's last draw was by choice, shape]
    is_a_draw: bool = False  # in place of laying


def members(cards: int) -> NDArray[np.int32]:
    """1 for each card in the set, and 0 for the others."""
    packed = np.frombuffer((cards & (1 << CODES) - 1).to_bytes(CODES // 8, "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little").astype(np.int32)


def shape_of(counts: int) -> int:
    shape = 0
    for part in range(len(LIMITS)):
        shape = shape * (_LIMITS[part] + 1) + min(
            counts >> PART_BITS * part & (1 << PART_BITS) - 1, _LIMITS[part]
        )
    return shape


class MoveRecord(Frozen):
    adds: Array[int] = array(i64, 2 * CODES)
    costs: Array[int] = array(i32, 2 * SHAPES)
    is_a_draw: bool = flag
    is_the_last: bool = flag  # of its hand


class ArrivalRecord(Frozen):
    first_move: int = i16  # that the card took part in
    is_drawn: bool = flag  # in that move
    is_seen: bool = flag  # so that it is now among the cards shown or those laid
    costs: Array[int] = array(i32, CODES)


class CardRecord(Frozen):
    """A card that a hidden hand holds or has laid. A hand's are in the order in which they left."""

    card: int = i16  # unless it is dealt
    arrival: int = i16  # one that will do to start with
    arrivals_end: int = i16  # those from here on came after it had left
    moves_end: int = i16  # and likewise
    hand_end: int = i16  # the first record of the next hand
    is_known: bool = flag


class Evidence(Frozen):
    """The first arrival and the first card stand for every place of which nothing is told."""

    arrivals: Array[ArrivalRecord] = pointer(ArrivalRecord)
    moves: Array[MoveRecord] = pointer(MoveRecord)
    cards: Array[CardRecord] = pointer(CardRecord)
    card_count: int = i64
    move_count: int = i64
    record_at: Array[int] = array(i16, MAX_CARDS)  # by place
    # A challenge is won if one of these records has one of those cards from an early arrival.
    judged_from: int = i64
    judged_to: int = i64
    judged_arrivals_end: int = i64
    dishonest: int = bitset


class MoveAsDealt(Struct):
    counts: int = i64
    cost: int = i32
    after_a_free_draw: bool = flag  # whether its last draw left it with a card that fitted


class Weighing(Struct):
    """The deal at hand, by the numbers of the records."""

    card: Array[int] = array(i16, 1 + MAX_CARDS + HISTORY)
    arrival: Array[int] = array(i16, 1 + MAX_CARDS + HISTORY)
    moves: Array[MoveAsDealt] = array(MoveAsDealt, MAX_SEATS * MOST_MOVES + 1)


def begin(evidence: Evidence, weighing: Weighing) -> None:
    """The cards that are dealt are then to be `put`."""
    clear(weighing)
    for record in range(evidence.card_count):
        put(evidence, weighing, record, evidence.cards[record].card, evidence.cards[record].arrival)


def put(evidence: Evidence, weighing: Weighing, record: int, card: int, arrival: int) -> int:
    """Gives the record this card and this arrival, and returns by how much the cost has risen."""
    old_card = weighing.card[record]
    old, new = evidence.arrivals[weighing.arrival[record]], evidence.arrivals[arrival]
    weighing.card[record], weighing.arrival[record] = card, arrival
    rise, end = new.costs[card] - old.costs[old_card], evidence.cards[record].moves_end
    if card == old_card:
        end = min(end, max(old.first_move, new.first_move) + 1)
    number = min(old.first_move, new.first_move)
    if number >= end:
        return rise
    drew_freely = weighing.moves[number].after_a_free_draw
    while number < end or drew_freely != weighing.moves[number].after_a_free_draw:
        move, dealt = evidence.moves[number], weighing.moves[number]
        change = _adds(move, number, new, card) - _adds(move, number, old, old_card)
        dealt.counts += change * (number < end)
        cost = move.costs[drew_freely * SHAPES + shape_of(dealt.counts)]
        rise, dealt.cost, dealt.after_a_free_draw = rise + cost - dealt.cost, cost, drew_freely
        drew_freely = select(move.is_a_draw, dealt.counts != 0, drew_freely)
        number, drew_freely = number + 1, drew_freely & (not move.is_the_last)
    return rise


def _adds(move: MoveRecord, number: int, arrival: ArrivalRecord, card: int) -> int:
    is_drawn = arrival.is_drawn & (number == arrival.first_move)
    return move.adds[card + CODES * is_drawn] * (number >= arrival.first_move)


def try_cards(
    evidence: Evidence,
    weighing: Weighing,
    rng: Stream,
    here: int,
    there: int,
    mine: int,
    other: int,
) -> bool:
    """Whether two places swap their cards, which are `mine` and `other` now."""
    one, two = evidence.record_at[here], evidence.record_at[there]
    first, second = weighing.arrival[one], weighing.arrival[two]
    if _is_ruled_out(evidence.arrivals[first], evidence.arrivals[second], mine, other):
        return False
    rise = put(evidence, weighing, one, other, first) + put(evidence, weighing, two, mine, second)
    if _is_kept(rng, rise):
        return True
    put(evidence, weighing, one, mine, first)
    put(evidence, weighing, two, other, second)
    return False


def try_arrivals(evidence: Evidence, weighing: Weighing, rng: Stream) -> None:
    """Each card may swap its arrival with one that has stayed in the hand at least as long."""
    for one in range(1, evidence.card_count):
        own = evidence.cards[one]
        two = one + below(rng, own.hand_end - one)
        first, second = weighing.arrival[one], weighing.arrival[two]
        if second < own.arrivals_end and one != two:
            _try_arrivals_of(evidence, weighing, rng, one, two, first, second)


def _try_arrivals_of(
    evidence: Evidence, weighing: Weighing, rng: Stream, one: int, two: int, first: int, second: int
) -> None:
    mine, other = weighing.card[one], weighing.card[two]
    earlier, later = evidence.arrivals[first], evidence.arrivals[second]
    if later.is_seen and not evidence.cards[one].is_known:
        return
    if earlier.is_seen and not evidence.cards[two].is_known:
        return
    if _is_ruled_out(earlier, later, mine, other):
        return
    rise = put(evidence, weighing, one, mine, second) + put(evidence, weighing, two, other, first)
    if not _is_kept(rng, rise):
        put(evidence, weighing, one, mine, first)
        put(evidence, weighing, two, other, second)


def _is_ruled_out(first: ArrivalRecord, second: ArrivalRecord, mine: int, other: int) -> bool:
    """A short cut for most of the swaps that would not be kept."""
    rise = first.costs[other] + second.costs[mine] - first.costs[mine] - second.costs[other]
    return rise > IMPOSSIBLE // 2


def _is_kept(rng: Stream, rise: int) -> bool:
    return below(rng, _SURE) < _CHANCES[min(max(rise, 0), _HIGHEST_COST)]


def is_honest(evidence: Evidence, weighing: Weighing) -> bool:
    """How a challenge would be judged, if the hand in question is hidden."""
    honest = True
    for record in range(evidence.judged_from, evidence.judged_to):
        was_held = weighing.arrival[record] < evidence.judged_arrivals_end
        honest &= not (was_held and has_bit(evidence.dishonest, weighing.card[record]))
    return honest
