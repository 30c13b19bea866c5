"""Cards moving between the pile, the hands and the discards."""

from uno_sim.cards.deck import CODES, NO_CARD
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Event
from uno_sim.engine.events import announce, observe
from uno_sim.engine.fun import count_draw
from uno_sim.engine.house_rules import cards_by_house_rules
from uno_sim.engine.knowledge import note_received
from uno_sim.engine.pairs import (
    add_pair,
    any_pair_with,
    front_of,
    pairs_in,
    refill_pile,
    remove_pair,
    tell_back,
)
from uno_sim.engine.rng import Stream, below
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.seats import is_at_limit, knock_out, room_in_hand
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


def receive(batch: Batch, game: Game, seat: int, pair: int) -> int:
    """Gives the seat what came from the pile or another hand, and returns its front."""
    hand, card = game.seats[seat].hand, front_of(batch.book, game, pair)
    add_to_hand(hand, card)
    if batch.book.flips:
        add_pair(pairs_in(game, hand), pair)
    tell_back(batch, game, seat, pair)
    observe(batch, game, Event.RECEIVED, seat, card)
    return card


def give_up(book: Rulebook, game: Game, hand: Hand, card: int, just_drawn: bool) -> int:
    """Takes a card with that front from the hand, and returns it as `receive` takes it."""
    pair = card
    if book.flips:
        pair = game.flip.drawn if just_drawn else any_pair_with(book, game, hand, card)
        remove_pair(pairs_in(game, hand), pair)
    remove_from_hand(hand, card)
    return pair


def draw_card(batch: Batch, game: Game, seat: int) -> int:
    """Gives the seat a card and returns it; NO_CARD if there is none to be had."""
    if unlikely(game.pile_size == 0):
        _reshuffle(batch, game, seat)
        if game.pile_size == 0:
            return NO_CARD
    note_received(batch, game.seats[seat].hand, 1)
    game.counters.cards_drawn += 1
    if not batch.book.flips:
        return receive(batch, game, seat, pick_from_pile(game, game.pile_rng))
    game.pile_size -= 1
    game.flip.drawn = game.pile[game.pile_size]
    return receive(batch, game, seat, game.flip.drawn)


def make_draw(batch: Batch, game: Game, seat: int, owed: int, event: int) -> None:
    """The seat takes so many cards, unless they run out or knock it out first."""
    taken, most = 0, min(owed, room_in_hand(batch.book, game, seat))
    while taken < most and draw_card(batch, game, seat) != NO_CARD:
        taken += 1
    finish_drawing(batch, game, seat, taken, event)


def impose_draw(batch: Batch, game: Game, seat: int, owed: int, event: int) -> None:
    """The same for a draw card or a penalty, where house rules may change the number."""
    if unlikely(batch.rules_with_cards_to_take):
        owed = cards_by_house_rules(batch, game, seat, owed)
    make_draw(batch, game, seat, owed, event)


def draw_for_colour(batch: Batch, game: Game, seat: int, extra: int) -> None:
    """The seat takes cards until one has the current colour, and then so many more."""
    taken, found = 0, False
    while (not found or extra) and not is_at_limit(batch.book, game, seat):
        card = draw_card(batch, game, seat)
        if card == NO_CARD:
            break
        taken, extra = taken + 1, extra - found
        found |= batch.book.cards[card].colour == game.colour
    finish_drawing(batch, game, seat, taken, Event.TOOK)


def finish_drawing(batch: Batch, game: Game, seat: int, taken: int, event: int) -> None:
    count_draw(batch, game, taken)
    announce(batch, game, event, seat, taken)
    if is_at_limit(batch.book, game, seat):
        knock_out(batch, game, seat)


def _reshuffle(batch: Batch, game: Game, seat: int) -> None:
    never_inline()
    if batch.book.flips:
        refill_pile(game)
    else:
        _gather_discards(batch, game)
    clear(game.discards)
    game.discards[game.top] = 1
    if game.pile_size:
        announce(batch, game, Event.RESHUFFLED, seat, game.pile_size)


def _gather_discards(batch: Batch, game: Game) -> None:
    """The pile is empty, so the discards are all the cards that no hand holds."""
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
