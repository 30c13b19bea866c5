"""What a search found, as sentences and as tables."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from uno_sim.experiment.config.factors import Factor
from uno_sim.experiment.figures import is_on
from uno_sim.experiment.variants import labelled
from uno_sim.optimise.designing.objective import Measured, Objective, Z, metric_of
from uno_sim.optimise.designing.search import RuleSearch
from uno_sim.optimise.designing.space import Candidate, Space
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
from uno_sim.report.judging import VERDICT
from uno_sim.report.rule_words import in_words
from uno_sim.report.tables.layouts import INTERVALS
from uno_sim.report.tables.table import TextTable
from uno_sim.results.stats.intervals import ALPHA
from uno_sim.rules.options import TRAITS
from uno_sim.runner.results import Results

_MOST_VALUES = 6  # of more factors, a sentence names only those that leave their first value


@dataclass(frozen=True)
class SearchReport:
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

    def sentences(self) -> tuple[list[str], list[str]]:
        """A verdict of at most three, and then the rest."""
        limits, rivals = list(self._limits()), list(self._rivals())
        doubts = [text for safe, text in limits if not safe]
        found = [self._winner(), self._objective(), *doubts, *rivals]
        found += [text for safe, text in limits if safe]
        if unfinished := int(self.results.summary["unfinished"].sum()):
            found.append(f"{counted(unfinished, 'game')} of the final run went unfinished.")
        return found[:VERDICT], found[VERDICT:]

    def method(self) -> str:
        tried = len(self.search.tried) or len(self.finalists)
        size, played = counted(self.space.size, "combination"), counted(self.played, self.unit)
        fresh = counted(self.results.experiment.count, self.unit)
        found = [f"The search tried {tried:,} of {size} in {played}."]
        if refused := len(self.space.refusals):
            found.append(f"It passed over {refused:,} that the rules refuse.")
        found.append(f"Each finalist then played {fresh} on fresh deals, which give its figures.")
        if (settings := len(self.results.experiment.settings)) > 1:
            found.append(
                f"It did so in each of {settings} settings: the objective is their mean, and a "
                "limited figure is that of the worst."
            )
        return " ".join(found)

    def _winner(self) -> str:
        chosen = list(zip(self.space.factors, self.best, strict=True))
        changed = [pair for pair in chosen if pair[1]]
        brief = len(chosen) > _MOST_VALUES and 0 < len(changed) < len(chosen)
        named, flip = changed if brief else chosen, is_on(self.results.experiment, "is_flip")
        rules = listing((_in_words(*pair, flip) for pair in named), len(chosen))
        if brief:
            rules = f"{rules}, and otherwise the first values listed"
        if self.met:
            return f"The best found is {self.letters[0]}, with {rules}."
        return f"No candidate meets the limits; the nearest is {self.letters[0]}, with {rules}."

    def _objective(self) -> str:
        objective, ranked = self.objective, self.ranked
        value = objective.value(ranked.value)[0]
        if math.isnan(value):
            return f"It has no {plain(objective.goal.figure)}."
        if objective.goal.aim != "fair":
            return f"There, {self.what} is {self.shown(value)}{self.suffix}."
        rates = ranked.value[0].mean(axis=0)
        names = {plain(objective.figures[at].player): rates[at] for at in objective.aimed}
        if not any(rate > 0 for rate in names.values()):
            return "Nobody won, so this says nothing of fairness."
        wins = (f"{name} {percent(rate)}" for name, rate in names.items() if not math.isnan(rate))
        return f"There, the win rates are {listing(wins)}."

    def _limits(self) -> Iterator[tuple[bool, str]]:
        """For each, whether the best is clearly within it, and the sentence that says so."""
        value, se = self.ranked.at([0])
        for limit in self.objective.limits:
            worst, metric = limit.worst(value)[0], metric_of(limit.name)
            hoped, feared = (limit.worst(value + k * limit.sign * Z * se)[0] for k in (-1, 1))
            shown = percent(worst) if metric.rate else number(worst)
            bound = percent(limit.bound) if metric.rate else f"{limit.bound:,g}"
            within = limit.sign * (worst - limit.bound) <= 0
            close = min(hoped, feared) < limit.bound < max(hoped, feared)
            how = "too close to tell from" if close else "within" if within else "outside"
            what = capitalised(_noun_phrase(limit.name))
            yield within and not close, f"{what} is {shown}, {how} the limit of {bound}."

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
            yield f"{self.letters[0]} is clearly better than every other finalist{within}."
            return
        names = listing(self.letters[at] for at in rivals[tied])
        most = self.shown((gaps + margins)[tied].max())
        unit = " percentage points" if self.scale == 100 else ""
        best = self.letters[0]
        yield f"{names} can't be told apart from {best}, and may be up to {most}{unit} worse."
        if gaps[tied].max() > 0:
            widest = np.argmax(np.where(tied, gaps, -1))
            needed = self.played * max(2, (margins[widest] / gaps[widest]) ** 2)
            budget = counted(int(float(f"{needed:.1g}")), self.unit)
            yield f"About {budget} would begin to tell those finalists apart, if they differ."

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

    def table(self) -> TextTable:
        """The finalists, with the factors in which they differ."""
        objective, ranked = self.objective, self.ranked
        low, high = objective.interval(ranked)
        values, excess = objective.value(ranked.value), objective.excess(ranked)
        labels = [self.space.labels(self.finalists[letter]) for letter in self.letters]
        keys = [key for key in labels[0] if len({str(each[key]) for each in labels}) > 1]
        rows = []
        for at, letter in enumerate(self.letters):
            margin = max(high[at] - values[at], values[at] - low[at]) * self.scale
            cells = [self.shown(values[at]) + plus_minus(margin, self._decimals)]
            for limit in objective.limits:
                cells.append(number(metric_of(limit.name).scale * limit.worst(ranked.value)[at]))
            values_of = (plain(labels[at][key]) for key in keys)
            rows.append([f"{letter} *" if excess[at] else letter, *cells, *values_of])
        figures = [self.heading, *(heading_of(limit.name) for limit in objective.limits)]
        note = f"{INTERVALS}, and * is outside a limit." if excess.any() else f"{INTERVALS}."
        return TextTable(["", *figures, *map(plain, keys)], rows, note=note)


def _in_words(factor: Factor, level: int, flip: bool) -> str:
    label = factor.levels[level].label
    if factor.labelled:
        return f'{plain(factor.name)} "{plain(label)}"'
    player, _, trait = factor.name.rpartition(".")
    if player and trait in TRAITS:
        return f"{in_words(trait, label)} for {plain(player)}"
    return in_words(factor.name, label, flip=flip)


def _noun_phrase(name: str) -> str:
    player, metric = name.rpartition(".")[0], metric_of(name)
    if metric.group == "outcome":
        whose = f"of {plain(player)}" if player else "that is nearest its limit"
        figure = f"share of {metric.name}" if metric.key == "last_rate" else metric.name
        return f"the {figure} {whose}"
    if metric.key.startswith("turns_") and metric.group != "match":
        return f"the number of {metric.noun}"
    return f"the {'share' if metric.rate else 'mean number'} of {metric.name}"


def heading_of(name: str) -> str:
    player, heading = name.rpartition(".")[0], metric_of(name).heading
    return f"{plain(player)}: {heading}" if player else heading
