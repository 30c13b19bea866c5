"""What only Flip's cards do. A Wild Draw Colour is faced and challenged in `stacking`."""

from uno_sim.cards.editions import NO_COLOUR
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import next_effect
from uno_sim.engine.enums import Event, Step
from uno_sim.engine.events import announce, observe
from uno_sim.engine.knowledge import note_flipped
from uno_sim.engine.pairs import front_of, top_discard, turn_hand_over, turn_piles_over
from uno_sim.engine.piles import draw_for_colour
from uno_sim.engine.seats import next_seat
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import lowest_bit, never_inline, unlikely, without_lowest


def flip(batch: Batch, game: Game) -> int:
    """The card that comes up has no effect, but a wild needs a colour."""
    _turn_all_over(batch, game)
    game.pending_effects |= (game.colour == NO_COLOUR) << Step.ASK_COLOUR
    return next_effect(batch, game)


def act_as_last_card(batch: Batch, game: Game) -> int:
    """The top card has ended the game, under `last_card_effect`."""
    if batch.book.deck.draws_colour[game.top]:
        is_targeted = batch.book.deck.targeted[game.top]
        game.pending_effects = 1 << (Step.ASK_TARGET if is_targeted else Step.LAST_DRAW)
        return Step.ASK_COLOUR
    if batch.book.deck.flips[game.top]:
        _turn_all_over(batch, game)
    return Step.SCORE


def last_draw(batch: Batch, game: Game) -> int:
    draw_for_colour(batch, game, next_seat(batch, game), 0)
    return Step.SCORE


def _turn_all_over(batch: Batch, game: Game) -> None:
    never_inline()
    book = batch.book
    game.counters.flips += game.counters.cards_played > 0  # so not the opening card
    game.side = 1 - game.side
    turn_piles_over(game)
    for seat in range(book.seats):
        turn_hand_over(book, game, game.seats[seat].hand)
    top = top_discard(game)
    if top.laid_on != game.side:
        top.unseen_by = 0
    game.top = front_of(book, game, top.pair)
    game.colour, game.colour_before = book.cards[game.top].colour, NO_COLOUR
    note_flipped(batch, game)
    announce(batch, game, Event.FLIPPED, game.layer, game.side)
    if unlikely(batch.observer):
        _tell_new_fronts(batch, game)
    announce(batch, game, Event.CAME_UP, game.layer, game.top)


def _tell_new_fronts(batch: Batch, game: Game) -> None:
    for seat in range(batch.book.seats):
        hand = game.seats[seat].hand
        cards = hand.kinds
        while cards:
            for _ in range(hand.counts[lowest_bit(cards)]):
                observe(batch, game, Event.TURNED_TO, seat, lowest_bit(cards))
            cards = without_lowest(cards)
