"""An observer that writes down everything that happens."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import ANY_CARD, Decision, Event
from uno_sim.engine.state import Game
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import at, count_bits
from uno_sim.jit.structs import Array, Struct, allocate, flag, i8, i16, i32, i64, pointer, u8
from uno_sim.players.simulator.simulator import Callback, Recorder


class LogEntry(Struct):
    """An event, and how its game and its seat stood just after it."""

    episode: int = i32
    turn: int = i32
    total: int = i32  # the seat's points in the match
    owed: int = i32
    number: int = i16  # of the game in its match
    value: int = i16
    hand_size: int = i16
    event: int = u8
    seat: int = i8
    top: int = u8
    colour: int = u8
    side: int = u8  # of Flip's cards
    direction: int = i8
    playable: int = u8  # different cards among the answers to the latest question
    layer: int = u8  # the seat that laid the top card
    house_rule: int = u8  # the one that brought the event about, from 1; otherwise 0
    place: int = i8  # the seat's, once it has left the game


class _Log(Struct):
    entries: Array[LogEntry] = pointer(LogEntry)
    room: int = i64
    count: int = i64  # goes on past `room`, to say how much was needed
    brief: bool = flag


def _write_down(batch_address: int, game_address: int) -> int:
    batch, game = at(Batch, batch_address), at(Game, game_address)
    log, event = at(_Log, batch.observer_data), batch.run.event
    if log.brief and _is_a_formality(event.event, event.value):
        return 0
    if log.count < log.room:
        entry, seat = log.entries[log.count], max(event.seat, 0)
        entry.episode, entry.number, entry.turn = game.episode, game.number, game.counters.turns
        entry.event, entry.seat, entry.value = event.event, event.seat, event.value
        entry.hand_size, entry.total = game.seats[seat].hand.size, game.totals[seat]
        entry.top, entry.colour, entry.direction = game.top, game.colour, game.direction
        entry.owed, entry.playable = game.owed, count_bits(game.legal & ANY_CARD)
        entry.layer, entry.house_rule = game.layer, batch.run.house_rule
        entry.place, entry.side = game.places[seat], game.side
    log.count += 1
    return 0


def _is_a_formality(event: int, value: int) -> bool:
    begins_a_move = (value == Decision.LAY) | (value == Decision.ANSWER_DRAW)
    return (event == Event.CHOSE) | ((event == Event.ASKED) & (not begins_a_move))


@cache
def _entry() -> int:
    return entry_point(_write_down, "the event log")


class EventLog(Recorder):
    """Keeps the first `room` events, in the order in which they are played.

    A `brief` log has no CHOSE, and ASKED only where a seat begins a turn or faces a draw.
    """

    def __init__(self, room: int, *, brief: bool = False) -> None:
        self._entries = allocate(LogEntry, room)
        self._log = _Log(entries=self._entries, room=room, brief=brief)
        super().__init__(Callback(_entry(), self._log))

    @property
    def happened(self) -> int:
        """How many events there have been, whether or not there was room for them."""
        return self._log.count

    def entries(self) -> NDArray[Any]:
        """A record array with the fields of `LogEntry`, episode by episode."""
        entries = np.frombuffer(self._entries, np.dtype(LogEntry))[: self.happened]
        episodes = entries["episode"].copy()
        # NumPy sorts small numbers by counting, and moves plain bytes faster than records.
        episodes = episodes.astype(np.min_scalar_type(episodes.max(initial=0)))
        order = np.argsort(episodes, kind="stable")
        return entries.view(f"V{entries.itemsize}").take(order).view(entries.dtype)
