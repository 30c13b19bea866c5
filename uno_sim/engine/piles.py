"""Cards moving between the pile, the hands and the discards."""

from uno_sim.cards import (
    COLOUR_BITS,
    COPIES_OF,
    DRAW_FOURS,
    KINDS,
    RANK_BITS,
    RANK_OF,
    WILDS,
)
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import announce, observe
from uno_sim.engine.enums import Event
from uno_sim.engine.knowledge import note_received
from uno_sim.engine.rng import Stream, below
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game, Hand
from uno_sim.jit.intrinsics import clear, select, unlikely
from uno_sim.jit.structs import ConstTable
from uno_sim.rules import DrawFour

NO_CARD = 63  # in no set of cards
_MATCHING = ConstTable(RANK_BITS[RANK_OF[card]] | WILDS.bits for card in range(KINDS))
_DRAW_FOUR_BIT = DRAW_FOURS.bits


def matching(top: int, colour: int) -> int:
    return _MATCHING[top] | COLOUR_BITS[colour]


def holds_colour(hand: Hand, colour: int) -> bool:
    return hand.kinds & COLOUR_BITS[colour] != 0


def playable(book: Rulebook, game: Game, hand: Hand) -> int:
    cards = hand.kinds & matching(game.top, game.colour)
    if unlikely(book.options.draw_four == DrawFour.RESTRICTED):
        cards &= ~select(holds_colour(hand, game.colour), _DRAW_FOUR_BIT, 0)
    return cards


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
    hand.kinds |= 1 << card
    hand.size += 1


def draw_card(batch: Batch, game: Game, seat: int) -> int:
    """Gives the seat a card and returns it; NO_CARD if there is none to be had."""
    if unlikely(game.pile_size == 0):
        _reshuffle(batch, game, seat)
        if game.pile_size == 0:
            return NO_CARD
    card = pick_from_pile(game, game.pile_rng)
    add_to_hand(game.seats[seat].hand, card)
    note_received(batch, game.seats[seat].hand, 1)
    game.tallies.cards_drawn += 1
    observe(batch, game, Event.RECEIVED, seat, card)
    return card


def make_draw(batch: Batch, game: Game, seat: int, owed: int, event: int) -> None:
    taken = 0
    while taken < owed and draw_card(batch, game, seat) != NO_CARD:
        taken += 1
    announce(batch, game, event, seat, taken)


def _reshuffle(batch: Batch, game: Game, seat: int) -> None:
    """The pile is empty, so the discards are all the cards that no hand holds."""
    for card in range(KINDS):
        copies = COPIES_OF[card] * batch.book.options.decks - (card == game.top)
        for holder in range(batch.book.seats):
            copies -= game.seats[holder].hand.counts[card]
        for _ in range(copies):
            return_to_pile(game, card)
    clear(game.discards)
    game.discards[game.top] = 1
    if game.pile_size:
        announce(batch, game, Event.RESHUFFLED, seat, game.pile_size)


def remove_from_hand(hand: Hand, card: int) -> None:
    hand.counts[card] -= 1
    hand.kinds ^= (hand.counts[card] == 0) << card
    hand.size -= 1
