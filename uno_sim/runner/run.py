"""A whole run: from an experiment to its tables, in memory or in a results folder."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path

from uno_sim.errors import HouseRuleError, StrategyError
from uno_sim.experiment.model import Experiment, disqualify
from uno_sim.experiment.seating import block_count
from uno_sim.log import say
from uno_sim.results.aggregate.precision import is_precise, looks
from uno_sim.results.aggregate.sums import Chunk, ChunkResult, Sums, Totals
from uno_sim.results.aggregate.tables import Tables
from uno_sim.results.storage.chunks import FolderStore, MemoryStore, Store
from uno_sim.results.storage.folder import ResultsFolder
from uno_sim.results.storage.manifest import Manifest, new_manifest, with_figures_of
from uno_sim.results.storage.table_files import tables_of
from uno_sim.runner.chunking import may_be_brief, missing_chunks, total_games
from uno_sim.runner.compiling import compile_players
from uno_sim.runner.guard import check_stored_games, may_play_differently
from uno_sim.runner.play import play_chunk
from uno_sim.runner.preflight import preflight
from uno_sim.runner.progress import announce, progress_bar
from uno_sim.runner.switch import Switch
from uno_sim.workers.loading.source import printable
from uno_sim.workers.pool import Workers

# Starting workers costs about a second. A run that may be over by then is tried without them.
_HEAD_START_SECONDS = 1.0

Until = Callable[[Sums], bool]


class Stopping:
    """Which settings are finished: at their count, their `precision`, or when `until` says so.

    A run that may stop early takes its chunks in the order of the plan. Whatever workers have
    played beyond the stop is dropped, so neither their number nor their speed changes the answer.
    """

    def __init__(self, totals: Totals, until: Until | None) -> None:
        self._totals, self._until = totals, until
        self.finished: set[int] = set()

    @property
    def may_stop_early(self) -> bool:
        return bool(self._until or self._totals.experiment.precision)

    @property
    def is_over(self) -> bool:
        return len(self.finished) == len(self._totals.experiment.settings)

    def review(self, *settings: int) -> None:
        """Looks at these settings, which have gained chunks."""
        self.finished.update(filter(self._has_enough, settings))

    def _has_enough(self, index: int) -> bool:
        totals, experiment = self._totals, self._totals.experiment
        setting, sums = experiment.settings[index], totals.sums.get(index)
        if not sums:
            return False
        if sums["blocks"] >= block_count(experiment, setting):
            return True
        if self._until:
            return self._until(sums)
        if not experiment.precision or sums["blocks"] not in looks(experiment, setting):
            return False
        # A folder may hold later chunks, from a longer run. They are kept, so it must reach them.
        reached = max(chunk.stop for chunk in totals.chunks if chunk.setting == index)
        return sums["blocks"] == reached and is_precise(experiment, setting, sums)


@dataclass
class Run:
    """Plays what is missing. If an entrant is disqualified, it starts again without that one."""

    entered: Experiment
    workers: Workers
    quiet: bool = False
    until: Until | None = None  # asked after each chunk of a lone setting: is that enough?
    folder: ResultsFolder | None = None

    def execute(self) -> tuple[Tables, Store, Experiment]:
        """The tables, the games, and the experiment without those who were disqualified."""
        reasons = self.folder.disqualified() if self.folder else {}
        while True:
            try:
                return self._attempt(reasons)
            except StrategyError as error:
                if self.entered.on_error != "disqualify" or not self._is_playing(error, reasons):
                    raise self._with_advice(error) from error.__cause__
                reasons[error.player] = printable(str(error))
                if not self.quiet:
                    say(f"Disqualified {error.player}. Starting again without it.")

    def _attempt(self, reasons: dict[str, str]) -> tuple[Tables, Store, Experiment]:
        folder = self.folder
        manifest = folder.manifest(reasons) if folder else new_manifest(self.entered, reasons)
        totals = Totals(with_figures_of(manifest, disqualify(self.entered, reasons)))
        stopping = Stopping(totals, self.until)
        store: Store = MemoryStore(totals.experiment)
        if folder:
            store = self._reopen(folder, manifest, totals, stopping)
        if not stopping.is_over:
            if self.entered.on_error == "disqualify":  # any other run has had its preflight
                preflight(totals.experiment, self.workers.local_jobs, ask=True)
            self._play_missing(totals, store, stopping)
        tables = tables_of(totals, manifest | {"complete": True})
        if folder:
            folder.finish(tables)
        return tables, store, totals.experiment

    def _reopen(
        self, folder: ResultsFolder, manifest: Manifest, totals: Totals, stopping: Stopping
    ) -> Store:
        """Takes up the sound chunks of an earlier run, and sets aside all else that it left."""
        store = FolderStore(folder.path, manifest["key"])
        for played in store.sound_chunks(check_rows=True):
            if self.until and played.chunk.start != totals.blocks()[0]:
                break
            totals.add(played)
        stopping.review(*totals.sums)
        if folder.earlier and totals.chunks:
            self._check(folder.earlier, manifest, totals, store, stopping.is_over)
        if not stopping.is_over or not folder.is_finished(manifest, totals.blocks()):
            folder.begin(manifest)
        folder.keep_only(store, totals.chunks)
        if not self.quiet and not self.until:
            announce(totals.experiment, folder.path, totals.episodes, stopping.is_over)
        return store

    def _check(
        self, earlier: Manifest, manifest: Manifest, totals: Totals, store: FolderStore, over: bool
    ) -> None:
        """Holds stored games against today's code, and notes in `manifest` who is random."""
        assert self.folder
        known = earlier.get("random", [])
        found: list[str] = []
        if not over or may_play_differently(earlier, totals.experiment):
            stored = totals.experiment, store, totals.chunks, self.workers, self.folder.path
            found = check_stored_games(earlier, *stored)
        if known or found:
            manifest["random"] = [*known, *found]
        for name in () if self.quiet else found:
            say(f"Found {name} to be random. From now on this folder checks it by its hash alone.")

    def _play_missing(self, totals: Totals, store: Store, stopping: Stopping) -> None:
        experiment, workers = totals.experiment, self.workers
        games = total_games(experiment) - total_games(experiment, totals.chunks)
        compile_players(experiment, workers.local_jobs, quiet=self.quiet)
        switch = Switch(experiment, 0 if stopping.may_stop_early else games, workers, self.quiet)
        while not stopping.is_over:  # once more if the switch comes part of the way through
            if (playing := switch.applied_to(experiment)) is not experiment:
                compile_players(playing, workers.local_jobs, quiet=self.quiet)
            with (
                progress_bar(experiment, totals.episodes, self.quiet) as bar,
                closing(self._played(playing, totals, stopping, switch)) as results,
            ):
                for played in results:
                    store.add(played)
                    totals.add(played)
                    bar.update(totals.episodes - bar.n)
                    switch.advance(total_games(experiment, [played.chunk]))
                    stopping.review(played.chunk.setting)
                    if stopping.is_over:
                        return

    def _played(
        self, playing: Experiment, totals: Totals, stopping: Stopping, switch: Switch
    ) -> Generator[ChunkResult, None, None]:
        """The missing chunks, until the switch is due. Those under way then are still finished.

        Of several failures it raises the earliest in the plan, whichever worker was quickest.
        """
        stored = frozenset(totals.chunks)

        def wanted() -> Iterator[Chunk]:
            planned = missing_chunks(playing, stored, steady=bool(self.until))
            return (chunk for chunk in planned if chunk.setting not in stopping.finished)

        def results() -> Generator[ChunkResult, None, None]:
            job = partial(play_chunk, playing, self.folder is not None)
            chunks = takewhile(lambda _: not switch.is_due, wanted())
            if self.workers.optional and may_be_brief(playing, totals.episodes):
                end = time.monotonic() + _HEAD_START_SECONDS
                while time.monotonic() < end and (chunk := next(chunks, None)):
                    yield job(chunk)
            yield from self.workers.map(
                job,
                chunks,
                ordered=stopping.may_stop_early,
                on_crash=lambda chunk, error: ChunkResult(chunk, failure=error),
            )

        failures: dict[Chunk, StrategyError] = {}
        with closing(results()) as coming:
            for played in (each for each in coming if each.chunk.setting not in stopping.finished):
                if played.failure:
                    failures[played.chunk] = played.failure
                else:
                    yield played
                due = next(c for c in wanted() if c not in totals.chunks) if failures else None
                if due in failures:
                    raise failures[due]

    def _is_playing(self, error: StrategyError, reasons: dict[str, str]) -> bool:
        variants = (v for setting in self.entered.settings for v in setting.variants)
        entered = any(player.name == error.player for v in variants for player in v.players)
        return entered and error.player not in reasons and not isinstance(error, HouseRuleError)

    def _with_advice(self, error: StrategyError) -> StrategyError:
        if error.game is None:
            return error
        how = "play this again into a folder, with --out DIR or `uno_sim.run`."
        if self.folder:
            how = f"uno-sim replay {_as_typed(self.folder.path)} {error.game} --debug"
        error.args = (f"{error}\n\nTo replay that game in a debugger: {how}",)
        return error


def _as_typed(path: Path) -> str:
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))
