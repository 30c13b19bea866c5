"""Laying a card, and what it sets off before the race."""

from uno_sim.cards import COLOUR_OF, COLOURS, NO_COLOUR
from uno_sim.engine.flow import announce, ask, carry_on, next_seat, observe, person_at
from uno_sim.engine.hall import Hall
from uno_sim.engine.hands import make_draw, remove_from_hand
from uno_sim.engine.luck import happens
from uno_sim.engine.names import DECLINE, Decision, Event, Step
from uno_sim.engine.notes import note_laid, note_named, show_hand
from uno_sim.engine.rulebook import seat_after
from uno_sim.engine.state import Game, Hand
from uno_sim.machine.primitives import rarely, select, swap_bytes

EVERY_COLOUR = (1 << len(COLOURS)) - 1


def lay(hall: Hall, game: Game) -> int:
    """The seat asked lays the card it chose: on its turn, on a stack, as a double or by jumping."""
    card, decision, seat = game.choice, game.decision, game.asked
    hand, colour = game.seats[seat].hand, COLOUR_OF[card]
    remove_from_hand(hand, card)
    game.top, game.colour = card, select(colour == NO_COLOUR, game.colour, colour)
    game.mover = seat
    game.tallies.laid_by[decision] += 1
    steps = set_off(hall, game, hand)
    note_laid(hall, game, seat, card)
    announce(hall, game, decision, seat, card)
    game.to_do = steps
    return carry_on(hall, game)


def set_off(hall: Hall, game: Game, hand: Hand) -> int:
    """A bit for each step that is to follow the card just laid from this hand."""
    steps = hall.book.sets_off[game.top] | (hand.size == 0) << Step.GO_OUT
    if hall.book.doubled:
        has_twin = (hand.kinds & hall.book.doubled) >> game.top & 1
        steps |= (has_twin & on_own_turn(game)) << Step.OFFER_DOUBLE
    if rarely(hall.anyone_forgets):
        steps |= (hand.size == 1) << Step.CALL_UNO
    return steps


def on_own_turn(game: Game) -> bool:
    """Whether the top card was laid on an ordinary turn."""
    return game.decision <= Decision.LAY_DRAWN


def offer_double(hall: Hall, game: Game) -> int:
    return ask(hall, game, Decision.DOUBLE, game.mover, 1 << game.top | DECLINE)


def go_out(hall: Hall, game: Game) -> int:
    game.winner = game.mover
    if game.owed and hall.book.options.last_card_effect:
        make_draw(hall, game, next_seat(hall, game), game.owed, Event.TOOK)
    return Step.SCORE


def call_uno(hall: Hall, game: Game) -> int:
    if happens(game.trait_luck, person_at(hall, game, game.mover).forget_uno):
        noticed = False
        for seat in range(hall.book.seats):
            if seat != game.mover:
                noticed |= happens(game.trait_luck, person_at(hall, game, seat).vigilance)
        observe(hall, game, Event.FORGOT_UNO, game.mover, int(noticed))
        if noticed:
            make_draw(hall, game, game.mover, hall.book.options.uno_penalty, Event.CAUGHT)
    return carry_on(hall, game)


def ask_colour(hall: Hall, game: Game) -> int:
    game.colour_before = game.colour
    return ask(hall, game, Decision.NAME_COLOUR, game.asked, EVERY_COLOUR)


def name_colour(hall: Hall, game: Game) -> int:
    game.colour = game.choice
    note_named(hall, game)
    announce(hall, game, Event.NAMED, game.asked, game.colour)
    return carry_on(hall, game)


def reverse(hall: Hall, game: Game) -> int:
    game.direction = -game.direction
    return carry_on(hall, game)


def skip(hall: Hall, game: Game) -> int:
    game.mover = next_seat(hall, game)
    announce(hall, game, Event.SKIPPED, game.mover, 0)
    return Step.NEXT_TURN


def ask_swap(hall: Hall, game: Game) -> int:
    other_seats = (1 << hall.book.seats) - 2
    return ask(hall, game, Decision.SWAP, game.mover, other_seats)


def swap_hands(hall: Hall, game: Game) -> int:
    other = seat_after(hall.book, game.mover, game.choice * game.direction)
    for seat in (game.mover, other):
        show_hand(hall, game, game.seats[seat].hand, seat)
    swap_bytes(game.seats[game.mover].hand, game.seats[other].hand)
    announce(hall, game, Event.SWAPPED, game.mover, other)
    return carry_on(hall, game)


def pass_hands(hall: Hall, game: Game) -> int:
    for seat in range(hall.book.seats):
        show_hand(hall, game, game.seats[seat].hand, seat)
    for place in range(1, hall.book.seats):
        receiver = seat_after(hall.book, 0, place * game.direction)
        swap_bytes(game.seats[0].hand, game.seats[receiver].hand)
    announce(hall, game, Event.PASSED_HANDS, game.mover, 0)
    return carry_on(hall, game)
