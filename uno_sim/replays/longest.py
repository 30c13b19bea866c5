"""Finds a run's longest game, whether or not it kept a row for each."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from uno_sim.aggregate.totals import Chunk
from uno_sim.errors import InputError, RunError
from uno_sim.experiment import seating
from uno_sim.replays.rerun import Archive
from uno_sim.runner.plan import missing_chunks
from uno_sim.runner.play import play_variant
from uno_sim.storage.chunks import FolderStore


def longest_game(archive: Archive, lengths: pd.DataFrame) -> int:
    """Of several with the most turns, the first in the first variant that has one."""
    if lengths.empty:
        raise InputError("This run has no games yet.")
    row = lengths.iloc[[lengths["turns"].argmax()]].to_dict("records")[0]
    setting, variant = next(
        (s, v)
        for s, each in enumerate(archive.experiment.settings)
        for v, own in enumerate(each.variants)
        if all(row[name] == label for name, label in own.labels.items())
    )
    for chunk in _chunks_to_search(archive, setting, variant, row["turns"]):
        games, turns = _lengths_in(archive, chunk, variant)
        if (turns == row["turns"]).any():
            return int(games[turns == row["turns"]][0])
    raise RunError(
        f"The longest game had {row['turns']:,} turns, but no game has that many when played again:"
        " a strategy or the engine has changed since the run."
    )


def _chunks_to_search(archive: Archive, setting: int, variant: int, turns: int) -> Iterator[Chunk]:
    """A folder's sums say which chunk has a game of that length. In memory it could be any."""
    if isinstance(archive.store, FolderStore):
        for played in archive.store.sound_chunks(check_rows=False):
            here = played.chunk.setting == setting
            if here and str(turns) in played.sums["variants"][variant]["lengths"]:
                yield played.chunk
    else:
        chunks = archive.store.chunks() or missing_chunks(archive.experiment)
        yield from (chunk for chunk in chunks if chunk.setting == setting)


def _lengths_in(archive: Archive, chunk: Chunk, index: int) -> tuple[NDArray[Any], NDArray[Any]]:
    experiment = archive.experiment
    if experiment.keep_games:
        rows = archive.store.rows(chunk, index, ["game", "turns"])
        return rows["game"].to_numpy(), rows["turns"].to_numpy()
    setting = experiment.settings[chunk.setting]
    variant = setting.variants[index]
    schedule = seating.schedule(experiment, setting, variant, chunk.blocks)
    games = play_variant(experiment, variant, schedule).games
    numbers = seating.game_numbers(experiment, chunk.setting, index, schedule, games)
    return numbers, games.figures["turns"]
