"""An observer that writes down everything that happens."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.cards import CARD_BITS
from uno_sim.engine.batch import Batch
from uno_sim.engine.state import Game
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import at, count_bits
from uno_sim.jit.structs import Array, Struct, allocate, i8, i16, i32, i64, pointer, u8
from uno_sim.rules import Rules
from uno_sim.simulator.schedule import Player, Schedule
from uno_sim.simulator.simulator import Hook, Simulator


class Entry(Struct):
    """An event, and how its game and its seat stood just after it."""

    episode: int = i32
    turn: int = i32
    total: int = i32  # the seat's points in the match
    number: int = i16  # of the game in its match
    value: int = i16
    hand_size: int = i16
    owed: int = i16
    event: int = u8
    seat: int = i8
    top: int = u8
    colour: int = u8
    direction: int = i8
    playable: int = u8  # different cards among the answers to the latest question


class _Log(Struct):
    entries: Array[Entry] = pointer(Entry)
    room: int = i64
    count: int = i64  # goes on past `room`, to say how much was needed


def _write_down(batch_address: int, game_address: int) -> int:
    batch, game = at(Batch, batch_address), at(Game, game_address)
    log, event = at(_Log, batch.observer_data), batch.run.event
    if log.count < log.room:
        entry, seat = log.entries[log.count], max(event.seat, 0)
        entry.episode, entry.number, entry.turn = game.episode, game.number, game.tallies.turns
        entry.event, entry.seat, entry.value = event.event, event.seat, event.value
        entry.hand_size, entry.total = game.seats[seat].hand.size, game.totals[seat]
        entry.top, entry.colour, entry.direction = game.top, game.colour, game.direction
        entry.owed, entry.playable = game.owed, count_bits(game.legal & CARD_BITS)
    log.count += 1
    return 0


class LoggedSimulator(Simulator):
    """A table that keeps the first `room` events, in the order in which it plays them."""

    def __init__(
        self, rules: Rules, players: Sequence[Player], schedule: Schedule, room: int
    ) -> None:
        self._entries = allocate(Entry, room)
        self._log = _Log(entries=self._entries, room=room)
        observer = Hook(entry_point(_write_down, "the event log"), self._log)
        super().__init__(rules, players, schedule, observer=observer)

    @property
    def happened(self) -> int:
        """How many events there have been, whether or not there was room for them."""
        return self._log.count

    def entries(self) -> NDArray[Any]:
        """A record array with the fields of `Entry`, episode by episode."""
        entries = np.frombuffer(self._entries, np.dtype(Entry))[: self.happened]
        return entries[np.argsort(entries["episode"], kind="stable")]
