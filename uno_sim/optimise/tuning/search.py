"""Searches parameters between limits by CMA-ES. A generation's candidates play the same deals."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim import parse
from uno_sim.errors import InputError, StrategyError
from uno_sim.experiment import seating
from uno_sim.experiment.config.entries import read_param
from uno_sim.experiment.model import Experiment, PlayerSpec, Setting, derived_seed, specs_of
from uno_sim.players.api.base import BaseStrategy
from uno_sim.players.api.parameters import Parameter
from uno_sim.report.formatting import plain
from uno_sim.results.storage.checkpoints import Rounds
from uno_sim.runner.chunking import games_per_episode, total_games
from uno_sim.runner.compiling import compile_players
from uno_sim.runner.play import play_variant
from uno_sim.runner.players import seat_players
from uno_sim.runner.switch import Switch
from uno_sim.workers.pool import Workers

Search = str | Iterable[str] | Mapping[str, Any] | None
_MOST_GAMES_AT_ONCE = 2**16
_SHARE_AVERAGED = 0.25


@dataclass(frozen=True)
class Dimension:
    """One parameter. The optimiser sees it as a number of steps from its start."""

    name: str
    type: type
    start: float
    step: float
    low: float
    high: float

    @property
    def bounds(self) -> tuple[float, float]:
        """A whole number at a limit gets as much room as any other."""
        room = 0 if self.type is float else 0.5
        below, above = self.low - room - self.start, self.high + room - self.start
        return below / self.step, above / self.step

    def value(self, steps: float) -> Any:
        """Rounded to about a thousandth of a step, so that it can be typed."""
        decimals = 3 - math.ceil(math.log10(self.step)) if self.type is float else 0
        value = round(self.start + float(steps) * self.step, decimals) + 0.0
        return self.type(min(max(value, self.low), self.high))


def dimensions(player: PlayerSpec, search: Search) -> list[Dimension]:
    declared = player.source.summary.parameters
    numeric = {name: each for name, each in declared.items() if each.type is not str}
    if not numeric:
        raise InputError(
            f"{player.name} has no parameter to tune. Declare one in its class, as in "
            "`danger: int = parameter(2, low=0, high=7)`."
        )
    spans: dict[str, Any] = {}
    for pattern, span in _patterns(search).items():
        names = [name for name in numeric if fnmatchcase(name, str(pattern))] or [
            name for name in numeric if fnmatchcase(parse.key(name), parse.key(pattern))
        ]
        if not names:
            raise InputError(
                f"search: {player.name} has no number or flag called {parse.shown(pattern)}. "
                f"{parse.suggestion(pattern, numeric)}"
            )
        spans |= dict.fromkeys(names, span)
    return [
        _dimension(name, parameter, player.params[name], spans[name])
        for name, parameter in numeric.items()
        if name in spans
    ]


def _patterns(search: Search) -> Mapping[str, Any]:
    if not search:
        return {"*": None}
    if isinstance(search, Mapping):
        return search
    return dict.fromkeys([search] if isinstance(search, str) else search)


def _dimension(name: str, parameter: Parameter, start: float, span: Any) -> Dimension:
    if parameter.type is bool:
        return Dimension(name, bool, 0.5, 0.5, 0, 1)
    low = -math.inf if parameter.low is None else parameter.low
    high = math.inf if parameter.high is None else parameter.high
    if span is not None:
        low, high = _read_span(name, parameter, span)
        start = (low + high) / 2
    if low >= high:
        raise InputError(
            f"search: {name} has no room to be searched: it runs from {low:g} to {high:g}."
        )
    step = (high - low) / 4 if math.isfinite(high - low) else max(abs(start), 1) / 2
    return Dimension(
        name, parameter.type, start, max(step, 1) if parameter.type is int else step, low, high
    )


def _read_span(name: str, parameter: Parameter, span: Any) -> tuple[float, float]:
    ends = span.split(":") if isinstance(span, str) else span
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise InputError(f"search: the range of {name} takes LOW:HIGH, not {parse.shown(span)}.")
    try:
        low, high = (read_param(parameter, end) for end in ends)
    except InputError as error:
        raise InputError(f"search: the range of {name}: {error}") from None
    return low, high


class ParameterTrial(NamedTuple):
    params: Mapping[str, Any]  # for the first player
    seed: int


class Generation(NamedTuple):
    win_rate: float  # the mean of its candidates'
    params: dict[str, Any]  # the answer, if the search ended here


def optimiser_for(space: Sequence[Dimension], population: int | None, seed: int) -> Any:
    try:
        from cmaes import CMA
    except ImportError:
        raise InputError("Tuning needs the cmaes package: pip install 'uno-sim[tune]'.") from None
    return CMA(
        mean=np.zeros(len(space)),
        sigma=1.0,
        bounds=np.array([dimension.bounds for dimension in space]),
        population_size=population,
        seed=derived_seed(seed, 0) % 2**32,
    )


def evolve(
    experiment: Experiment,
    space: Sequence[Dimension],
    optimiser: Any,
    workers: Workers,
    rounds: Rounds,
    generations: int,
    quiet: bool,
) -> Iterator[Generation]:
    """Noise keeps the centre of the search moving, so the latest centres are averaged."""
    compile_players(experiment, workers.local_jobs)
    games = (generations - len(rounds)) * optimiser.population_size * total_games(experiment)
    switch = Switch(experiment, games, workers, quiet)
    centres: list[NDArray[np.float64]] = []

    def play(trials: list[ParameterTrial]) -> list[float]:
        rates: list[float] = []
        for rate in workers.map(partial(win_rate, switch.applied_to(experiment)), trials):
            rates.append(rate)
            switch.advance(total_games(experiment))
        return rates

    for _ in range(generations):
        seed = derived_seed(experiment.seed, 1 + len(centres))
        points = [optimiser.ask() for _ in range(optimiser.population_size)]
        trials = [ParameterTrial(_params_at(point, space), seed) for point in points]
        rates = rounds.next(trials, partial(play, trials))
        optimiser.tell([(point, -rate) for point, rate in zip(points, rates, strict=True)])
        centres.append(optimiser.mean.copy())
        latest = centres[-math.ceil(_SHARE_AVERAGED * len(centres)) :]
        yield Generation(float(np.mean(rates)), _params_at(np.mean(latest, axis=0), space))


def _params_at(point: NDArray[np.float64], space: Sequence[Dimension]) -> dict[str, Any]:
    return {each.name: each.value(steps) for each, steps in zip(space, point, strict=True)}


def win_rate(experiment: Experiment, trial: ParameterTrial) -> float:
    """The first player's, averaged over the settings. This is all that a worker does."""
    seeded, first = replace(experiment, seed=trial.seed), specs_of(*experiment.settings)[0]
    # `seat_players` would keep every candidate, with all that its `prepare` has read.
    candidate = first.source.load()(**{**first.params, **trial.params})
    try:
        rates = [_win_rate_in(seeded, setting, candidate) for setting in experiment.settings]
    except StrategyError as error:
        trying = f"The search was trying {plain(trial.params)}."
        error.args = (f"{error}\n\n{trying} `uno-sim check --debug` opens such a game in pdb.",)
        raise
    return sum(rates) / len(rates)


def _win_rate_in(experiment: Experiment, setting: Setting, candidate: BaseStrategy) -> float:
    (variant,) = setting.variants
    first, *others = seat_players(variant.players)
    players = [replace(first, strategy=candidate), *others]
    blocks, size = seating.block_count(experiment, setting), seating.block_size(experiment, setting)
    stride = _MOST_GAMES_AT_ONCE // (size * games_per_episode(experiment, setting))
    wins = 0
    for start in range(0, blocks, stride):
        some = range(start, min(start + stride, blocks))
        schedule = seating.schedule(experiment, setting, variant, some)
        games = play_variant(experiment, variant, schedule, players=players).games
        # The candidate is player 0, and has one seat.
        wins += int(np.count_nonzero(games.episode_won & (schedule.seating.T == 0)))
    return wins / (blocks * size)
