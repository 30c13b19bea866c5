"""The jump-in race."""

from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import ask, next_effect, step_after, traits_at
from uno_sim.engine.enums import DECLINE, Decision, Event, Step
from uno_sim.engine.events import observe
from uno_sim.engine.fun import count_move
from uno_sim.engine.legal import permitted
from uno_sim.engine.rng import happens, one_of
from uno_sim.engine.seats import next_seat
from uno_sim.engine.state import Game
from uno_sim.engine.steps.effects import seats_to_skip
from uno_sim.jit.intrinsics import bit, has_bit, lowest_bit, opaque, select, unlikely

MAX_JUMP_INS = 1000
_LOSES_TURN = 1 << Step.FACE_DRAW | 1 << Step.FACE_ROULETTE | 1 << Step.AGAIN


def open_race(batch: Batch, game: Game) -> int:
    holders = holders_of_top(batch, game)
    if unlikely(holders):
        game.racers, game.in_time = may_race(batch, game, holders), 0
        if game.racers:
            return _ask_next_racer(batch, game)
    return next_effect(batch, game)


def holders_of_top(batch: Batch, game: Game) -> int:
    """A bit for each seat that holds a copy of the top card."""
    seats = 0
    for seat in range(batch.book.seats - 1, 1, -1):
        seats = opaque(2 * seats + _holds_top(game, seat))
    return 4 * seats + 2 * _holds_top(game, 1) + _holds_top(game, 0)


def _holds_top(game: Game, seat: int) -> bool:
    return game.seats[seat].hand.counts[game.top] != 0


def may_race(batch: Batch, game: Game, seats: int) -> int:
    """Those of these seats that may enter."""
    seats &= ~select(batch.book.options.doubles, 0, 1 << game.mover)
    seats &= ~select(_next_seat_loses_turn(batch, game), 0, 1 << next_seat(batch, game))
    seats = select(game.counters.jump_ins < MAX_JUMP_INS, seats, 0)
    if unlikely(batch.book.bars_cards):
        for seat in range(batch.book.seats):
            card = select(has_bit(seats, seat), bit(game.top), 0)
            if card and not permitted(batch, game, Decision.JUMP_IN, seat, card):
                seats ^= 1 << seat
    return seats


def _next_seat_loses_turn(batch: Batch, game: Game) -> bool:
    is_skipped = game.pending_effects >> Step.SKIP & 1 != 0 and seats_to_skip(batch, game) > 0
    return is_skipped | (game.pending_effects & _LOSES_TURN != 0)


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
    game.counters.jump_ins += 1
    count_move(batch, game, game.asked)
    return step_after(Decision.LAY, game.top)


def _ask_next_racer(batch: Batch, game: Game) -> int:
    seat = lowest_bit(game.racers)
    game.racers &= game.racers - 1
    return ask(batch, game, Decision.JUMP_IN, seat, bit(game.top) | DECLINE)
