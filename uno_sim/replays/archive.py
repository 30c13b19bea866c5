"""Plays a run's games again, and holds them against what the run stored."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uno_sim import engine
from uno_sim.errors import InputError, RunError
from uno_sim.experiment.model import Experiment
from uno_sim.playing.log import LoggedTable
from uno_sim.playing.schedule import COUNTED, Games
from uno_sim.replays.batches import Batch
from uno_sim.running import seating
from uno_sim.running.manifest import Manifest
from uno_sim.running.plan import Chunk
from uno_sim.running.players import seat_players
from uno_sim.running.rows import game_rows
from uno_sim.running.store import Store
from uno_sim.running.watchdog import watched_finish

ROOM = 2**22  # events: enough for most batches, and memory that is not written costs nothing


@dataclass(frozen=True)
class Rerun:
    batch: Batch
    entries: NDArray[Any]  # the log of the wanted games, game by game
    game_of: NDArray[np.int64]  # [entry]
    rows: pd.DataFrame  # by game, as `Results.games` has them
    stored: pd.DataFrame  # those of the same that the run stored

    def unlike_stored(self) -> list[int]:
        """The games that have come out differently."""
        now = self.rows.loc[self.stored.index, self.stored.columns]
        return self.stored.index[(now.fillna(-1) != self.stored.fillna(-1)).any(axis=1)].tolist()


@dataclass
class Archive:
    manifest: Manifest
    experiment: Experiment
    store: Store

    def play_again(self, batch: Batch) -> Rerun:
        players, room = seat_players(batch.variant.players), ROOM
        while True:
            table = LoggedTable(batch.variant.rules, players, batch.schedule, room)
            games = watched_finish(table, self.experiment.time_limit)
            if table.happened <= room:
                return self.rerun(batch, games, table.entries())
            room = table.happened

    def changes(self, batch: Batch) -> list[str]:
        """What has changed since the run that could change these games."""
        hashes, then = self.manifest["hashes"], self.manifest["versions"].get("engine")
        found = [
            f"the source or data of {player.name} has changed"
            for player in batch.variant.players
            if player.fingerprint not in hashes.get(player.name, ())
        ]
        if then != engine.ENGINE_VERSION:
            found.append(f"the engine's version was {then!r} and is now {engine.ENGINE_VERSION}")
        return found

    def rerun(self, batch: Batch, games: Games, entries: NDArray[Any]) -> Rerun:
        where = self.experiment, batch.setting, batch.index, batch.schedule, games
        numbers = seating.game_numbers(*where)
        if len(missing := np.setdiff1d(batch.wanted, numbers)):
            first = missing[0] - missing[0] % seating.GAMES_PER_MATCH
            last = numbers[numbers < missing[0]].max()
            since = "".join(f" Since the run, {each}." for each in self.changes(batch))
            has = f"games {first} to {last}" if last > first else f"only game {first}"
            raise InputError(
                f"This run has no game {missing[0]}: that match has {has}. Each match's numbers "
                f"start at a multiple of {seating.GAMES_PER_MATCH}.{since}"
            )
        game_of = numbers[games.number == 0][entries["sitting"]] + entries["number"]
        kept = np.isin(game_of, batch.wanted)
        rows = game_rows(*where).to_pandas().set_index("game").loc[batch.wanted]
        return Rerun(batch, entries[kept], game_of[kept], rows, self._stored(batch))

    def _stored(self, batch: Batch) -> pd.DataFrame:
        seats = self.experiment.settings[batch.setting].seats
        columns = ["game", "winner", *COUNTED, *(f"points_{seat}" for seat in range(seats))]
        blocks = batch.schedule.block
        pieces = [pd.DataFrame(columns=columns, dtype="int64")]
        for chunk in self._chunks:
            holds = (chunk.start <= blocks) & (blocks < chunk.stop)
            if chunk.setting == batch.setting and holds.any():
                try:
                    pieces.append(self.store.rows(chunk, batch.index, columns).to_pandas())
                except RunError:
                    continue  # a game needs no row to be played again
        stored = pd.concat(pieces).set_index("game")
        return stored[stored.index.isin(batch.wanted)]

    @cached_property
    def _chunks(self) -> list[Chunk]:
        return self.store.chunks() if self.experiment.keep_games else []
