"""Which cards a seat may lay."""

from uno_sim.engine.batch import Batch
from uno_sim.engine.house_rules import allowed_by_house_rules, widened_by_house_rules
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game, Hand
from uno_sim.jit.intrinsics import lowest_bit, select, unlikely
from uno_sim.rules.options import FinishOn


def of_colour(book: Rulebook, colour: int) -> int:
    return book.deck.by_colour[colour].bits


def matching(book: Rulebook, top: int, colour: int) -> int:
    """The cards that are wild, or have the colour or the top card's rank."""
    return book.cards[top].matches | of_colour(book, colour)


def holds_colour(book: Rulebook, hand: Hand, colour: int) -> bool:
    return hand.kinds & of_colour(book, colour) != 0


def playable(book: Rulebook, game: Game, hand: Hand) -> int:
    """The cards that fit on an ordinary turn. They may yet be barred: see `permitted`."""
    cards = hand.kinds & matching(book, game.top, game.colour)
    if unlikely(book.restricted):
        cards &= ~select(holds_colour(book, hand, game.colour), book.restricted, 0)
    return cards


def widened(batch: Batch, game: Game, decision: int, fitting: int, among: int) -> int:
    """Adds the cards that the seat to move holds `among` these, if a house rule lets them fit."""
    if not unlikely(batch.rules_with_also_playable):
        return fitting
    held = game.seats[game.mover].hand.kinds & among
    others = held & ~matching(batch.book, game.top, game.colour)
    return widened_by_house_rules(batch, game, decision, game.mover, fitting, others)


def permitted(batch: Batch, game: Game, decision: int, seat: int, cards: int) -> int:
    """Those of the cards that neither `finish_on` nor a house rule bars."""
    if not unlikely(batch.book.bars_cards):
        return cards
    if batch.book.options.finish_on != FinishOn.ANY:
        cards &= batch.book.finishers | ~_going_out(batch.book, game.seats[seat].hand)
    if not batch.rules_with_allows:
        return cards
    return allowed_by_house_rules(batch, game, decision, seat, cards)


def _going_out(book: Rulebook, hand: Hand) -> int:
    """The cards that would empty the hand."""
    one_colour = not hand.kinds & ~of_colour(book, book.cards[lowest_bit(hand.kinds)].colour)
    return select(hand.size == 1, hand.kinds, select(one_colour, hand.kinds & book.shedders, 0))
