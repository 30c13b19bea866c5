"""Plays the chunks that a store lacks, and adds up their tallies."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from uno_sim.errors import StrategyError
from uno_sim.experiment.model import Experiment
from uno_sim.playing.play import prepare
from uno_sim.running.chunks import Played, add_timings, play_chunk
from uno_sim.running.plan import Chunk, missing_chunks, sittings_in
from uno_sim.running.players import is_quick, seat_players, specs_of
from uno_sim.running.progress import progress_bar, total_sittings
from uno_sim.running.store import FolderStore, Store
from uno_sim.running.tallying import Tally, merge
from uno_sim.running.watchdog import Timings
from uno_sim.running.workers import Workers

Until = Callable[[Tally], bool]

# Starting workers costs about a second. A run that may be over by then is tried without them.
_HEAD_START_SECONDS = 1.0
_FEW_QUICK, _FEW_SLOW = 500_000, 5_000


@dataclass
class Totals:
    """What the chunks so far come to."""

    experiment: Experiment
    chunks: set[Chunk] = field(default_factory=set)
    tallies: dict[int, Tally] = field(default_factory=dict)  # by setting
    timings: Timings = field(default_factory=dict)
    sittings: int = 0

    def add(self, played: Played) -> None:
        setting = played.chunk.setting
        self.chunks.add(played.chunk)
        self.tallies[setting] = merge(self.tallies.get(setting, {}), played.tally)
        self.timings = add_timings(self.timings, played.timings)
        self.sittings += sittings_in(self.experiment, played.chunk)

    def blocks(self) -> list[int]:
        """How many each setting has."""
        return [
            self.tallies.get(i, {}).get("blocks", 0) for i in range(len(self.experiment.settings))
        ]


def play_missing(
    totals: Totals, store: Store, workers: Workers, *, quiet: bool, until: Until | None = None
) -> None:
    """Of several failures it raises the earliest in the plan, whichever worker was quickest."""
    experiment = totals.experiment
    if totals.sittings >= total_sittings(experiment):
        return
    _prepare(experiment)
    stored = frozenset(totals.chunks)
    job = partial(play_chunk, experiment, isinstance(store, FolderStore))
    results = _results(job, totals, workers, ordered=until is not None)
    failures: dict[Chunk, StrategyError] = {}
    with closing(results), progress_bar(experiment, totals.sittings, quiet) as bar:
        for played in results:
            if played.failure:
                failures[played.chunk] = played.failure
            else:
                store.add(played)
                totals.add(played)
                bar.update(totals.sittings - bar.n)
                if until and until(totals.tallies[played.chunk.setting]):
                    return
            if failures:
                due = next(c for c in missing_chunks(experiment, stored) if c not in totals.chunks)
                if due in failures:
                    raise failures[due]


def _prepare(experiment: Experiment) -> None:
    specs = {
        (s.source.fingerprint, s.source.reference, s.compiled): s
        for s in specs_of(*experiment.settings)
    }
    prepare(seat_players(specs.values()))


def _results(
    job: Callable[[Chunk], Played], totals: Totals, workers: Workers, ordered: bool
) -> Generator[Played, None, None]:
    chunks = missing_chunks(totals.experiment, frozenset(totals.chunks))
    if workers.optional and _may_be_brief(totals):
        yield from map(job, _head_start(chunks))
    yield from workers.map(
        job, chunks, ordered=ordered, on_crash=lambda chunk, error: Played(chunk, failure=error)
    )


def _may_be_brief(totals: Totals) -> bool:
    experiment = totals.experiment
    few = _FEW_QUICK if all(map(is_quick, experiment.settings)) else _FEW_SLOW
    return total_sittings(experiment) - totals.sittings < (few // 10 if experiment.matches else few)


def _head_start(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    end = time.monotonic() + _HEAD_START_SECONDS
    while time.monotonic() < end and (chunk := next(chunks, None)):
        yield chunk
