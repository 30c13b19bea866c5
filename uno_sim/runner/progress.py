"""What a run says on standard error while it plays."""

import shutil
import threading
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from uno_sim.experiment.model import Experiment
from uno_sim.log import say, warn
from uno_sim.results.aggregate.sums import episodes_in
from uno_sim.runner.chunking import games_per_episode, total_episodes, whole_settings
from uno_sim.runner.players import is_quick

with warnings.catch_warnings(action="ignore"):  # that a notebook has no widgets
    from tqdm.autonotebook import tqdm  # as `tqdm.auto`, which takes long to import asyncio too

_LONG_RUN = 100_000  # games
_BYTES_A_GAME, _BYTES_A_SEAT = 4.5, 1.5  # as measured, for the Parquet rows
_BYTES_OF_CHOICES = 2.0  # for each seat, where some run as plain Python
_BAR = "{percentage:3.0f}%|{bar}| {n_fmt} of {total_fmt}{unit}, {rate_fmt}, {remaining} left"
_OPEN_ENDED_BAR = "{n_fmt}{unit} so far, {rate_fmt}; it stops at the precision asked for"


def unit_of(experiment: Experiment) -> str:
    return "matches" if experiment.matches else "games"


def announce(experiment: Experiment, folder: Path, done: int, finished: bool) -> None:
    """Says what is left of an old run, and what a long one will take."""
    total, unit = total_episodes(experiment), unit_of(experiment)
    if finished:
        say(f"{folder} already holds all {done:,} {unit}.")
        return
    if experiment.precision:  # its count is only the most that it may play
        if done:
            say(f"{folder} already holds {done:,} {unit}.")
        return
    if done:
        say(f"{folder} already holds {done:,} of the {total:,} {unit}.")
    games, size = (amount * (1 - done / total) for amount in _games_and_bytes(experiment))
    if games >= _LONG_RUN:
        say(f"Playing {total - done:,} {unit}, which need about {_size(size)} in {folder}.")
    if size > (free := shutil.disk_usage(folder).free):
        warn(f"only {_size(free)} is free there. `keep_games: false` needs almost none.")


class Bar(tqdm):
    """A widget in a notebook, and otherwise a line on standard error."""

    _lock = threading.RLock()  # tqdm's own is a semaphore, which Python warns of when a worker ends


def progress_bar(experiment: Experiment, done: int, quiet: bool) -> Any:
    """It shows only once the run has taken a second."""
    total = total_episodes(experiment)
    return Bar(
        total=None if experiment.precision else total,
        initial=done,
        unit=f" {unit_of(experiment)}",
        unit_scale=total >= 1000,  # or 9 of 21 would read "9.00 of 21.0"
        bar_format=_OPEN_ENDED_BAR if experiment.precision else _BAR,
        dynamic_ncols=True,
        delay=1,
        smoothing=0.05,
        miniters=1,
        mininterval=0.5,
        disable=quiet,
    )


def count_down(names: Sequence[str], done: Iterator[str], quiet: bool) -> None:
    """Shows which of these are left to compile, until all are `done`."""
    left = list(names)
    with Bar(
        desc=", ".join(dict.fromkeys(left)),
        total=len(left),
        bar_format="{n_fmt} of {total_fmt} compiled; left: {desc}",
        dynamic_ncols=True,
        leave=False,
        miniters=1,
        mininterval=0,
        disable=quiet or len(left) < 2,
    ) as bar:
        for name in done:
            left.remove(name)
            bar.desc = ", ".join(dict.fromkeys(left)) or "nothing"
            bar.update()


def _games_and_bytes(experiment: Experiment) -> tuple[float, float]:
    games = size = 0.0
    for setting, whole in zip(experiment.settings, whole_settings(experiment), strict=True):
        own = episodes_in(experiment, whole) * games_per_episode(experiment, setting)
        games += own
        by_seat = _BYTES_A_SEAT if is_quick(setting) else _BYTES_A_SEAT + _BYTES_OF_CHOICES
        size += own * (_BYTES_A_GAME + by_seat * setting.seats if experiment.keep_games else 0.1)
    return games, size


def _size(size: float) -> str:
    unit, scale = next(((u, s) for u, s in (("TB", 1e12), ("GB", 1e9)) if size >= s), ("MB", 1e6))
    return f"{float(f'{max(size / scale, 1):.2g}'):,g} {unit}"
