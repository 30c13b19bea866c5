"""Hears the engine's events in plain Python, for `play`, records and the review of a run."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import DECLINE, Decision
from uno_sim.engine.state import Game
from uno_sim.jit.cache import PythonEntry
from uno_sim.jit.intrinsics import address_of, at, call
from uno_sim.players.simulator.recorders.log import EventLog, LogEntry
from uno_sim.players.simulator.simulator import Callback, Recorder

KNOWLEDGE = ("knowledge", "shown", "history")  # what a game must keep for a seat's whole view


class Listener(Recorder):
    """What `hear` raises, such as Ctrl-C, stops the engine and is kept in `raised`."""

    def __init__(self) -> None:
        self.raised: BaseException | None = None
        self._entry = PythonEntry(self._guarded)
        super().__init__(Callback(self._entry.address, Game()))

    def hear(self, batch: Batch, game: Game) -> None:
        raise NotImplementedError

    def _guarded(self, batch_address: int, game_address: int) -> int:
        batch = at(Batch, batch_address)
        try:
            self.hear(batch, at(Game, game_address))
        except BaseException as error:  # nothing may unwind through machine code
            self.raised, batch.run.failed_game = error, game_address
        return 0


class EntryMaker:
    """Gives the bytes of the `LogEntry` for the event that is being told."""

    def __init__(self) -> None:
        self._log = EventLog(1)

    def __call__(self, batch: Batch, game: Game) -> bytes:
        log: Any = self._log.observer.data
        log.count, batch.observer_data = 0, address_of(log)
        call(self._log.observer.entry, address_of(batch), address_of(game))
        return bytes(log.entries[0])


def as_entries(log: Iterable[bytes]) -> NDArray[Any]:
    return np.frombuffer(bytearray(b"".join(log)), np.dtype(LogEntry))


def is_a_decision(game: Game) -> bool:
    """The engine also asks about a drawn card that cannot be laid, which decides nothing."""
    return (game.decision, game.legal) != (Decision.LAY_DRAWN, DECLINE)
