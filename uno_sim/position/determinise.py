"""The cards that a seat cannot see: wiping them from a game, and dealing them anew.

Each unseen card needs a *place*, in a hand or in the pile, and the clues say which cards a place
may hold. One arrangement that fits is found as an assignment problem. Random swaps that keep it
fitting then reach all the others, which become equally likely. If none fits, some seat must have
drawn by choice, and the clues are worked out again without trusting it.
"""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from uno_sim.cards.deck import CODES
from uno_sim.cards.editions import MAX_CARDS
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Decision
from uno_sim.engine.rng import Stream, below
from uno_sim.engine.state import Game
from uno_sim.engine.steps.jump_in import may_race
from uno_sim.jit.intrinsics import bit, clear, select
from uno_sim.jit.structs import Array, Frozen, array, i64, u8
from uno_sim.position.context import Context
from uno_sim.position.inference import Clues, Contradiction
from uno_sim.position.raw import as_array, read_as, write

# A card is marked with this if it cannot be in the pile, which was seen shuffled without it.
_HELD = CODES
_CARD = _HELD - 1
_SET_BYTES = 2 * CODES // 8  # a bit for each card, and another for it with the mark
_ANY_UNMARKED = ((1 << CODES) - 1).to_bytes(_SET_BYTES, "little")
_EVERY_CODE = np.arange(CODES, dtype=np.uint8)
# Of putting a card in a hand: nothing if it is marked, and most if the clues rule it out there.
_COST, _MISFIT = np.repeat([1.0, 0.0], CODES), float(MAX_CARDS)
# A place that takes only a fifth of the cards is left as it was by one shuffle in 35.
_SWEEPS, _SHUFFLES_TO_FORGET = 16, 8


class Hidden(Frozen):
    """The unseen cards, each in a place where it could be: first the hands', then the pile's."""

    places: int = i64
    in_hands: int = i64
    # The places of the hand by which a challenge would be judged.
    judged_from: int = i64
    judged_to: int = i64
    cards: Array[int] = array(u8, MAX_CARDS)
    holder: Array[int] = array(u8, MAX_CARDS)
    allowed: Array[int] = array(u8, MAX_CARDS * _SET_BYTES)  # the set of cards for each place


def wiped(context: Context, whole: Game) -> Game:
    """A copy without the cards, and the choices in a race, that the deciding seat cannot see."""
    game = read_as(Game, whole)
    asked, hidden = game.asked, context.hidden_seats(game)
    clear(game.pile)
    for seat in hidden:
        hand = game.seats[seat].hand
        clear(hand.counts)
        hand.kinds = 0
        if hand.watchers:
            hand.watchers &= 1 << asked
            shown = as_array(game.shown[hand.dealt_to]).reshape(-1, CODES)
            shown[:asked] = shown[asked + 1 :] = 0
    if game.layer in hidden:
        game.honest = True
    game.racers = game.in_time = game.choice = game.answer = 0
    return game


def hidden_from(context: Context, game: Game) -> Hidden:
    """It doubts each seat whose play has shown that it does not lay whenever it can."""
    seats, everyone = context.hidden_seats(game), set(range(context.seats))
    doubted = everyone.difference(seats)
    while True:
        try:
            return arrange(context, game, seats, doubted)
        except Contradiction as contradiction:
            if doubted == everyone:
                if not context.may_bar_any_card:
                    raise
                return arrange(context, game, seats, doubted, any_barred=True)
            doubted |= contradiction.trusted - doubted or everyone


