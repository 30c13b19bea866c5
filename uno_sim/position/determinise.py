"""The cards that a seat cannot see: wiping them from a game, and dealing them anew."""

from collections.abc import Sequence

import numpy as np

from uno_sim.editions import MAX_CARDS
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Decision
from uno_sim.engine.rng import Stream, below
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game
from uno_sim.engine.steps.jump_in import may_race
from uno_sim.jit.intrinsics import bit, clear, select
from uno_sim.jit.structs import Array, Struct, array, i64, u8
from uno_sim.position.classic import CARD_BITS, COPIES_OF, KINDS
from uno_sim.position.inference import Clues, Contradiction
from uno_sim.position.raw import as_array, read_as
from uno_sim.strategy_api.view import View

# A card is marked with this if it cannot be in the pile, which was seen shuffled without it.
_HELD = 64
_CARD = _HELD - 1
# A place that takes only a fifth of the cards is left as it was by one shuffle in 35.
_SWEEPS, _SHUFFLES_TO_FORGET = 16, 8


class Hidden(Struct):
    """The unseen cards, each in a place where it could be: first the hands', then the pile's."""

    places: int = i64
    in_hands: int = i64
    # The places of the hand by which a challenge would be judged.
    judged_from: int = i64
    judged_to: int = i64
    cards: Array[int] = array(u8, MAX_CARDS)
    holder: Array[int] = array(u8, MAX_CARDS)
    allowed: Array[int] = array(i64, MAX_CARDS)


def wiped(book: Rulebook, whole: Game) -> Game:
    """A copy without the cards, and the choices in a race, that the deciding seat cannot see."""
    game = read_as(Game, whole)
    clear(game.pile)
    for seat in set(range(book.seats)) - {game.asked}:
        hand = game.seats[seat].hand
        clear(hand.counts)
        hand.kinds = 0
        hand.watchers &= 1 << game.asked
        for watcher in set(range(book.seats)) - {game.asked}:
            clear(game.shown[hand.dealt_to][watcher])
    if _last_to_lay(book, game) != game.asked:
        game.honest = True
    game.racers = game.in_time = game.choice = game.answer = 0
    return game


def hidden_from(view: View) -> Hidden:
    """It doubts each seat whose play has shown that it does not lay whenever it can."""
    everyone, doubted = set(range(view.seats)), {view.chair(0)}
    while True:
        try:
            return arrange(view, sorted(everyone - {view.chair(0)}), doubted)
        except Contradiction as contradiction:
            if doubted == everyone:
                raise
            doubted |= contradiction.trusted - doubted or everyone


def arrange(view: View, seats: Sequence[int], doubted: set[int]) -> Hidden:
    """Finds one way to give these seats their cards. `shuffle` then reaches the others."""
    book, game, clues = view._book, view._game, Clues(view, doubted)
    counts = np.array(COPIES_OF[:KINDS]) * book.options.decks - _counts(game.discards)
    for seat in set(range(book.seats)) - set(seats):
        counts -= _counts(game.seats[seat].hand.counts)
    held = np.zeros(KINDS, int)
    if clues.pile is not None:
        held = np.maximum(0, counts - [clues.pile[card] for card in range(KINDS)])
    kinds = np.arange(KINDS)
    cards = np.concatenate([np.repeat(kinds + _HELD, held), np.repeat(kinds, counts - held)])
    allowed = np.array([place for seat in seats for place in clues.hands[seat].places], np.int64)
    holders = [seat for seat in seats for _ in clues.hands[seat].places]

    hidden = Hidden(places=len(cards), in_hands=len(allowed))
    as_array(hidden.cards)[: len(cards)] = _matched(allowed, cards)
    as_array(hidden.holder)[: len(holders)] = holders
    as_array(hidden.allowed, np.int64)[: len(cards)] = CARD_BITS
    as_array(hidden.allowed, np.int64)[: len(allowed)] = allowed
    if game.challengeable and (accused := _last_to_lay(book, game)) in holders:
        hidden.judged_from = holders.index(accused)
        hidden.judged_to = hidden.judged_from + holders.count(accused) - clues.caught
    return hidden


def _last_to_lay(book: Rulebook, game: Game) -> int:
    """While a draw is owed."""
    if game.decision == Decision.ANSWER_DRAW:
        return (game.mover - game.direction) % book.seats
    return game.mover


def _counts(counts: Array[int]) -> np.ndarray:
    return as_array(counts)[:KINDS]


def _matched(allowed: np.ndarray, cards: np.ndarray) -> np.ndarray:
    """The cards in an order that fills each of the hands' places, with every marked card there."""
    from scipy.optimize import linear_sum_assignment

    fits = allowed[:, None] >> (cards & _CARD) & 1 == 1
    places, chosen = linear_sum_assignment(np.where(fits, cards < _HELD, MAX_CARDS))
    pile = np.delete(cards, chosen)
    if not fits[places, chosen].all() or (pile >= _HELD).any():
        raise Contradiction(set())
    return np.concatenate([cards[chosen], pile])


def forget_arrangement(hidden: Hidden, rng: Stream) -> None:
    for _ in range(_SHUFFLES_TO_FORGET):
        shuffle(hidden, rng)


def shuffle(hidden: Hidden, rng: Stream) -> None:
    """Swaps pairs at random wherever the clues allow, so that all that fit become as likely."""
    cards, allowed, in_hands, places = hidden.cards, hidden.allowed, hidden.in_hands, hidden.places
    for _ in range(_SWEEPS):
        for here in range(in_hands):
            there = below(rng, places)
            mine, other = cards[here], cards[there]
            fit = allowed[here] >> (other & _CARD) & allowed[there] >> (mine & _CARD) & 1
            swap = fit & ((there < in_hands) | (mine < _HELD))
            cards[here], cards[there] = select(swap, other, mine), select(swap, mine, other)


def write_cards(hidden: Hidden, cards: Array[int], start: int) -> None:
    for place in range(hidden.places):
        cards[start + place] = hidden.cards[place] & _CARD


def deal_out(batch: Batch, game: Game, hidden: Hidden, cards: Array[int], start: int) -> None:
    """Fills a wiped game with the cards from `start` on, and with all that follows from them."""
    for place in range(hidden.in_hands):
        hand, card = game.seats[hidden.holder[place]].hand, cards[start + place]
        hand.counts[card] += 1
        hand.kinds |= bit(card)
    for place in range(hidden.in_hands, hidden.places):
        game.pile[place - hidden.in_hands] = cards[start + place]
    for place in range(hidden.judged_from, hidden.judged_to):
        game.honest &= batch.book.cards[cards[start + place]].colour != game.colour_before
    open_race_again(batch, game)


def open_race_again(batch: Batch, game: Game) -> None:
    """Nobody sees who else has entered a race, so each is yet to be asked."""
    if game.decision == Decision.JUMP_IN:
        game.racers = may_race(batch, game) & ~(1 << game.asked)
