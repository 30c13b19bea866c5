"""Keeps what happens between two of the person's decisions, to be told afterwards."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from uno_sim.advice.listening import EntryMaker, Listener, as_entries
from uno_sim.advice.records.write import Draft, Scribe
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Decision, Event
from uno_sim.engine.state import Game
from uno_sim.position.raw import read_as


class Stretch(NamedTuple):
    """Entries of the log, and a copy of the game after the last, if that is a place to pause."""

    entries: NDArray[Any]
    game: Game | None
    record: Draft | None  # of the latest game, up to here


class Watcher(Listener):
    """An event log that also copies the game as it is dealt, and at a player's forced turns.

    The engine does not wait where there is only one move, but a person wants to see their turn.
    """

    def __init__(self, player: int, scribe: Scribe) -> None:
        super().__init__()
        self._player, self._scribe, self._entry_for = player, scribe, EntryMaker()
        self._log: list[bytes] = []
        self._stretches: list[Stretch] = []

    def take(self) -> list[Stretch]:
        """All that has happened since the last call."""
        self._cut(None)
        stretches, self._stretches = self._stretches, []
        return stretches

    def hear(self, batch: Batch, game: Game) -> None:
        event = batch.run.event.event
        if event == Event.DEALING:
            self._cut(read_as(Game, game))
        self._log.append(self._entry_for(batch, game))
        self._scribe.hear(batch, game)
        if event == Event.ASKED and self._is_a_forced_turn(game):
            self._cut(read_as(Game, game))

    def _is_a_forced_turn(self, game: Game) -> bool:
        is_own = game.players[game.asked] == self._player
        return is_own and game.decision == Decision.LAY and game.legal.bit_count() == 1

    def _cut(self, game: Game | None) -> None:
        self._stretches.append(Stretch(as_entries(self._log), game, self._scribe.so_far()))
        self._log = []
