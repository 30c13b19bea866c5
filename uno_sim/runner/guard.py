"""Before a run adds to a folder, some of the stored games are played again and must be the same.

The hashes cover a strategy's source and the data that it declares. This catches the rest: a file
that it reads unannounced, a library that has changed, its own random numbers, or a fault of ours.
Games are compared by their chunk's exact sums, which every folder has, with or without game rows.
"""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from uno_sim.aggregate.released_sums import by_name
from uno_sim.aggregate.totals import Chunk, ChunkResult
from uno_sim.errors import InputError, StrategyError
from uno_sim.experiment.model import Experiment, disqualify
from uno_sim.runner.chunks import play_chunk
from uno_sim.storage.chunks import FolderStore
from uno_sim.storage.manifest import as_json
from uno_sim.workers.pool import Workers

# How long to go on comparing once the first chunk is back: after hashes that agree, and without.
_BRIEF_SECONDS, _THOROUGH_SECONDS = 2.0, 30.0


def check_stored_games(
    experiment: Experiment,
    store: FolderStore,
    chunks: Iterable[Chunk],
    workers: Workers,
    folder: Path,
) -> None:
    """Plays each setting's first chunk again, and raises `InputError` if one has changed."""
    firsts = [own[0] for own in _by_setting(chunks)]
    if changed := first_changed(experiment, store, firsts, workers, _BRIEF_SECONDS):
        labels = experiment.settings[changed.setting].labels
        where = "".join(f" with {name} = {label}" for name, label in labels.items())
        raise InputError(
            f"The games stored in {folder}{where} come out differently when they are played again,"
            " so no games are added to them. A strategy may use a file that is not in its"
            " `data_files`, a library that has changed, or random numbers that are not the view's."
            " Undo the change, choose another --out, or add --overwrite to start afresh."
        )


def repeats(
    entered: Experiment, workers: Workers, store: FolderStore, disqualified: Mapping[str, str]
) -> bool:
    """Whether the stored games are the same again: all of them, or as many as time allows."""
    in_turn = chain.from_iterable(zip_longest(*_by_setting(store.chunks())))
    chunks = [chunk for chunk in in_turn if chunk and chunk.setting < len(entered.settings)]
    playing = disqualify(entered, disqualified)
    try:
        return not first_changed(playing, store, chunks, workers, _THOROUGH_SECONDS)
    except StrategyError:
        return False


def _by_setting(chunks: Iterable[Chunk]) -> list[list[Chunk]]:
    grouped = defaultdict(list)
    for chunk in sorted(chunks):
        grouped[chunk.setting].append(chunk)
    return list(grouped.values())


def first_changed(
    experiment: Experiment,
    store: FolderStore,
    chunks: list[Chunk],
    workers: Workers | None = None,
    seconds: float = math.inf,
) -> Chunk | None:
    """The first whose games are not those stored, of as many as the seconds allow."""
    job = partial(play_chunk, experiment, False)
    if not workers or workers.optional:  # starting them would take longer than these few games
        results = (job(chunk) for chunk in chunks)
    else:
        results = workers.map(
            job, chunks, ordered=True, on_crash=lambda c, error: ChunkResult(c, failure=error)
        )
    end = None
    with closing(results):
        for again in results:
            if again.failure:
                raise again.failure
            stored = store.read(again.chunk, check_rows=False)
            setting = experiment.settings[again.chunk.setting]
            if stored and not _agree(
                by_name(experiment, setting, stored.sums), as_json(again.sums)
            ):
                return again.chunk
            end = end or time.monotonic() + seconds
            if time.monotonic() > end:
                break
    return None


def _agree(stored: Any, again: Any) -> bool:
    """Sums that only one of them has are of figures that came with a later version."""
    if isinstance(stored, dict) and isinstance(again, dict):
        return all(_agree(stored[key], again[key]) for key in stored.keys() & again.keys())
    if isinstance(stored, list) and isinstance(again, list):
        return len(stored) == len(again) and all(map(_agree, stored, again))
    return bool(stored == again)
