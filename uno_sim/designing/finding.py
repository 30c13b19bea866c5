"""What a search found, as sentences and as tables."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from uno_sim.designing.objective import Measured, Objective, Z, metric_of
from uno_sim.designing.search import RuleSearch
from uno_sim.designing.space import Candidate, Space
from uno_sim.experiment.variants import labelled
from uno_sim.report.formatting import (
    capitalised,
    counted,
    decimals_for,
    listing,
    number,
    percent,
    plain,
    plus_minus,
)
from uno_sim.report.tables.table import TextTable
from uno_sim.results import Results
from uno_sim.stats.intervals import ALPHA

_MOST_DIFFERENCES = 3  # named in a row of the table
_MOST_WIDTH = 70  # of the factors' columns together


@dataclass(frozen=True)
class Finding:
    """`final` is the finalists' measurements on fresh deals, in the order of their letters."""

    space: Space
    objective: Objective
    search: RuleSearch
    finalists: dict[str, Candidate]
    final: Measured
    results: Results
    played: int

    @cached_property
    def letters(self) -> list[str]:
        """The best first."""
        return [list(self.finalists)[at] for at in self.objective.ranking(self.final)]

    @cached_property
    def ranked(self) -> Measured:
        return self.final.at(self.objective.ranking(self.final))

    @property
    def best(self) -> Candidate:
        return self.finalists[self.letters[0]]

    @property
    def met(self) -> bool:
        return bool(self.objective.excess(self.ranked)[0] == 0)

    @property
    def unit(self) -> str:
        return "match" if self.space.outline.unit == "matches" else "game"

    def frame(self) -> pd.DataFrame:
        objective, ranked = self.objective, self.ranked
        low, high = objective.interval(ranked)
        figures = {"objective": objective.value(ranked.value), "low": low, "high": high}
        for limit in objective.limits:
            figures.setdefault(limit.name, limit.worst(ranked.value))
        return pd.DataFrame(
            labelled(
                self.space.labels(self.finalists[letter]),
                {name: column[at] for name, column in figures.items()},
            )
            for at, letter in enumerate(self.letters)
        )

    def sentences(self) -> list[str]:
        found = [self._winner(), *self._figures(), *self._limits(), *self._rivals()]
        if unfinished := int(self.results.summary["unfinished"].sum()):
            found.append(f"{counted(unfinished, 'game')} of the final run went unfinished.")
        return found

    def method(self) -> str:
        tried = len(self.search.tried) or len(self.finalists)
        refused = len(self.space.refusals)
        passed = f", and passed over {refused:,} that the rules refuse" if refused else ""
        fresh = counted(self.results.experiment.count, self.unit)
        settings = len(self.results.experiment.settings)
        over = (
            f" in each of {settings} settings. The objective is the mean over the settings, and a"
            " limited figure is that of the worst"
        )
        return (
            f"The search tried {tried:,} of {counted(self.space.size, 'combination')} in "
            f"{counted(self.played, self.unit)}{passed}. The figures, with 95% intervals, are from "
            f"{fresh} on fresh deals for each candidate{over if settings > 1 else ''}."
        )

    def _winner(self) -> str:
        labels = self.space.labels(self.best).items()
        values = [f"{plain(name)}: {plain(label)}" for name, label in labels]
        changed = [value for value, level in zip(values, self.best, strict=True) if level]
        rules = listing(values, most=len(values))
        if len(values) > 6 and 0 < len(changed) < len(values):
            rules = listing(changed, most=len(changed))
            rules += ". All else under `vary` has the first value listed for it"
        if self.met:
            return f"The best found is {self.letters[0]}, with {rules}."
        return f"No candidate meets the limits. The nearest is {self.letters[0]}, with {rules}."

    def _figures(self) -> Iterator[str]:
        objective, ranked = self.objective, self.ranked
        value = objective.value(ranked.value)[0]
        if math.isnan(value):
            yield f"It has no {plain(objective.goal.figure)}."
            return
        low, high = (bound[0] for bound in objective.interval(ranked))
        span = f"({self.shown(low)} to {self.shown(high)})"
        if objective.goal.aim != "fair":
            yield f"There, {self.what} is {self.shown(value)}{self.suffix} {span}."
            return
        rates = ranked.value[0].mean(axis=0)
        names = {plain(objective.figures[at].player): rates[at] for at in objective.aimed}
        wins = (f"{name} {percent(rate)}" for name, rate in names.items() if not math.isnan(rate))
        yield f"There, the win rates are: {', '.join(wins)}."
        if any(rate > 0 for rate in names.values()):
            gap = f"{self.shown(value)} percentage points"
            yield f"The highest is {gap} above the lowest {span}."
        else:
            yield "Nobody won, so this says nothing of fairness."

    def _limits(self) -> Iterator[str]:
        value, se = self.ranked.at([0])
        for limit in self.objective.limits:
            worst, metric = limit.worst(value)[0], metric_of(limit.name)
            hoped, feared = (limit.worst(value + k * limit.sign * Z * se)[0] for k in (-1, 1))
            shown, bound = (
                percent(each) if metric.rate else text
                for each, text in ((worst, number(worst)), (limit.bound, f"{limit.bound:,g}"))
            )
            within = limit.sign * (worst - limit.bound) <= 0
            close = min(hoped, feared) < limit.bound < max(hoped, feared)
            verdict = "too close to tell from" if close else "within" if within else "outside"
            side = "at most" if limit.sign > 0 else "at least"
            what = capitalised(_noun_phrase(limit.name))
            yield f"{what} is {shown}, {verdict} the limit of {side} {bound}."

    def _rivals(self) -> Iterator[str]:
        """The best was picked from these same figures, so the test allows for every rival."""
        objective, ranked = self.objective, self.ranked
        rivals = np.flatnonzero(objective.excess(ranked) == 0)[1:]
        if not len(rivals):
            return
        values, errors = objective.value(ranked.value), objective.se(ranked)
        gaps = abs(values[rivals] - values[0])
        margins = ndtri(1 - ALPHA / (2 * len(rivals))) * np.hypot(errors[rivals], errors[0])
        if not (tied := ~(gaps > margins)).any():
            within = " that is within the limits" if objective.limits else ""
            yield f"It is clearly better than every other finalist{within}."
            return
        names = listing(self.letters[at] for at in rivals[tied])
        most = self.shown((gaps + margins)[tied].max())
        unit = " percentage points" if self.scale == 100 else ""
        yield f"{names} can't be told apart from it, and may be up to {most}{unit} worse."
        if gaps[tied].max() > 0:
            widest = np.argmax(np.where(tied, gaps, -1))
            needed = self.played * max(2, (margins[widest] / gaps[widest]) ** 2)
            budget = counted(int(float(f"{needed:.1g}")), self.unit)
            yield f"If their gaps are real, about {budget} would begin to tell them apart."

    @property
    def scale(self) -> int:
        return metric_of(self.objective.goal.figure or "win_rate").scale

    @property
    def suffix(self) -> str:
        """What follows a value of the objective."""
        if self.objective.by_edge or self.objective.goal.aim == "fair":
            return " percentage points"
        return "%" if self.scale == 100 else ""

    @property
    def what(self) -> str:
        goal = self.objective.goal
        if self.objective.by_edge:
            return f"the edge of {plain(goal.figure.rpartition('.')[0])} over a fair share of wins"
        return "the gap in win rates" if goal.aim == "fair" else _noun_phrase(goal.figure)

    @cached_property
    def _decimals(self) -> int:
        return decimals_for(Z * self.scale * self.objective.se(self.ranked))

    def shown(self, value: float) -> str:
        return number(self.scale * value, self._decimals)

    @property
    def heading(self) -> str:
        goal = self.objective.goal
        if self.objective.by_edge:
            return f"{plain(goal.figure.rpartition('.')[0])}: edge, points"
        return "gap in win rates, points" if goal.aim == "fair" else heading_of(goal.figure)

    def table(self, *, whole: bool = False) -> TextTable:
        """With `whole`, no difference between the finalists is left out to save room."""
        objective, ranked = self.objective, self.ranked
        low, high = objective.interval(ranked)
        values, excess = objective.value(ranked.value), objective.excess(ranked)
        rows, (header, *names) = [], self._names(whole)
        for at, letter in enumerate(self.letters):
            margin = max(high[at] - values[at], values[at] - low[at]) * self.scale
            cells = [self.shown(values[at]) + plus_minus(margin, self._decimals)]
            for limit in objective.limits:
                cells.append(number(metric_of(limit.name).scale * limit.worst(ranked.value)[at]))
            name = letter + " *" * bool(excess[at])
            rows.append([name, *names[at], *cells])
        figures = [self.heading, *(heading_of(limit.name) for limit in objective.limits)]
        note = "* is outside a limit." if excess.any() else ""
        return TextTable(["", *header, *figures], rows, 1 + len(header), note=note)

    def _names(self, whole: bool) -> list[list[str]]:
        """A header, and a row for each finalist: the factors that differ, if there is room."""
        labels = [self.space.labels(self.finalists[letter]) for letter in self.letters]
        keys = [key for key in labels[0] if len({str(each[key]) for each in labels}) > 1]
        rows = [list(map(plain, keys)), *([plain(each[key]) for key in keys] for each in labels)]
        if sum(max(map(len, column)) for column in zip(*rows, strict=True)) <= _MOST_WIDTH:
            return rows
        differences = ([self._differences(self.finalists[each], whole)] for each in self.letters)
        return [[f"differs from {self.letters[0]} in"], *differences]

    def _differences(self, candidate: Candidate, whole: bool) -> str:
        best, own = self.space.labels(self.best), self.space.labels(candidate)
        found = [f"{plain(key)}: {plain(own[key])}" for key in own if own[key] != best[key]]
        if whole:
            return ", ".join(found)
        shown = found[:_MOST_DIFFERENCES]
        while len(shown) > 1 and len(", ".join(shown)) > 36:
            shown.pop()
        return ", ".join(shown) + (f" (+{len(found) - len(shown)} more)" if found != shown else "")


def _noun_phrase(name: str) -> str:
    player, metric = name.rpartition(".")[0], metric_of(name)
    if metric.group == "outcome":
        whose = f"of {plain(player)}" if player else "that is nearest its limit"
        return f"the {'share of ' * (metric.key == 'last_rate')}{metric.name} {whose}"
    if metric.key.startswith("turns_") and metric.group != "match":
        return f"the number of {metric.noun}"
    return f"the {'share' if metric.rate else 'mean number'} of {metric.name}"


def heading_of(name: str) -> str:
    player = name.rpartition(".")[0]
    return f"{plain(player)}: " * bool(player) + metric_of(name).heading
