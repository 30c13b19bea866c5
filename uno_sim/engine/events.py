"""Tells the seats, and an observer, what has happened."""

from uno_sim.engine.batch import Batch
from uno_sim.engine.state import HISTORY, Game
from uno_sim.jit.intrinsics import address_of, call, unlikely


def announce(batch: Batch, game: Game, event: int, seat: int, value: int) -> None:
    """Records what the whole table sees."""
    if unlikely(batch.keeps_history):
        entry = game.history[game.events & (HISTORY - 1)]
        entry.event, entry.seat, entry.value = event, seat, value
        game.events += 1
    observe(batch, game, event, seat, value)


def observe(batch: Batch, game: Game, event: int, seat: int, value: int) -> None:
    if unlikely(batch.observer):
        entry = batch.run.event
        entry.event, entry.seat, entry.value = event, seat, value
        call(batch.observer, address_of(batch), address_of(game))
