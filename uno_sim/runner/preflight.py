"""Gets strategies and house rules ready before any game, and before a folder is made or cleared.

It also decides which runs must keep users' code out of the command's own process, since only code
in another process can be stopped whatever it does.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from uno_sim.errors import InputError, StrategyError, UnsupportedRules
from uno_sim.experiment.model import Experiment, Variant, code_of
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import refuse_unplayable
from uno_sim.runner.chunking import may_be_brief
from uno_sim.runner.options import RunOptions
from uno_sim.runner.play import in_variant
from uno_sim.runner.players import Spec, activity_of, set_up
from uno_sim.workers.blame import reraise_unless_users
from uno_sim.workers.isolation import OwnDirectory
from uno_sim.workers.kept import BUILT_IN
from uno_sim.workers.loading.objects import InlineSource
from uno_sim.workers.loading.references import named_in
from uno_sim.workers.loading.source import Source
from uno_sim.workers.pool import Workers
from uno_sim.workers.timeouts import load_seconds, load_timeout

Task = TypeVar("Task")
Result = TypeVar("Result")


def workers_for(experiment: Experiment, options: RunOptions, *, saving: bool = False) -> Workers:
    """Where to play an experiment. `saving` says whether its games go to a folder.

    Even one job is a worker process for a tournament of users' files, wherever entrants may be
    disqualified, and wherever a folder depends on a user's own code.
    """
    specs = code_of(*experiment.settings)
    sources = [*sources_of(specs), *(each for spec in specs for each in named_in(spec.params))]
    users_code = saving and not all(source.installed for source in sources)
    isolated = users_code or _isolates_everyone(experiment)
    kept = [source.kept for source in sources if source.kept is not BUILT_IN]
    return Workers(options.jobs, options.scheduler, isolated=isolated, run_of=kept)


def start_workers(experiment: Experiment, options: RunOptions) -> None:
    """Starts those that a long run will need, so that they get ready while this process does."""
    if options.scheduler is None and options.jobs != 1 and not may_be_brief(experiment):
        modules = ["uno_sim.runner.play", "llvmlite.binding"]
        if experiment.keep_games:
            modules += ["uno_sim.results.storage.game_rows", "pyarrow.parquet"]
        Workers(options.jobs).start(modules)


def preflight(experiment: Experiment, jobs: int | None = 1, *, ask: bool = False) -> None:
    """Runs each `prepare`, on up to `jobs` local workers where it must be isolated.

    With `ask`, each strategy's `cannot_play` is asked about every variant that seats it.

    Raises:
        InputError: if a `prepare` raises that, to refuse its input, and nobody can be disqualified.
        UnsupportedRules: for the first that says it cannot play a variant.
        StrategyError: if one fails in any other way.
    """
    seats: dict[tuple[str, str], list[tuple[Spec, Variant | None]]] = {}
    for spec in code_of(*experiment.settings):
        if spec.source.summary.prepares or any(named_in(spec.params)):
            seats.setdefault((spec.source.reference, repr(spec.params)), [(spec, None)])
    for variant in (each for setting in experiment.settings for each in setting.variants if ask):
        for spec in (each for each in variant.players if each.source.summary.may_refuse):
            seats.setdefault((spec.source.reference, repr(spec.params)), []).append((spec, variant))
    step = partial(_get_ready, load_seconds(experiment.time_limit), experiment.on_error)
    for_each(step, list(seats.values()), lambda task: [task[0][0]], experiment, jobs)


def for_each(
    step: Callable[[Task], Result],
    tasks: Sequence[Task],
    specs_in: Callable[[Task], Sequence[Spec]],
    experiment: Experiment,
    jobs: int | None,
) -> list[Result]:
    """Runs each task here, or on a worker if it has code that must be isolated.

    Of several failures it raises the first in the list, whichever worker was quickest.
    """
    everyone = _isolates_everyone(experiment)
    isolated = [t for t in tasks if everyone or any(s.isolated for s in sources_of(specs_in(t)))]
    done: dict[int, Result] = {}
    if isolated:
        with Workers(jobs, isolated=True) as workers:
            done = dict(zip(map(id, isolated), workers.map(step, isolated), strict=True))
    return [done[id(task)] if id(task) in done else step(task) for task in tasks]


def _isolates_everyone(experiment: Experiment) -> bool:
    """A class from the caller's own program may be impossible to pickle, so it stays if it can."""
    sources = list(sources_of(code_of(*experiment.settings)))
    inline = any(isinstance(source, InlineSource) for source in sources)
    return experiment.on_error == "disqualify" or (any(s.isolated for s in sources) and not inline)


def sources_of(specs: Sequence[Spec]) -> Iterator[Source]:
    for spec in specs:
        yield spec.source
        yield from (named.found for named in named_in(spec.params))


def _get_ready(seconds: float, on_error: str, seats: list[tuple[Spec, Variant | None]]) -> None:
    """For one strategy or house rule with its parameters."""
    first = seats[0][0]
    with load_timeout(activity_of(first, "prepare", seconds)):
        try:
            instance = set_up(first, seconds)
        except StrategyError as error:
            if isinstance(error.__cause__, InputError) and on_error != "disqualify":
                raise InputError(str(error)) from None
            raise
        for spec, variant in seats:
            if variant:
                _ask(Player(spec.name, instance), variant)


def _ask(player: Player, variant: Variant) -> None:
    try:
        with OwnDirectory(type(player.strategy), player.name):
            refuse_unplayable(variant.rules, [player])
    except UnsupportedRules as error:
        raise in_variant(error, variant) from None
    except BaseException as error:
        reraise_unless_users(error)
        message = f"{player.name} raised {type(error).__name__} in cannot_play: {error}"
        raise StrategyError(message, player.name) from error
