"""Plays a run's games again, and holds them against what the run stored.

A player whose choices were stored follows those: it is not asked, and its file is not read. The
rest of the table plays from the seed. Each game must then agree with its stored row. Where a run
kept no rows, the whole chunk is played again first and must agree with its sums. A game that comes
out otherwise is refused, and never shown.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uno_sim.engine.enums import Event
from uno_sim.errors import InputError, RunError
from uno_sim.experiment import seating
from uno_sim.experiment.figures import counters_of, is_on
from uno_sim.experiment.model import Experiment, PlayerSpec, Variant, specs_of
from uno_sim.players.simulator.recorders.choices import Choices, Following
from uno_sim.players.simulator.recorders.log import EventLog
from uno_sim.players.simulator.schedule import Games, Schedule
from uno_sim.results.aggregate.sums import Chunk, ChunkResult
from uno_sim.results.storage.chunks import FolderStore, Store
from uno_sim.results.storage.game_rows import game_rows
from uno_sim.results.storage.identity import source_changes
from uno_sim.results.storage.manifest import Manifest, new_manifest, with_figures_of
from uno_sim.results.storage.reload import reload, with_code_of_only
from uno_sim.rules.metrics import COUNTED
from uno_sim.runner.chunking import games_per_episode, missing_chunks, total_games
from uno_sim.runner.corrections import corrected, correction_to, is_uncorrected
from uno_sim.runner.guard import may_play_differently, same_games
from uno_sim.runner.play import play_chunk, play_variant, with_stand_ins
from uno_sim.runner.switch import Switch
from uno_sim.workers.loading.house_rules import hash_key
from uno_sim.workers.pool import Workers

ROOM = 2**22  # events: enough for most batches, and memory that is not written costs nothing
_MOST_GAMES = 4096  # played at once, which bounds the memory that their log takes


@dataclass(frozen=True)
class Selection:
    """Some games of one variant and one chunk. Playing one inside a match takes the whole match."""

    setting: int
    index: int  # of the variant in its setting
    variant: Variant  # for its rules and names: its players may have no code
    chunk: Chunk | None  # None if the run has not stored these games
    episodes: NDArray[np.int64]  # their numbers in the variant
    schedule: Schedule
    wanted: NDArray[np.int64]  # the games' numbers

    def variant_in(self, experiment: Experiment) -> Variant:
        return experiment.settings[self.setting].variants[self.index]

    def names_by_seat(self) -> list[str]:
        """The players of the first episode."""
        return [self.variant.players[player].name for player in self.schedule.seating[0]]


@dataclass(frozen=True)
class Rerun:
    selection: Selection
    entries: NDArray[Any]  # the log of the wanted games, game by game
    sizes: NDArray[np.intp]  # [wanted game]: how many of the entries are its
    rows: pd.DataFrame  # by game, as `Results.games` has them
    has_stored_rows: bool  # which it agrees with
    changes: list[str]  # since the run, in the code that has played them
    whole_log: NDArray[Any]  # with the other games of their matches


class Archive:
    """A run's stored games. `played` is its experiment, if that is still at hand."""

    def __init__(
        self, manifest: Manifest, store: Store, folder: Path | None, played: Experiment | None
    ) -> None:
        self._manifest, self._store, self._folder, self._played = manifest, store, folder, played
        self._loaded: dict[frozenset[str], Experiment] = {}
        self._changes: dict[frozenset[str], list[str]] = {}
        self._switched: dict[frozenset[str], tuple[int, Experiment]] = {}
        self._games_wanted = 0
        self._latest: ChunkResult | None = None
        self.experiment = self.with_code_of([])

    def with_code_of(self, players: Iterable[PlayerSpec]) -> Experiment:
        """The experiment, in which at least these players can be seated."""
        names = frozenset(each.name for each in players)
        if names not in self._loaded:
            self._loaded[names] = self._played or reload(
                with_code_of_only(self._manifest, names), self._folder
            )
        return self._loaded[names]

    def selections(self, games: Sequence[int]) -> Iterator[Selection]:
        """`games` are in rising order, without repeats.

        Raises:
            InputError: for a number beyond the run.
        """
        experiment, self._games_wanted = self.experiment, len(games)
        for game in (*games[:1], *games[-1:]):
            seating.locate(experiment, game)  # before a number too large for NumPy gets there
        numbers = np.array(games, np.int64)
        settings, variants, episodes, _ = seating.split_numbers(experiment, numbers)
        parts = np.zeros_like(numbers)
        for index in np.unique(settings):
            here = settings == index
            parts[here] = self._part_starts(index, episodes[here])
        keys = np.stack([variants, parts, settings])
        order = np.lexsort(keys)
        breaks = np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1
        for group in np.split(order, breaks) if len(order) else ():
            # Settings can differ in how far their last block goes beyond the count.
            setting, index, *_ = seating.locate(experiment, int(numbers[group[-1]]))
            yield self._selection(setting, index, np.unique(episodes[group]), numbers[group])

    def noted_blocks(self, setting: int, index: int, blocks: range) -> Selection | None:
        """As many of a variant's blocks, from the first, as one chunk has stored choices for."""
        chunk = self._chunk_with(setting, blocks.start)
        stored = chunk and self._read(chunk)
        if not stored or not stored.choices or not stored.choices[index]:
            return None
        size = seating.block_size(self.experiment, self.experiment.settings[setting])
        episodes = np.arange(blocks.start * size, min(blocks.stop, stored.chunk.stop) * size)
        return self._selection(setting, index, episodes, np.zeros(0, np.int64))

    def play(self, selection: Selection, **options: Any) -> Games:
        """All the games of its episodes. `options` are the `Simulator`'s, such as a `recorder`.

        Raises:
            InputError: if they are not those that the run played.
        """
        games = self._play(selection, **options)
        self._checked_rows(selection, games)
        return games

    def play_again(self, selection: Selection) -> Rerun:
        """The same, with the events of the wanted games."""
        room = ROOM
        while True:
            games = self._play(selection, recorder=(log := EventLog(room, brief=True)))
            if log.happened <= room:
                return self.rerun(selection, games, log.entries())
            room = log.happened

    def choices_for(self, selection: Selection) -> Choices | None:
        """Those of its episodes, if any were stored."""
        stored = selection.chunk and self._read(selection.chunk)
        if stored and not self.experiment.keep_games and self._may_differ:
            stored = self._played_again(stored.chunk)
        if not stored or not stored.choices or not (choices := stored.choices[selection.index]):
            return None
        size = seating.block_size(self.experiment, self.experiment.settings[selection.setting])
        return choices.of_episodes(selection.episodes - stored.chunk.start * size)

    def rerun(self, selection: Selection, games: Games, entries: NDArray[Any]) -> Rerun:
        """The wanted games among those played. Raises `InputError` if one is unlike its row."""
        rows, has_rows = self._checked_rows(selection, games)
        numbers = rows.index.to_numpy()
        if len(missing := selection.wanted[~np.isin(selection.wanted, numbers)]):
            first = missing[0] - missing[0] % seating.GAMES_PER_MATCH
            last = numbers[numbers < missing[0]].max()
            has = f"games {first} to {last}" if last > first else f"only game {first}"
            raise InputError(
                f"This run has no game {missing[0]}: that match has {has}. Each match's numbers "
                f"start at a multiple of {seating.GAMES_PER_MATCH}."
            )
        sizes = np.diff(np.flatnonzero(entries["event"] == Event.ENDED), prepend=-1)
        whole_log = entries
        if not (kept := np.isin(numbers, selection.wanted)).all():
            entries, sizes = entries[kept.repeat(sizes)], sizes[kept]
        return Rerun(
            selection,
            entries,
            sizes,
            rows.loc[selection.wanted],
            has_rows,
            self._changes_to(selection),
            whole_log,
        )

    def longest_game(self, lengths: pd.DataFrame) -> int:
        """Of several with the most turns, the first in the first variant that has one."""
        if lengths.empty:
            raise InputError("This run has no games yet.")
        row = lengths.iloc[[lengths["turns"].argmax()]].to_dict("records")[0]
        setting, variant = next(
            (s, v)
            for s, each in enumerate(self.experiment.settings)
            for v, own in enumerate(each.variants)
            if all(row[name] == label for name, label in own.labels.items())
        )
        for chunk in self._chunks_to_search(setting, variant, row["turns"]):
            if (rows := self._stored_rows(chunk, variant, ["game", "turns"])) is None:
                rows = self._rows_played_again(chunk, variant, ["game", "turns"])
            if len(found := rows["game"][rows["turns"] == row["turns"]]):
                return int(found.iloc[0])
        raise self._not_the_same("The longest game", setting)

    def _play(self, selection: Selection, **options: Any) -> Games:
        choices = self.choices_for(selection)
        experiment = self._playing(_not_followed(selection.variant, choices), self._games_wanted)
        variant = selection.variant_in(experiment)
        players = with_stand_ins(experiment, variant, choices.players if choices else ())
        options |= {"players": players, "tape": choices and Following(choices)}
        return play_variant(experiment, variant, selection.schedule, **options).games

    def _checked_rows(self, selection: Selection, games: Games) -> tuple[pd.DataFrame, bool]:
        """The games' rows, and whether the run had rows of its own for them to agree with."""
        where = self.experiment, selection.setting, selection.index, selection.schedule, games
        rows = game_rows(*where).to_pandas().set_index("game")
        stored, has_rows = self._rows(selection)
        each = seating.GAMES_PER_MATCH if self.experiment.matches else 1
        stored = stored[(stored.index // each).isin(rows.index // each)]
        now = rows[stored.columns].reindex(stored.index)
        if len(unlike := stored.index[(now.fillna(-1) != stored.fillna(-1)).any(axis=1)]):
            changes = self._changes_to(selection)
            raise self._not_the_same(f"Game {unlike[0]}", selection.setting, changes)
        return rows, has_rows

    def _changes_to(self, selection: Selection) -> list[str]:
        """What has changed since the run that could change these games."""
        asked = _not_followed(selection.variant, self.choices_for(selection))
        rules = (hash_key(rule.name) for rule in selection.variant.rules.house_rules)
        names = frozenset([*rules, *(each.name for each in asked)])
        if names not in self._changes:
            now = new_manifest(self.with_code_of(asked), {})
            hashes = {name: each for name, each in now["hashes"].items() if name in names}
            self._changes[names] = source_changes(self._manifest, now | {"hashes": hashes})
        return self._changes[names]

    def _chunks_to_search(self, setting: int, variant: int, turns: int) -> Iterator[Chunk]:
        """A folder's sums say which chunk has a game of that length. In memory it could be any."""
        if isinstance(self._store, FolderStore):
            for played in self._store.sound_chunks(check_rows=False):
                here = played.chunk.setting == setting
                if here and str(turns) in played.sums["variants"][variant]["lengths"]:
                    yield played.chunk
        else:
            chunks = self._chunks or missing_chunks(self.experiment)
            yield from (chunk for chunk in chunks if chunk.setting == setting)

    def _part_starts(self, index: int, episodes: NDArray[np.int64]) -> NDArray[np.int64]:
        """For each of a setting's episodes, the first of those that may be played with it."""
        setting = self.experiment.settings[index]
        blocks = (end for each in self._chunks if each.setting == index for end in each[1:])
        bounds = np.unique([0, *blocks]) * seating.block_size(self.experiment, setting)
        most = max(1, _MOST_GAMES // games_per_episode(self.experiment, setting))
        return episodes - (episodes - bounds[bounds.searchsorted(episodes, "right") - 1]) % most

    def _selection(
        self, setting: int, index: int, episodes: NDArray[np.int64], games: NDArray[np.int64]
    ) -> Selection:
        own = self.experiment.settings[setting]
        size, variant = seating.block_size(self.experiment, own), own.variants[index]
        blocks = range(episodes[0] // size, episodes[-1] // size + 1)
        whole = seating.schedule(self.experiment, own, variant, blocks)
        schedule = whole.of_episodes(episodes - blocks.start * size)
        chunk = self._chunk_with(setting, blocks.start)
        return Selection(setting, index, variant, chunk, episodes, schedule, games)

    def _chunk_with(self, setting: int, block: int) -> Chunk | None:
        return next((c for c in self._chunks if c.setting == setting and block in c.blocks), None)

    def _playing(self, asked: list[PlayerSpec], games: int) -> Experiment:
        """With these players' code, which is compiled if so many games repay that."""
        names = frozenset(each.name for each in asked)
        if games > self._switched.get(names, (-1,))[0]:
            experiment = self.with_code_of(asked)
            switch = Switch(experiment, games, Workers(1), quiet=True)
            self._switched[names] = games, switch.applied_to(experiment)
        return self._switched[names][1]

    def _read(self, chunk: Chunk) -> ChunkResult | None:
        if not self._latest or self._latest.chunk != chunk:
            self._latest = self._store.read(chunk, check_rows=False)
        return self._latest

    def _rows(self, selection: Selection) -> tuple[pd.DataFrame, bool]:
        """What its chunk's games must agree with, and whether those are the run's own rows."""
        seats = self.experiment.settings[selection.setting].seats
        counted = [name for name in counters_of(self._as_stored) if name in COUNTED]
        by_seat = ["points", "place"] if is_on(self.experiment, "play_on") else ["points"]
        columns = ["game", "winner", *counted, *(f"{n}_{s}" for n in by_seat for s in range(seats))]
        rows, chunk = pd.DataFrame(columns=columns, dtype="int64"), selection.chunk
        stored = self._stored_rows(chunk, selection.index, columns) if chunk else None
        if stored is not None:
            rows = stored
        elif chunk and self._may_differ:
            rows = self._rows_played_again(chunk, selection.index, columns)
        return rows.set_index("game"), stored is not None

    def _stored_rows(self, chunk: Chunk, index: int, columns: list[str]) -> pd.DataFrame | None:
        if self.experiment.keep_games:
            with suppress(RunError):  # the file is lost, but the sums can still vouch for the games
                return self._store.rows(chunk, index, columns).to_pandas()
        return None

    def _rows_played_again(self, chunk: Chunk, index: int, columns: list[str]) -> pd.DataFrame:
        setting = self.experiment.settings[chunk.setting]
        schedule = seating.schedule(self.experiment, setting, setting.variants[index], chunk.blocks)
        games = self._played_again(chunk).games[index]
        rows = game_rows(self.experiment, chunk.setting, index, schedule, games)
        return rows.select(columns).to_pandas()

    def _played_again(self, chunk: Chunk) -> ChunkResult:
        """A whole chunk with its games, which agree with its stored sums."""
        stored = self._read(chunk) if chunk in self._chunks else None
        if stored and stored.games:
            return stored
        given = stored.choices if stored else []
        variants = self.experiment.settings[chunk.setting].variants
        asked = [each for pair in zip_longest(variants, given) for each in _not_followed(*pair)]
        if random := [each.name for each in asked if each.name in self._manifest.get("random", ())]:
            raise InputError(
                f"{random[0]} is random, and its choices in these games were not stored. Under"
                " `keep_games: false` only those of the first games are."
            )
        games = max(total_games(self.experiment, [chunk]), self._games_wanted)
        experiment = replace(self._playing(asked, games), keep_games=True)
        again = play_chunk(experiment, False, chunk, given)
        if again.failure:
            raise again.failure
        if stored and not same_games(stored, again):
            raise self._not_the_same("This part of the run", chunk.setting)
        self._latest = again
        return again

    def _not_the_same(self, what: str, index: int, changes: Sequence[str] = ()) -> InputError:
        opening = f"{what} comes out differently when it is played again."
        if changes:
            return InputError(f"{opening} Since the run, {' and '.join(changes)}.")
        setting = self.experiment.settings[index]
        if is_uncorrected(self._manifest):  # which stored no choices, so all its code has run
            setting = self.with_code_of(specs_of(setting)).settings[index]
        for variant in setting.variants:
            if correction := correction_to(self._manifest, variant, setting.seats):
                return corrected("Games of this run", correction, "So they cannot be shown again.")
        return InputError(
            f"{opening} A house rule, or a strategy whose choices were not stored, may use random"
            " numbers of its own or a file that has changed. Or uno-sim has changed since the run."
        )

    @cached_property
    def _as_stored(self) -> Experiment:
        return with_figures_of(self._manifest, self.experiment)

    @cached_property
    def _may_differ(self) -> bool:
        return may_play_differently(self._manifest, self.experiment)

    @cached_property
    def _chunks(self) -> list[Chunk]:
        return self._store.chunks()


def _not_followed(variant: Variant, choices: Choices | None) -> list[PlayerSpec]:
    followed = choices.players if choices else ()
    return [spec for place, spec in enumerate(variant.players) if place not in followed]
