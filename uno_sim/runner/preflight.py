"""Gets the strategies ready before any game: their `prepare`, and then the compiler.

It also decides which runs must keep users' code out of the command's own process, since only code
in another process can be stopped whatever it does.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from uno_sim.errors import InputError, StrategyError
from uno_sim.experiment.model import Experiment, PlayerSpec, specs_of
from uno_sim.loading.objects import InlineSource
from uno_sim.loading.references import named_in
from uno_sim.loading.source import Source
from uno_sim.runner.options import RunOptions
from uno_sim.runner.players import seat_players, set_up
from uno_sim.simulator.play import prepare
from uno_sim.workers.pool import Workers
from uno_sim.workers.status import Activity
from uno_sim.workers.timeouts import load_seconds, load_timeout


def workers_for(experiment: Experiment, options: RunOptions, *, saving: bool = False) -> Workers:
    """Where to play an experiment. `saving` says whether its games go to a folder.

    Even one job is a worker process for a tournament of users' files, wherever entrants may be
    disqualified, and wherever a folder depends on a user's own code.
    """
    sources = _sources(specs_of(*experiment.settings))
    users_code = saving and not all(source.installed for source in sources)
    isolated = users_code or _isolates_everyone(experiment)
    return Workers(options.jobs, options.scheduler, isolated=isolated)


def preflight(experiment: Experiment, jobs: int | None = 1) -> None:
    """Runs each strategy's `prepare`, on up to `jobs` local workers where it must be isolated.

    Raises:
        InputError: if a `prepare` raises that, to refuse its input, and nobody can be disqualified.
        StrategyError: if one fails in any other way.
    """
    distinct: dict[tuple[str, str], PlayerSpec] = {}
    for spec in specs_of(*experiment.settings):
        distinct.setdefault((spec.source.reference, repr(spec.params)), spec)
    specs = [s for s in distinct.values() if s.source.summary.prepares or any(named_in(s.params))]
    step = partial(_set_up, load_seconds(experiment.time_limit), experiment.on_error)
    _for_each(step, specs, experiment, jobs)


def compile_players(experiment: Experiment, jobs: int | None = 1) -> None:
    """Compiles what the cache lacks, so that the workers need not each do it.

    Raises:
        StrategyError: if a strategy cannot be compiled.
    """
    specs = specs_of(*experiment.settings)
    distinct = {(s.source.fingerprint, s.source.reference, s.compiled): s for s in specs}
    first, *rest = distinct.values()
    step = partial(_compile, load_seconds(experiment.time_limit))
    for some in ([first], rest):  # the first compiles the engine too, which the rest then load
        _for_each(step, some, experiment, jobs)


def _for_each(
    step: Callable[[PlayerSpec], None],
    specs: Sequence[PlayerSpec],
    experiment: Experiment,
    jobs: int | None,
) -> None:
    """Of several failures it raises the first in the list, whichever worker was quickest."""
    everyone = _isolates_everyone(experiment)
    isolated = [s for s in specs if everyone or any(each.isolated for each in _sources([s]))]
    if isolated:
        with Workers(jobs, isolated=True) as workers:
            list(workers.map(step, isolated))
    done = set(map(id, isolated))
    for spec in specs:
        if id(spec) not in done:
            step(spec)


def _isolates_everyone(experiment: Experiment) -> bool:
    """A class from the caller's own program may be impossible to pickle, so it stays if it can."""
    sources = list(_sources(specs_of(*experiment.settings)))
    inline = any(isinstance(source, InlineSource) for source in sources)
    return experiment.on_error == "disqualify" or (any(s.isolated for s in sources) and not inline)


def _sources(specs: Sequence[PlayerSpec]) -> Iterator[Source]:
    for spec in specs:
        yield spec.source
        yield from (named.found for named in named_in(spec.params))


def _set_up(seconds: float, on_error: str, spec: PlayerSpec) -> None:
    try:
        with load_timeout(Activity(spec.name, "prepare", seconds)):
            set_up(spec, seconds)
    except StrategyError as error:
        if isinstance(error.__cause__, InputError) and on_error != "disqualify":
            raise InputError(str(error)) from None
        raise


def _compile(seconds: float, spec: PlayerSpec) -> None:
    prepare(seat_players([spec], seconds))
