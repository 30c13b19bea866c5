"""Laying a card, and what it sets off before the race."""

from uno_sim.cards import COLOUR_OF, COLOURS, NO_COLOUR
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import announce, ask, next_effect, next_seat, observe, traits_at
from uno_sim.engine.enums import DECLINE, Decision, Event, Step
from uno_sim.engine.knowledge import note_laid, note_named, show_hand
from uno_sim.engine.piles import make_draw, remove_from_hand
from uno_sim.engine.rng import happens
from uno_sim.engine.rulebook import seat_after
from uno_sim.engine.state import Game, Hand
from uno_sim.jit.intrinsics import select, swap_bytes, unlikely

EVERY_COLOUR = (1 << len(COLOURS)) - 1


def lay(batch: Batch, game: Game) -> int:
    """The seat asked lays the card it chose: on its turn, on a stack, as a double or by jumping."""
    card, decision, seat = game.choice, game.decision, game.asked
    hand, colour = game.seats[seat].hand, COLOUR_OF[card]
    remove_from_hand(hand, card)
    game.top, game.colour = card, select(colour == NO_COLOUR, game.colour, colour)
    game.mover = seat
    game.tallies.laid_by[decision] += 1
    steps = set_off(batch, game, hand)
    note_laid(batch, game, seat, card)
    announce(batch, game, decision, seat, card)
    game.pending_effects = steps
    return next_effect(batch, game)


def set_off(batch: Batch, game: Game, hand: Hand) -> int:
    """A bit for each step that is to follow the card just laid from this hand."""
    steps = batch.book.effects_of[game.top] | (hand.size == 0) << Step.GO_OUT
    if batch.book.doubled:
        has_twin = (hand.kinds & batch.book.doubled) >> game.top & 1
        steps |= (has_twin & on_own_turn(game)) << Step.OFFER_DOUBLE
    if unlikely(batch.anyone_forgets):
        steps |= (hand.size == 1) << Step.CALL_UNO
    return steps


def on_own_turn(game: Game) -> bool:
    """Whether the top card was laid on an ordinary turn."""
    return game.decision <= Decision.LAY_DRAWN


def offer_double(batch: Batch, game: Game) -> int:
    return ask(batch, game, Decision.DOUBLE, game.mover, 1 << game.top | DECLINE)


def go_out(batch: Batch, game: Game) -> int:
    game.winner = game.mover
    if game.owed and batch.book.options.last_card_effect:
        make_draw(batch, game, next_seat(batch, game), game.owed, Event.TOOK)
    return Step.SCORE


def call_uno(batch: Batch, game: Game) -> int:
    if happens(game.trait_rng, traits_at(batch, game, game.mover).forget_uno):
        noticed = False
        for seat in range(batch.book.seats):
            if seat != game.mover:
                noticed |= happens(game.trait_rng, traits_at(batch, game, seat).vigilance)
        observe(batch, game, Event.FORGOT_UNO, game.mover, int(noticed))
        if noticed:
            make_draw(batch, game, game.mover, batch.book.options.uno_penalty, Event.CAUGHT)
    return next_effect(batch, game)


def ask_colour(batch: Batch, game: Game) -> int:
    game.colour_before = game.colour
    return ask(batch, game, Decision.NAME_COLOUR, game.asked, EVERY_COLOUR)


def name_colour(batch: Batch, game: Game) -> int:
    game.colour = game.choice
    note_named(batch, game)
    announce(batch, game, Event.NAMED, game.asked, game.colour)
    return next_effect(batch, game)


def reverse(batch: Batch, game: Game) -> int:
    game.direction = -game.direction
    return next_effect(batch, game)


def skip(batch: Batch, game: Game) -> int:
    game.mover = next_seat(batch, game)
    announce(batch, game, Event.SKIPPED, game.mover, 0)
    return Step.NEXT_TURN


def ask_swap(batch: Batch, game: Game) -> int:
    other_seats = (1 << batch.book.seats) - 2
    return ask(batch, game, Decision.SWAP, game.mover, other_seats)


def swap_hands(batch: Batch, game: Game) -> int:
    other = seat_after(batch.book, game.mover, game.choice * game.direction)
    for seat in (game.mover, other):
        show_hand(batch, game, game.seats[seat].hand, seat)
    swap_bytes(game.seats[game.mover].hand, game.seats[other].hand)
    announce(batch, game, Event.SWAPPED, game.mover, other)
    return next_effect(batch, game)


def pass_hands(batch: Batch, game: Game) -> int:
    for seat in range(batch.book.seats):
        show_hand(batch, game, game.seats[seat].hand, seat)
    for place in range(1, batch.book.seats):
        receiver = seat_after(batch.book, 0, place * game.direction)
        swap_bytes(game.seats[0].hand, game.seats[receiver].hand)
    announce(batch, game, Event.PASSED_HANDS, game.mover, 0)
    return next_effect(batch, game)