def arrange(
    context: Context,
    game: Game,
    seats: Sequence[int],
    doubted: Collection[int],
    any_barred: bool = False,
) -> Hidden:
    """Finds one way to fill these seats' emptied hands. `shuffle` then reaches the others."""
    clues = Clues(context, game, doubted, any_barred)
    counts = context.copies - as_array(game.discards)
    for seat in set(range(context.seats)).difference(seats):
        counts -= as_array(game.seats[seat].hand.counts)
    if (pile := clues.discards.pile) is None:
        cards = _EVERY_CODE.repeat(counts)
    else:
        held = np.maximum(0, counts - np.bincount(list(pile.elements()), minlength=CODES))
        marked = _EVERY_CODE.repeat(held) + _HELD
        cards = np.concatenate([marked, _EVERY_CODE.repeat(counts - held)])
    hands = [clues.hands[seat].places for seat in seats]
    allowed = b"".join([_with_or_without_mark(place) for each in hands for place in each])
    holders = b"".join([bytes([seat]) * len(each) for seat, each in zip(seats, hands, strict=True)])

    hidden = Hidden(places=len(cards), in_hands=len(holders))
    write(hidden.cards, _matched(allowed, cards))
    write(hidden.holder, holders)
    write(hidden.allowed, allowed + _ANY_UNMARKED * (len(cards) - len(holders)))
    judged = clues.last_to_lay or clues.hands[game.layer]
    if game.challengeable and game.owed and (accused := clues.hands.index(judged)) in holders:
        hidden.judged_from = holders.index(accused)
        hidden.judged_to = hidden.judged_from + len(judged.places) - judged.taken_since_lay
    return hidden


@lru_cache(maxsize=1024)
def _with_or_without_mark(cards: int) -> bytes:
    return (cards | cards << _HELD).to_bytes(_SET_BYTES, "little")


def _matched(allowed: bytes, cards: np.ndarray) -> bytes:
    """The cards in an order that fills each of the hands' places, with every marked card there."""
    is_allowed = np.unpackbits(as_array(allowed), bitorder="little").reshape(-1, 2 * CODES)
    costs = np.where(is_allowed.take(cards, axis=1), _COST.take(cards), _MISFIT)
    places, chosen = (each.tolist() for each in _assignment()(costs))
    pile = bytearray(cards)
    in_hands = bytes(map(pile.__getitem__, chosen))
    for at in sorted(chosen, reverse=True):
        del pile[at]
    misfits = len(chosen) < len(costs) or _MISFIT in map(costs.item, places, chosen)
    if misfits or (pile and pile[0] >= _HELD):  # the marked cards come first
        raise Contradiction(set())
    return in_hands + pile


@cache
def _assignment() -> Any:
    """SciPy takes long to import."""
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment


def forget_arrangement(hidden: Hidden, cards: Array[int], rng: Stream) -> None:
    """Puts the cards in `cards`, in an order that owes nothing to the one that was found."""
    for place in range(hidden.places):
        cards[place] = hidden.cards[place]
    for _ in range(_SHUFFLES_TO_FORGET):
        shuffle(hidden, cards, rng)


def shuffle(hidden: Hidden, cards: Array[int], rng: Stream) -> None:
    """Swaps pairs at random wherever the clues allow, so that all that fit become as likely."""
    in_hands, places = hidden.in_hands, hidden.places
    for _ in range(_SWEEPS):
        for here in range(in_hands):
            there = below(rng, places)
            mine, other = cards[here], cards[there]
            swap = _allows(hidden, here, other) & _allows(hidden, there, mine)
            cards[here], cards[there] = select(swap, other, mine), select(swap, mine, other)


def _allows(hidden: Hidden, place: int, card: int) -> int:
    return hidden.allowed[place * _SET_BYTES + (card >> 3)] >> (card & 7) & 1


def deal_out(batch: Batch, game: Game, hidden: Hidden, cards: Array[int], start: int) -> None:
    """Fills a wiped game with the cards from `start` on, and with all that follows from them."""
    for place in range(hidden.in_hands):
        hand, card = game.seats[hidden.holder[place]].hand, cards[start + place] & _CARD
        hand.counts[card] += 1
        hand.kinds |= bit(card)
    for place in range(hidden.in_hands, hidden.places):
        game.pile[place - hidden.in_hands] = cards[start + place] & _CARD
    for place in range(hidden.judged_from, hidden.judged_to):
        game.honest &= batch.book.cards[cards[start + place] & _CARD].colour != game.colour_before
    # Nobody sees who else has entered a race, so each is yet to be asked.
    if game.decision == Decision.JUMP_IN:
        game.racers = may_race(batch, game) & ~(1 << game.asked)
