"""Keeps what happens between two of the person's decisions, to be told afterwards."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.advice.records.write import Draft, Scribe
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Decision, Event
from uno_sim.engine.state import Game
from uno_sim.jit.cache import PythonEntry
from uno_sim.jit.intrinsics import address_of, at, call
from uno_sim.players.simulator.recorders.log import EventLog
from uno_sim.players.simulator.simulator import Callback, Recorder
from uno_sim.position.raw import read_as


class Stretch(NamedTuple):
    """Entries of the log, and a copy of the game after the last, if that is a place to pause."""

    entries: NDArray[Any]
    game: Game | None
    record: Draft | None  # of the latest game, up to here


class Watcher(Recorder):
    """An event log that also copies the game as it is dealt, and at a player's forced turns.

    The engine does not wait where there is only one move, but a person wants to see their turn.
    """

    def __init__(self, player: int, scribe: Scribe, room: int = 4096) -> None:
        """`room` is the events in one log. When it is full, another follows."""
        self._scribe, self._room = scribe, room
        self.raised: BaseException | None = None  # such as Ctrl-C, which then stops the engine
        self._player, self._log, self._taken = player, EventLog(self._room), 0
        self._stretches: list[Stretch] = []
        self._entry = PythonEntry(self._watch)
        super().__init__(Callback(self._entry.address, self._log.observer.data))

    def take(self) -> Iterator[Stretch]:
        """All that has happened since the last call."""
        self._cut(None)
        stretches, self._stretches = self._stretches, []
        return iter(stretches)

    def _watch(self, batch_address: int, game_address: int) -> int:
        try:
            batch, game = at(Batch, batch_address), at(Game, game_address)
            event = batch.run.event.event
            if event == Event.DEALING:
                self._cut(read_as(Game, game))
            call(self._log.observer.entry, batch_address, game_address)
            self._scribe.hear(batch, game)
            if event == Event.ASKED and self._is_a_forced_turn(game):
                self._cut(read_as(Game, game))
            if self._log.happened == self._room:
                self._cut(None)
                self._log, self._taken = EventLog(self._room), 0
                batch.observer_data = address_of(self._log.observer.data)
        except BaseException as error:  # nothing may unwind through machine code
            self.raised = error
            at(Batch, batch_address).run.failed_game = game_address
        return 0

    def _is_a_forced_turn(self, game: Game) -> bool:
        is_own = game.players[game.asked] == self._player
        return is_own and game.decision == Decision.LAY and game.legal.bit_count() == 1

    def _cut(self, game: Game | None) -> None:
        entries = np.array(self._log.entries()[self._taken :])
        self._taken += len(entries)
        self._stretches.append(Stretch(entries, game, self._scribe.so_far()))
