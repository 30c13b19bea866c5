"""A goal as arithmetic: what to measure of each candidate, and how candidates are then ranked.

Measurements are arrays of [candidate, setting, figure], with the figures of `Objective.figures`.
With several settings, the objective is their mean, and a limit must hold in each. A player
counts only where it sits, since line-ups may differ.

Partners double every win rate. So where tables differ in their fair share of the wins, an objective
that is a win rate is measured as the edge over that share. A limit is always a plain rate.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from uno_sim.errors import InputError
from uno_sim.experiment.figures import check_figure
from uno_sim.experiment.model import Experiment, specs_of
from uno_sim.experiment.run_keys import Goal
from uno_sim.experiment.seating import fair_share
from uno_sim.results.aggregate.estimates import Estimates
from uno_sim.results.aggregate.ratios import Figure, games_series
from uno_sim.results.stats.exact import quantile
from uno_sim.results.stats.intervals import ALPHA
from uno_sim.rules.metrics import BY_KEY, Metric

Floats = NDArray[np.float64]

Z = float(ndtri(1 - ALPHA / 2))
_WIN_RATES = ("win_rate", "game_win_rate")
_NEXT_TO_NOTHING = 1e-100  # a share of a smaller limit could overflow
_EDGE = "_edge"  # after the name of a win rate, in `Objective.figures`
_QUANTILES = {"turns_median": 0.5, "turns_p95": 0.95}
# The summary's columns that are no means, and so are not among the declared figures.
_OTHER_FIGURES = {
    "turns_median": Metric("turns_median", "median turns", "turns in the median game"),
    "turns_p95": Metric("turns_p95", "turns, 95th percentile", "turns in the longest 1 game in 20"),
    "unfinished": Metric("unfinished", "unfinished games", "unfinished games", unit="rate"),
}


class Measured(NamedTuple):
    value: Floats  # NaN where a candidate lacks the figure
    se: Floats

    def at(self, candidates: Sequence[int] | NDArray[np.int64]) -> "Measured":
        return Measured(self.value[candidates], self.se[candidates])


class Limit(NamedTuple):
    name: str  # as typed
    columns: list[int]  # several where it is for every player
    bound: float
    sign: int  # 1 for at most, -1 for at least

    def worst(self, values: Floats) -> Floats:
        """For each candidate, the value that comes nearest to breaking it, or breaks it most."""
        return self.sign * np.fmax.reduce(self.sign * values[:, :, self.columns], axis=(1, 2))


def metric_of(name: str) -> Metric:
    """The declaration of a `FIGURE` or a `PLAYER.FIGURE`."""
    key = name.rpartition(".")[2].removesuffix("_mean").removesuffix(_EDGE)
    return _OTHER_FIGURES.get(key) or BY_KEY[key]


class Objective:
    """`sample` is an experiment with many of the candidates, for the figures and the players."""

    def __init__(self, goal: Goal, sample: Experiment) -> None:
        self.goal = goal
        self.figures: list[Figure] = []
        everywhere = [{p.name for p in v.players} for s in sample.settings for v in s.variants]
        self._players = list(dict.fromkeys(spec.name for spec in specs_of(*sample.settings)))
        for name in filter(None, [goal.figure, *goal.limited]):
            check_figure(name, sample, list(_OTHER_FIGURES))
        if goal.aim == "fair" and (len(self._players) < 2 or len(min(everywhere, key=len)) < 2):
            raise InputError("a fair table needs two players or more. List who sits at it.")
        if goal.figure and "." not in goal.figure and metric_of(goal.figure).group == "outcome":
            raise InputError(f"say whose {goal.figure}, as in {self._players[0]}.{goal.figure}.")
        shares = {fair_share(s, variant) for s in sample.settings for variant in s.variants}
        is_win_rate = bool(goal.figure) and metric_of(goal.figure).key in _WIN_RATES
        self.by_edge = is_win_rate and len(shares) > 1
        self.aimed = self._columns(goal.figure or "win_rate", _EDGE if self.by_edge else "")
        self.limits = [
            Limit(name, self._columns(name), bound, sign)
            for bounds, sign in ((goal.at_most, 1), (goal.at_least, -1))
            for name, bound in bounds.items()
        ]
        for limit in self.limits:
            if metric_of(limit.name).rate and limit.bound > 1:
                raise InputError(
                    f"{limit.name} is a rate, from 0 to 1. For {limit.bound:g}%, write "
                    f"{limit.bound / 100:g}."
                )
        # What the objective is traded against, in the plot.
        fallback = "cards_drawn" if goal.figure == "turns" else "turns"
        others = (limit for limit in self.limits if limit.name != goal.figure)
        self.cost = next(others, None) or Limit(fallback, self._columns(fallback), math.inf, 1)

    def _columns(self, name: str, suffix: str = "") -> list[int]:
        """A player's figure that names no player stands for every player's."""
        player, metric = name.rpartition(".")[0], metric_of(name)
        owners = self._players if metric.group == "outcome" and not player else [player or None]
        wanted = [Figure(metric.key + suffix, owner) for owner in owners]
        self.figures += [figure for figure in wanted if figure not in self.figures]
        return [self.figures.index(figure) for figure in wanted]

    def measure(self, settings: Sequence[Estimates]) -> Measured:
        """Of each variant of a run."""
        variants = range(len(settings[0].setting.variants))
        found = np.array(
            [[[_read(s, v, figure) for figure in self.figures] for s in settings] for v in variants]
        )
        return Measured(found[..., 0], found[..., 1])

    def value(self, values: Floats) -> Floats:
        """The objective. For a fair table, it is the highest win rate less the lowest."""
        aimed = values[:, :, self.aimed]
        if self.goal.aim == "fair":
            return (np.fmax.reduce(aimed, axis=2) - np.fmin.reduce(aimed, axis=2)).mean(axis=1)
        return _mean_where_known(aimed)

    def se(self, measured: Measured) -> Floats:
        """Settings share their seed and players share the wins, so this allows any correlation."""
        values, errors = (part[:, :, self.aimed] for part in measured)
        if self.goal.aim != "fair":
            return _mean_where_known(errors)
        ends = np.stack([np.nanargmax(values, axis=2), np.nanargmin(values, axis=2)], axis=2)
        return np.take_along_axis(errors, ends, axis=2).sum(axis=2).mean(axis=1)

    def interval(self, measured: Measured) -> tuple[Floats, Floats]:
        """At 95%. Noise widens a gap between extremes, so its bounds hold for all pairs at once."""
        values, errors = (part[:, :, self.aimed] for part in measured)
        if self.goal.aim != "fair":
            centre, reach = self.value(measured.value), Z * self.se(measured)
            bounds = -1 if self.by_edge else 0, 1 if metric_of(self.goal.figure).rate else math.inf
            return (centre - reach).clip(*bounds), (centre + reach).clip(*bounds)
        reach = ndtri(1 - ALPHA / (2 * errors[0].size)) * errors
        least = np.fmax.reduce(values - reach, axis=2) - np.fmin.reduce(values + reach, axis=2)
        widest = np.fmax.reduce(values + reach, axis=2) - np.fmin.reduce(values - reach, axis=2)
        return least.clip(0, 1).mean(axis=1), widest.clip(0, 1).mean(axis=1)

    def excess(self, measured: Measured, slack: float = 0) -> Floats:
        """How far each is over its limits, as shares of them, after `slack` standard errors."""
        total = np.zeros(len(measured.value))
        for limit in self.limits:
            hopeful = measured.value - limit.sign * slack * np.nan_to_num(measured.se)
            over = limit.sign * (limit.worst(hopeful) - limit.bound)
            total += over.clip(min=0) / (limit.bound if limit.bound > _NEXT_TO_NOTHING else 1)
        return np.where(np.isnan(total + self.value(measured.value)), np.inf, total)

    def ranking(self, measured: Measured, slack: float = 0) -> NDArray[np.int64]:
        """The best first: those within the limits by the objective, then the rest by how near."""
        sign = -1 if self.goal.aim == "maximise" else 1
        return np.lexsort((sign * self.value(measured.value), self.excess(measured, slack)))


def _mean_where_known(values: Floats) -> Floats:
    """For each candidate. It is NaN for one that has no value at all."""
    return np.ma.masked_invalid(values).mean(axis=(1, 2)).filled(np.nan)


def _read(found: Estimates, variant: int, figure: Figure) -> tuple[float, float]:
    """A value and its standard error."""
    if figure.name.endswith(_EDGE):
        rate, se = _read(found, variant, figure._replace(name=figure.name.removesuffix(_EDGE)))
        return rate - fair_share(found.setting, found.setting.variants[variant]), se
    counts = found.counts[variant]
    games = found.total(variant, games_series(found.plan))
    if share := _QUANTILES.get(figure.name):
        lengths = {int(turns): count for turns, count in counts["lengths"].items()}
        # The games of a block share a deal, so only the blocks are counted as independent.
        reach = Z * math.sqrt(share * (1 - share) / found.blocks)
        low, high = (quantile(lengths, min(max(share + r, 0), 1)) for r in (-reach, reach))
        return quantile(lengths, share), (high - low) / (2 * Z)
    if figure.name == "unfinished":
        rate = counts["unfinished"] / games
        return rate, math.sqrt(rate * (1 - rate) / found.blocks)
    if figure in found.ratios[variant]:
        estimate = found.mean(variant, figure)
        return estimate.value, estimate.se
    # Without its rule, nobody is knocked out; but nobody has a place either.
    return (math.nan, math.nan) if figure.player else (0.0, 0.0)
