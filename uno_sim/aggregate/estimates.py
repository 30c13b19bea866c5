"""Estimates read from a setting's tally."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from uno_sim.aggregate.measures import (
    EPISODES,
    Figure,
    Series,
    measures,
    stored_products,
    stored_series,
)
from uno_sim.aggregate.sums import Sums
from uno_sim.experiment.model import Experiment, Setting
from uno_sim.experiment.seating import block_size
from uno_sim.stats.estimates import Estimate, estimate_ratios
from uno_sim.stats.factorial import compared_pairs


class Term(NamedTuple):
    """A multiple of one variant's series."""

    variant: int
    series: Series
    times: int = 1


class Estimates:
    """Gives names to the numbers of a tally. Variants go by their index in the setting."""

    def __init__(self, experiment: Experiment, setting: Setting, tally: Sums) -> None:
        self.experiment, self.setting = experiment, setting
        self.blocks, self.counts = tally["blocks"], tally["variants"]
        self.measures = [measures(experiment, setting, variant) for variant in setting.variants]
        self._size = block_size(experiment, setting)
        self._totals = [
            dict(zip(stored_series(own), counts["totals"], strict=True))
            | {EPISODES: self.blocks * self._size}
            for own, counts in zip(self.measures, self.counts, strict=True)
        ]
        self._products = {}
        for i, j in compared_pairs([variant.levels for variant in setting.variants]):
            pairs = stored_products(self.measures[i], self.measures[j])
            self._products[i, j] = dict(zip(pairs, tally["products"][f"{i},{j}"], strict=True))

    def total(self, variant: int, series: Series) -> int:
        return self._totals[variant][series]

    def mean(self, variant: int, figure: Figure) -> Estimate:
        return self.combine({variant: 1}, figure)

    def combine(self, weights: Mapping[int, int], figure: Figure) -> Estimate:
        """A weighted sum of one figure over variants, paired by block."""
        return self._weigh([(weight, variant, figure) for variant, weight in weights.items()])

    def lead(self, variant: int) -> Estimate:
        """Where there are two players, the first's win rate minus the second's."""
        first, second = self.setting.variants[variant].players
        rates = Figure("win_rate", first.name), Figure("win_rate", second.name)
        return self._weigh([(1, variant, rates[0]), (-1, variant, rates[1])])

    def rate(self, variant: int, figure: Figure) -> tuple[float, float, float]:
        """A win rate and its interval."""
        estimate, ratio = self.mean(variant, figure), self.measures[variant][figure]
        # Worked out for all the seats held together, as at most one of them wins a game.
        together = Estimate(
            self.total(variant, ratio.top) / (self.total(variant, ratio.bottom) or math.nan),
            estimate.se * ratio.seats,
            estimate.df,
        )
        if ratio.seats == self.setting.seats and together.se == 0 and together.value == 1:
            return estimate.value, estimate.value, estimate.value  # it has nobody to lose to
        low, high = together.rate_interval(self.total(variant, ratio.bottom))
        return estimate.value, low / ratio.seats, high / ratio.seats

    def _weigh(self, figures: list[tuple[int, int, Figure]]) -> Estimate:
        """The sum of terms (weight, variant, figure)."""
        terms = []
        for weight, variant, figure in figures:
            top, bottom, seats = self.measures[variant][figure]
            terms.append((weight, Term(variant, top), Term(variant, bottom, seats)))
        return estimate_ratios(
            terms,
            self.blocks,
            lambda term: term.times * self.total(term.variant, term.series),
            lambda a, b: a.times * b.times * self._product(a, b),
        )

    def _product(self, a: Term, b: Term) -> int:
        if a.series == EPISODES:
            return self._size * self.total(b.variant, b.series)
        if b.series == EPISODES:
            return self._size * self.total(a.variant, a.series)
        a, b = (a, b) if a.variant <= b.variant else (b, a)
        return self._products[a.variant, b.variant][a.series, b.series]
