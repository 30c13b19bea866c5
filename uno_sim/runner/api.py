"""`run`, `simulate` and `load`."""

import os
import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import Experiment
from uno_sim.log import warn
from uno_sim.results.storage.chunks import FolderStore
from uno_sim.results.storage.folder import ResultsFolder, find_folder, with_stored_count
from uno_sim.results.storage.manifest import is_manifest, new_manifest, read_manifest
from uno_sim.results.storage.output import OutputFolder
from uno_sim.results.storage.reload import read_to_run
from uno_sim.results.storage.table_files import read_tables
from uno_sim.runner.guard import repeats
from uno_sim.runner.options import PathLike, RunOptions
from uno_sim.runner.other_decks import try_other_decks
from uno_sim.runner.preflight import preflight, workers_for
from uno_sim.runner.results import Results
from uno_sim.runner.run import Run, Until


def run(
    experiment: PathLike | Mapping[str, Any],
    *,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    overwrite: bool = False,
    report: bool = True,
    quiet: bool = False,
    **overrides: Any,
) -> Results:
    """Plays an experiment or a tournament, from a file or a mapping, into a results folder.

    If the folder holds part of the same experiment, only what is missing is played.

    Args:
        experiment: the file or the mapping; or a results folder or its manifest, to repeat it.
        out: the folder. By default, the matching or first free of `results/NAME`, `NAME-2`, …
        jobs: how many worker processes. By default, one for each core.
        scheduler: the address or the client of a Dask cluster to play on.
        overwrite: remove what uno-sim wrote in the folder before, and start afresh.
        report: write `report.html` and `plots/`.
        quiet: show no progress.
        overrides: keys that replace the file's, as `--set` does: `games=1000, stacking="none"`.
    """
    options = RunOptions(out, jobs, scheduler, overwrite, report, quiet)
    return play_experiment(read_to_run(experiment, overrides), options)


def simulate(
    players: Any = None,
    *,
    jobs: int | None = None,
    scheduler: Any = None,
    quiet: bool = False,
    **keys: Any,
) -> Results:
    """Plays an experiment in memory, and writes nothing.

    `players` holds names, files, strategy classes or instances, or mappings as in a file, and
    `keys` are the file's other keys, such as `games`, `seats`, `rules`, `seed` and `vary`. The
    other arguments are as for `run`. With `jobs=1` everything runs in this process, where a
    debugger can reach it, unless entrants may be disqualified.
    """
    options = RunOptions(jobs=jobs, scheduler=scheduler, quiet=quiet)
    in_process = options.jobs == 1 and scheduler is None
    read = read_experiment({"players": players, **keys}, tournament=None, in_process=in_process)
    return play_experiment(read, options, save=False)


def load(path: PathLike) -> Results:
    """Opens a results folder, or the one that an experiment file made.

    Opening a folder runs no code from it. Opening by the file imports the strategies that it names.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"load takes the path of a folder or a file, not {parse.shown(path)}.")
    folder = Path(path).expanduser()
    if not folder.exists():
        raise InputError(f"There is no results folder or experiment file at {folder}.")
    if is_manifest(folder):
        folder = folder.parent
    elif folder.is_file():
        wanted = new_manifest(read_experiment(folder, tournament=None), {})
        folder = find_folder(wanted, near=folder.parent)
    manifest = read_manifest(folder)
    tables = read_tables(folder, manifest)
    if not manifest["complete"]:
        message = f"{folder} is an unfinished run: its tables cover only the games played so far."
        warnings.warn(message, stacklevel=2)
    return Results(tables, FolderStore(folder, manifest["key"]), folder)


def play_experiment(
    experiment: Experiment,
    options: RunOptions,
    *,
    save: bool = True,
    until: Until | None = None,
    within: OutputFolder | None = None,
) -> Results:
    """What every command that makes tables comes down to. `until` may end the run early.

    `within` is a folder that the caller has claimed, for the results to go into.
    """
    if within:
        experiment = with_stored_count(experiment, within.path)
    warn(*experiment.warnings)
    if experiment.on_error != "disqualify":
        preflight(experiment, options.jobs, ask=True)  # before a folder is made or cleared
    # A cluster's own processes are shared, and cannot say whose code has crashed them.
    with workers_for(experiment, options, saving=save or options.scheduler is not None) as workers:
        if not save:
            tables, store, played = Run(experiment, workers, options.quiet, until).execute()
            return Results(tables, store, None, played)
        check = partial(repeats, experiment, workers)
        folder = ResultsFolder(experiment, options.out, options.overwrite, check, within)
        if experiment.on_error != "disqualify" and not folder.goes_on():
            try_other_decks(experiment, workers, options.quiet)
        with folder.claimed() as path:
            tables, store, played = Run(experiment, workers, options.quiet, until, folder).execute()
            results = Results(tables, store, path, played)
            if options.report:
                from uno_sim.report.html import write_report

                write_report(results)
            return results
