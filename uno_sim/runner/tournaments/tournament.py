"""`tournament`: ratings for a field of strategies."""

from collections.abc import Mapping
from typing import Any

from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import Experiment
from uno_sim.runner.api import play_experiment
from uno_sim.runner.options import PathLike, RunOptions
from uno_sim.runner.results import Results
from uno_sim.workers.loading.find import is_experiment_file


def tournament(
    entrants: Any,
    *,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    overwrite: bool = False,
    report: bool = True,
    quiet: bool = False,
    **keys: Any,
) -> Results:
    """Rates strategies against each other. See `ratings` and `head_to_head` on what it returns.

    `entrants` lists names, files, folders, globs, strategy classes or instances, or mappings as in
    a file; as with `simulate`, nothing is written unless `out` is given. Or it is a tournament
    file, or its mapping, which as with `run` is played into a folder.

    `keys` are those of the file, such as `games`, `seats`, `rules`, `vary` and `on_error`. The
    other arguments are as for `run`.
    """
    options = RunOptions(out, jobs, scheduler, overwrite, report, quiet)
    described = is_experiment_file(entrants) or isinstance(entrants, Mapping)
    if described:
        read = read_experiment(entrants, keys, tournament=True)
    else:
        read = read_entrants(entrants, keys)
    return play_experiment(read, options, save=described or out is not None)


def read_entrants(
    entrants: Any, keys: Mapping[str, Any], overrides: Mapping[str, Any] | None = None
) -> Experiment:
    return read_experiment({"entrants": entrants, **keys}, overrides, tournament=True)
