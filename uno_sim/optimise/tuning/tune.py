"""`tune`: searches a strategy's parameters for those that win most."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import naming
from uno_sim.experiment.config.read import read_against, read_experiment
from uno_sim.experiment.model import Experiment, PlayerSpec, code_of, default_of, specs_of
from uno_sim.log import say, warn
from uno_sim.optimise.tuning.search import (
    Dimension,
    Generation,
    Search,
    dimensions,
    evolve,
    optimiser_for,
)
from uno_sim.players.api.base import BaseStrategy
from uno_sim.report.formatting import counted, number, percent, plain
from uno_sim.report.tables.table import TextTable
from uno_sim.results.storage.checkpoints import Rounds, SearchFolder
from uno_sim.runner.api import play_experiment
from uno_sim.runner.corrections import refuse_to_mix
from uno_sim.runner.options import RunOptions, takes_run_options
from uno_sim.runner.preflight import preflight, workers_for
from uno_sim.runner.progress import Bar
from uno_sim.runner.results import Results
from uno_sim.workers.loading.find import find, find_in_time, is_experiment_file
from uno_sim.workers.loading.references import named_in

_FACTOR, _BEFORE, _AFTER = "tuning", "before", "after"
FINAL_GAMES_EACH = 20  # for each one that a candidate plays


@dataclass(frozen=True, repr=False)
class Tuning:
    """What `tune` found.

    `params` are the values found, and `strategy` is the strategy with them set. `results` compares
    it with the strategy as it was, on deals that the search never saw. `history` has a row for each
    generation: the mean win rate of its candidates, and the values so far.
    """

    params: dict[str, Any]
    strategy: BaseStrategy
    results: Results
    history: pd.DataFrame

    @property
    def win_rates(self) -> pd.DataFrame:
        """For each setting, the win rate with its interval, and the paired gain with its own."""
        results, name = self.results, specs_of(*self.results.experiment.settings)[0].name
        players, effects = results.players, results.effects
        after = players[(players["player"] == name) & (players[_FACTOR] == _AFTER)]
        gains = effects[(effects["player"] == name) & (effects["figure"] == "win_rate")]
        table = after[[*results.experiment.across, "win_rate", "low", "high"]]
        return table.reset_index(drop=True).assign(
            gain=gains["estimate"].to_numpy(),
            gain_low=gains["low"].to_numpy(),
            gain_high=gains["high"].to_numpy(),
        )

    def __repr__(self) -> str:
        experiment = self.results.experiment
        games = counted(experiment.count, "match" if experiment.matches else "game")
        lines = [
            f"Parameters for {plain(specs_of(*experiment.settings)[0].name)}, "
            f"after {counted(len(self.history), 'generation')}:",
            *(f"  {name}: {plain(value)}" for name, value in self.params.items()),
            "",
            f"In {games} on fresh deals, with 95% intervals:",
            *self._grid().lines(),
            *self._doubts(),
        ]
        if unfinished := int(self.results.summary["unfinished"].sum()):
            lines.append(f"{counted(unfinished, 'game')} went unfinished, and nobody won them.")
        if self.results.folder:
            lines.append(f"Files: {plain(self.results.folder)}")
        return "\n".join(lines).replace("−", "-").replace("–", "-")

    def _doubts(self) -> list[str]:
        gains = self.win_rates[["gain", "gain_low", "gain_high"]]
        if (gains == 0).all(axis=None):
            return ["These values won just as the old ones did. They may not matter at this table."]
        if not (gains["gain_low"] > 0).any():
            return ["No gain is clear. More --games and --generations may find one."]
        return []

    def _grid(self) -> TextTable:
        rows = []
        for *labels, rate, low, high, gain, least, most in self.win_rates.itertuples(index=False):
            gains = [number(100 * each, 2, signed=True) for each in (gain, least, most)]
            rate_cell = f"{percent(rate)} ({number(100 * low)} to {number(100 * high)})"
            rows.append([*map(plain, labels), rate_cell, "{} ({} to {})".format(*gains)])
        across = list(map(plain, self.results.experiment.across))
        return TextTable([*across, "win rate", "points gained by tuning"], rows, len(across))


def before_and_after(experiment: Experiment, params: Mapping[str, Any], count: int) -> Experiment:
    """The experiment, varied between the first player's own parameters and these."""
    specs, code = specs_of(*experiment.settings), code_of(*experiment.settings)
    sources = {(spec.name, spec.source.reference): spec.source for spec in code}
    named = (each for spec in code for each in named_in(spec.params))
    # An installed one goes by a bare name, which any text could equal.
    in_params = {each.reference: each for each in named if each.reference != each.name}

    def as_searched(part: Any) -> Any:
        """A file may have been edited while the search ran."""
        if isinstance(part, str):
            return in_params.get(part, part)
        if isinstance(part, list):
            return list(map(as_searched, part))
        if isinstance(part, dict) and "strategy" in part and "params" in part:
            source = sources[part["name"], part["strategy"]]
            params = {name: as_searched(value) for name, value in part["params"].items()}
            return part | {"strategy": source, "params": params}
        return {k: as_searched(v) for k, v in part.items()} if isinstance(part, dict) else part

    levels = {
        label: {f"{specs[0].name}.{name}": given[name] for name in params}
        for label, given in ((_BEFORE, specs[0].params), (_AFTER, params))
    }
    changes = {"vary": {_FACTOR: levels}, "matches" if experiment.matches else "games": count}
    return read_experiment(as_searched(dict(experiment.resolved)) | changes)


@parse.arguments
@takes_run_options
def tune(
    strategy: Any,
    *,
    against: Any = None,
    search: Search = None,
    generations: int = 30,
    population: int | None = None,
    final_games: int | None = None,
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
    options = RunOptions.taken_from(keys)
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
        rounds = folder.rounds(partial(refuse_to_mix, folder, task)) if folder else Rounds()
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
