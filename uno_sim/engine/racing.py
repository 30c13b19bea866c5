"""The jump-in race."""

from uno_sim.engine.flow import ask, carry_on, next_seat, observe, person_at
from uno_sim.engine.hall import Hall
from uno_sim.engine.luck import happens, one_of
from uno_sim.engine.names import DECLINE, Decision, Event, Step
from uno_sim.engine.state import Game
from uno_sim.machine.primitives import loaded, lowest_bit, rarely, select

MAX_JUMP_INS = 1000
_LOSES_TURN = 1 << Step.SKIP | 1 << Step.FACE_DRAW


def open_race(hall: Hall, game: Game) -> int:
    if rarely(_held_by_anyone(hall, game) >> game.top & 1):
        game.racers, game.in_time = may_race(hall, game), 0
        if game.racers:
            return _ask_next_racer(hall, game)
    return carry_on(hall, game)


def _held_by_anyone(hall: Hall, game: Game) -> int:
    cards = game.seats[0].hand.kinds | game.seats[1].hand.kinds
    for seat in range(2, hall.book.seats):
        cards |= loaded(game.seats[seat].hand.kinds)
    return cards


def may_race(hall: Hall, game: Game) -> int:
    """A bit for each seat that may enter."""
    seats = 0
    for seat in range(hall.book.seats):
        seats |= (loaded(game.seats[seat].hand.kinds) >> game.top & 1) << seat
    seats &= ~select(hall.book.options.doubles, 0, 1 << game.mover)
    seats &= ~select(game.to_do & _LOSES_TURN, 0, 1 << next_seat(hall, game))
    return select(game.tallies.laid_by[Decision.JUMP_IN] < MAX_JUMP_INS, seats, 0)


def run_race(hall: Hall, game: Game) -> int:
    """Takes one seat's answer. After the last, one of those in time lays its card."""
    enters = game.choice == game.top
    if enters and happens(game.trait_luck, person_at(hall, game, game.asked).reflex):
        game.in_time |= 1 << game.asked
        observe(hall, game, Event.IN_TIME, game.asked, 0)
    if game.racers:
        return _ask_next_racer(hall, game)
    if not game.in_time:
        return carry_on(hall, game)
    game.asked, game.choice = lowest_bit(one_of(game.trait_luck, game.in_time)), game.top
    return Step.LAY


def _ask_next_racer(hall: Hall, game: Game) -> int:
    seat = lowest_bit(game.racers)
    game.racers &= game.racers - 1
    return ask(hall, game, Decision.JUMP_IN, seat, 1 << game.top | DECLINE)
