"""The jump-in race."""

from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import ask, next_effect, next_seat, observe, traits_at
from uno_sim.engine.enums import DECLINE, Decision, Event, Step
from uno_sim.engine.rng import happens, one_of
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import lowest_bit, opaque, select, unlikely

MAX_JUMP_INS = 1000
_LOSES_TURN = 1 << Step.SKIP | 1 << Step.FACE_DRAW


def open_race(batch: Batch, game: Game) -> int:
    if unlikely(_held_by_anyone(batch, game) >> game.top & 1):
        game.racers, game.in_time = may_race(batch, game), 0
        if game.racers:
            return _ask_next_racer(batch, game)
    return next_effect(batch, game)


def _held_by_anyone(batch: Batch, game: Game) -> int:
    cards = game.seats[0].hand.kinds | game.seats[1].hand.kinds
    for seat in range(2, batch.book.seats):
        cards |= opaque(game.seats[seat].hand.kinds)
    return cards


def may_race(batch: Batch, game: Game) -> int:
    """A bit for each seat that may enter."""
    seats = 0
    for seat in range(batch.book.seats):
        seats |= (opaque(game.seats[seat].hand.kinds) >> game.top & 1) << seat
    seats &= ~select(batch.book.options.doubles, 0, 1 << game.mover)
    seats &= ~select(game.pending_effects & _LOSES_TURN, 0, 1 << next_seat(batch, game))
    return select(game.tallies.laid_by[Decision.JUMP_IN] < MAX_JUMP_INS, seats, 0)


def run_race(batch: Batch, game: Game) -> int:
    """Takes one seat's answer. After the last, one of those in time lays its card."""
    enters = game.choice == game.top
    if enters and happens(game.trait_rng, traits_at(batch, game, game.asked).reflex):
        game.in_time |= 1 << game.asked
        observe(batch, game, Event.IN_TIME, game.asked, 0)
    if game.racers:
        return _ask_next_racer(batch, game)
    if not game.in_time:
        return next_effect(batch, game)
    game.asked, game.choice = lowest_bit(one_of(game.trait_rng, game.in_time)), game.top
    return Step.LAY


def _ask_next_racer(batch: Batch, game: Game) -> int:
    seat = lowest_bit(game.racers)
    game.racers &= game.racers - 1
    return ask(batch, game, Decision.JUMP_IN, seat, 1 << game.top | DECLINE)
