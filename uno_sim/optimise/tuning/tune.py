"""`tune`: searches a strategy's parameters for those that win most."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import naming
from uno_sim.experiment.config.read import read_against
from uno_sim.experiment.model import Experiment, PlayerSpec, default_of
from uno_sim.log import say, warn
from uno_sim.optimise.tuning.evolution import Generation, evolve, optimiser_for
from uno_sim.optimise.tuning.result import Tuning, before_and_after
from uno_sim.optimise.tuning.space import Dimension, Search, dimensions
from uno_sim.report.formatting import percent, plain
from uno_sim.results.storage.search import Rounds, SearchFolder
from uno_sim.runner.api import play_experiment
from uno_sim.runner.options import PathLike, RunOptions
from uno_sim.runner.preflight import preflight, workers_for
from uno_sim.runner.progress import Bar
from uno_sim.workers.loading.find import find, find_in_time, is_experiment_file

FINAL_GAMES_EACH = 20  # for each one that a candidate plays


@parse.arguments
def tune(
    strategy: Any,
    *,
    against: Any = None,
    search: Search = None,
    generations: int = 30,
    population: int | None = None,
    final_games: int | None = None,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    overwrite: bool = False,
    report: bool = True,
    quiet: bool = False,
    **keys: Any,
) -> Tuning:
    """Searches a strategy's parameters by CMA-ES, and then measures them on fresh deals.

    Args:
        strategy: a name, file, class or instance; or an experiment file, for its first player.
        against: who fills the other seats, by default `heuristic`. With a list, each has a table
            of its own, and the mean win rate counts.
        search: the names or patterns of the parameters to search, by default all numbers and
            flags. A mapping gives each a (low, high), whose middle is then the start.
        generations: how many rounds of candidates to try.
        population: the candidates in a generation; by default CMA-ES chooses.
        final_games: for the final figures; by default 20 times `games`.
        keys: those of an experiment file, such as `seats`, `rules`, `across` and `seed`. `games`
            is for each candidate in each setting.
        out: a folder for the final run. The search is saved there after each generation, and the
            same call goes on from it. Without `out`, nothing is written.

    The other arguments are as for `run`.

    Returns:
        The values found, the strategy with them set, and what they gain.

    Raises:
        InputError: for a wrong argument, before any game is played.
        StrategyError: if a candidate or an opponent fails or hangs.
    """
    options = RunOptions(out, jobs, scheduler, overwrite, report, quiet)
    task = read_task(strategy, against, keys)
    return search_and_measure(task, search, generations, population, final_games, options)


def read_task(
    strategy: Any, against: Any, keys: Mapping[str, Any], overrides: Mapping[str, Any] | None = None
) -> Experiment:
    """The games that judge a candidate, which takes the place of the first player."""
    file = strategy if is_experiment_file(strategy) else None
    return read_against(
        file,
        against,
        keys,
        overrides,
        first=strategy,
        defaults={"name": "tune"},
        factor=_by_opponent,
    )


def _by_opponent(line_ups: list[list[Any]]) -> dict[str, Any]:
    labels = naming.numbered([parse.argument("against", _name_of, other) for _, other in line_ups])
    return {"against": {k: {"players": v} for k, v in zip(labels, line_ups, strict=True)}}


def search_and_measure(
    task: Experiment,
    search: Search,
    generations: Any,
    population: Any,
    final_games: Any,
    options: RunOptions,
) -> Tuning:
    player = _player_to_tune(task)
    space = dimensions(player, search)
    generations = parse.argument("generations", parse.whole, generations, 1)
    if population is not None:
        population = parse.argument("population", parse.whole, population, 4)
    final_games = FINAL_GAMES_EACH * task.count if final_games is None else final_games
    final_games = parse.argument("final_games", parse.whole, final_games, 1)
    optimiser = optimiser_for(space, population, task.seed)
    # All that could refuse the final run is tried before the search, whose work would be lost.
    before_and_after(task, {each.name: player.params[each.name] for each in space}, final_games)
    warn(*task.warnings)
    preflight(task)
    folder = None
    if options.out is not None:
        described = _described(task, space, optimiser.population_size, generations)
        folder = SearchFolder(described, options.out, options.overwrite)
    # Another process can be stopped however an opponent hangs.
    isolated = bool(folder) or not all(spec.source.installed for spec in _opponents(task))
    with folder.claimed() if folder else nullcontext():
        rounds = folder.rounds() if folder else Rounds()
        if rounds and not options.quiet:
            say(f"{options.out} already holds {len(rounds):,} of the {generations:,} generations.")
        with workers_for(task, options, saving=isolated) as workers:
            steps = evolve(task, space, optimiser, workers, rounds, generations, options.quiet)
            history = _follow(steps, generations, options.quiet)
        params = history[-1].params
        final = replace(before_and_after(task, params, final_games), warnings=())
        try:
            results = play_experiment(final, options, save=bool(folder), within=folder)
        except BaseException:
            say(f"The search found {plain(params)}.")
            raise
    strategy = player.source.load()(**{**player.params, **params})
    return Tuning(params, strategy, results, _as_table(history))


def _opponents(task: Experiment) -> list[PlayerSpec]:
    return [spec for setting in task.settings for spec in setting.variants[0].players[1:]]


def _described(
    task: Experiment, space: list[Dimension], population: int, generations: int
) -> Experiment:
    """The search as a folder knows it. Its count is the generations, so more of them go on."""
    settings = {
        "search": {each.name: f"{each.low:g}:{each.high:g} from {each.start:g}" for each in space},
        "population": population,
        "the count for each candidate": task.count,
    }
    return replace(task, count=generations, resolved={**task.resolved, **settings})


def _name_of(entry: Any) -> str:
    if isinstance(entry, Mapping):
        return str(entry.get("name") or _name_of(entry.get("strategy")))
    if isinstance(entry, str):
        return find_in_time(entry, Path(), default_of("time_limit"), isolated=False).name
    return find(entry).name


def _player_to_tune(task: Experiment) -> PlayerSpec:
    if task.vary:
        raise InputError("tune has no use for `vary`. To tune for several rules, use `across`.")
    if task.precision:
        raise InputError("tune has no use for `precision`. Set `final_games` instead.")
    line_ups = [setting.variants[0].players for setting in task.settings]
    if any(len(players) < 2 for players in line_ups):
        raise InputError("tune needs two players: the one to tune, and then its opponents.")
    first = line_ups[0][0]
    same = (first.name, first.source.fingerprint, first.params)
    if any((p.name, p.source.fingerprint, p.params) != same for p, *_ in line_ups):
        raise InputError(f"tune needs the same first player, {first.name}, in every setting.")
    return first


def _follow(steps: Iterator[Generation], total: int, quiet: bool) -> list[Generation]:
    history: list[Generation] = []
    try:
        with Bar(steps, total=total, unit=" generations", delay=1, disable=quiet) as bar:
            for generation in bar:
                history.append(generation)
                bar.set_postfix_str(f"candidates win {percent(generation.win_rate)}", refresh=False)
    except KeyboardInterrupt:
        if history:
            raise KeyboardInterrupt(
                f"The search had reached {plain(history[-1].params)}."
            ) from None
        raise
    return history


def _as_table(history: list[Generation]) -> pd.DataFrame:
    rows = [{**each.params, "win_rate": each.win_rate} for each in history]
    return pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1, name="generation"))
