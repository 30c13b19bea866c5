"""Plays a run's games again, and holds them against what the run stored."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uno_sim.aggregate.totals import Chunk
from uno_sim.engine.enums import Event
from uno_sim.errors import InputError, RunError
from uno_sim.experiment import seating
from uno_sim.experiment.figures import counters_of, is_on
from uno_sim.experiment.model import Experiment
from uno_sim.loading.house_rules import hash_key
from uno_sim.metrics import COUNTED
from uno_sim.replays.selections import Selection
from uno_sim.runner.corrections import corrected, correction_to
from uno_sim.runner.guard import first_changed
from uno_sim.runner.play import play_variant
from uno_sim.runner.players import seat_players
from uno_sim.simulator.recorders.log import EventLog
from uno_sim.simulator.schedule import Games
from uno_sim.storage.chunks import FolderStore, Store
from uno_sim.storage.game_rows import game_rows
from uno_sim.storage.identity import source_changes
from uno_sim.storage.manifest import Manifest, new_manifest, with_figures_of

ROOM = 2**22  # events: enough for most batches, and memory that is not written costs nothing


@dataclass(frozen=True)
class Rerun:
    selection: Selection
    entries: NDArray[Any]  # the log of the wanted games, game by game
    sizes: NDArray[np.intp]  # [wanted game]: how many of the entries are its
    rows: pd.DataFrame  # by game, as `Results.games` has them
    stored: pd.DataFrame  # those of the same that the run stored

    def unlike_stored(self) -> list[int]:
        """The games that have come out differently."""
        now = self.rows.loc[self.stored.index, self.stored.columns]
        return self.stored.index[(now.fillna(-1) != self.stored.fillna(-1)).any(axis=1)].tolist()


def _holds(chunk: Chunk, selection: Selection) -> bool:
    blocks = selection.schedule.block
    within = (chunk.start <= blocks) & (blocks < chunk.stop)
    return chunk.setting == selection.setting and bool(within.any())


@dataclass
class Archive:
    manifest: Manifest
    experiment: Experiment
    store: Store

    def play_again(self, selection: Selection) -> Rerun:
        players, room = seat_players(selection.variant.players), ROOM
        while True:
            log, variant = EventLog(room, brief=True), selection.variant
            played = play_variant(
                self.experiment, variant, selection.schedule, players=players, recorder=log
            )
            if log.happened <= room:
                return self.rerun(selection, played.games, log.entries())
            room = log.happened

    def changes(self, selection: Selection) -> list[str]:
        """What has changed since the run that could change these games."""
        now, names = self._manifest_now, {player.name for player in selection.variant.players}
        names |= {hash_key(rule.name) for rule in selection.variant.rules.house_rules}
        hashes = {name: each for name, each in now["hashes"].items() if name in names}
        return source_changes(self.manifest, now | {"hashes": hashes})

    def rerun(self, selection: Selection, games: Games, entries: NDArray[Any]) -> Rerun:
        where = self.experiment, selection.setting, selection.index, selection.schedule, games
        numbers = seating.game_numbers(*where)
        rows = game_rows(*where).to_pandas().set_index("game")
        self._refuse_if_corrected(selection, rows)
        if len(missing := selection.wanted[~np.isin(selection.wanted, numbers)]):
            first = missing[0] - missing[0] % seating.GAMES_PER_MATCH
            last = numbers[numbers < missing[0]].max()
            since = "".join(f" Since the run, {each}." for each in self.changes(selection))
            has = f"games {first} to {last}" if last > first else f"only game {first}"
            raise InputError(
                f"This run has no game {missing[0]}: that match has {has}. Each match's numbers "
                f"start at a multiple of {seating.GAMES_PER_MATCH}.{since}"
            )
        sizes = np.diff(np.flatnonzero(entries["event"] == Event.ENDED), prepend=-1)
        if not (kept := np.isin(numbers, selection.wanted)).all():
            entries, sizes = entries[kept.repeat(sizes)], sizes[kept]
        rows = rows.loc[selection.wanted]
        return Rerun(selection, entries, sizes, rows, self._stored(selection))

    def _refuse_if_corrected(self, selection: Selection, rows: pd.DataFrame) -> None:
        """Without stored rows, the sums of the chunks that hold these games must tell."""
        seats = self.experiment.settings[selection.setting].seats
        correction = correction_to(self.manifest, selection.variant.rules, seats)
        if not correction or self.changes(selection) or not isinstance(self.store, FolderStore):
            return
        if len(stored := self._stored(selection)):
            now = rows.reindex(stored.index)[stored.columns]
            has_changed = (now.fillna(-1) != stored.fillna(-1)).any(axis=None)
        else:
            chunks = [chunk for chunk in self.store.chunks() if _holds(chunk, selection)]
            has_changed = first_changed(self._as_stored, self.store, chunks) is not None
        if has_changed:
            raise corrected("Games of this run", correction, "So they cannot be shown again.")

    def _stored(self, selection: Selection) -> pd.DataFrame:
        seats = self.experiment.settings[selection.setting].seats
        counted = [name for name in counters_of(self._as_stored) if name in COUNTED]
        by_seat = ["points", "place"] if is_on(self.experiment, "play_on") else ["points"]
        columns = ["game", "winner", *counted, *(f"{n}_{s}" for n in by_seat for s in range(seats))]
        pieces = [pd.DataFrame(columns=columns, dtype="int64")]
        for chunk in self._chunks:
            if _holds(chunk, selection):
                try:
                    pieces.append(self.store.rows(chunk, selection.index, columns).to_pandas())
                except RunError:
                    continue  # a game needs no row to be played again
        stored = pd.concat(pieces).set_index("game")
        return stored[stored.index.isin(selection.wanted)]

    @cached_property
    def _as_stored(self) -> Experiment:
        return with_figures_of(self.manifest, self.experiment)

    @cached_property
    def _manifest_now(self) -> Manifest:
        return new_manifest(self.experiment, {})

    @cached_property
    def _chunks(self) -> list[Chunk]:
        return self.store.chunks() if self.experiment.keep_games else []
