"""Cards moving between the pile, the hands and the discards."""

from uno_sim.deck import CODES, NO_CARD
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Event
from uno_sim.engine.events import announce, observe
from uno_sim.engine.fun import count_draw
from uno_sim.engine.knowledge import note_received
from uno_sim.engine.rng import Stream, below
from uno_sim.engine.seats import is_at_limit, knock_out
from uno_sim.engine.state import Game, Hand
from uno_sim.jit.intrinsics import bit, clear, copy_bytes, never_inline, opaque, select, unlikely


def pick_from_pile(game: Game, rng: Stream) -> int:
    """Picking at random spares us the shuffle."""
    place = below(rng, game.pile_size)
    card = game.pile[place]
    game.pile_size -= 1
    game.pile[place] = game.pile[game.pile_size]
    return card


def return_to_pile(game: Game, card: int) -> None:
    game.pile[game.pile_size] = card
    game.pile_size += 1


def add_to_hand(hand: Hand, card: int) -> None:
    hand.counts[card] += 1
    hand.kinds |= bit(card)
    hand.size += 1


def remove_from_hand(hand: Hand, card: int) -> None:
    hand.counts[card] -= 1
    hand.kinds ^= select(hand.counts[card], 0, bit(card))
    hand.size -= 1


def draw_card(batch: Batch, game: Game, seat: int) -> int:
    """Gives the seat a card and returns it; NO_CARD if there is none to be had."""
    if unlikely(game.pile_size == 0):
        _reshuffle(batch, game, seat)
        if game.pile_size == 0:
            return NO_CARD
    card = pick_from_pile(game, game.pile_rng)
    add_to_hand(game.seats[seat].hand, card)
    note_received(batch, game.seats[seat].hand, 1)
    game.counters.cards_drawn += 1
    observe(batch, game, Event.RECEIVED, seat, card)
    return card


def make_draw(batch: Batch, game: Game, seat: int, owed: int, event: int) -> None:
    """The seat takes so many cards, unless they run out or knock it out first."""
    taken = 0
    while taken < owed and not is_at_limit(batch.book, game, seat):
        if draw_card(batch, game, seat) == NO_CARD:
            break
        taken += 1
    finish_drawing(batch, game, seat, taken, event)


def finish_drawing(batch: Batch, game: Game, seat: int, taken: int, event: int) -> None:
    count_draw(batch, game, taken)
    announce(batch, game, event, seat, taken)
    if is_at_limit(batch.book, game, seat):
        knock_out(batch, game, seat)


def _reshuffle(batch: Batch, game: Game, seat: int) -> None:
    """The pile is empty, so the discards are all the cards that no hand holds."""
    never_inline()
    discards = game.discards
    copy_bytes(discards, batch.book.deck.copies, CODES)
    for holder in range(batch.book.seats):
        for card in range(CODES):
            discards[card] -= game.seats[holder].hand.counts[card]
    discards[game.top] -= 1
    # Each card is written once for each of the deck's copies: only that number is predictable.
    for card in range(batch.book.deck.codes):
        for copy in range(batch.book.deck.copies[card]):
            game.pile[opaque(game.pile_size + copy)] = card
        game.pile_size += discards[card]
    clear(game.discards)
    game.discards[game.top] = 1
    if game.pile_size:
        announce(batch, game, Event.RESHUFFLED, seat, game.pile_size)
