"""Estimates read from a setting's tally."""

import math
from collections.abc import Mapping

from uno_sim.analysis.estimates import Estimate, estimate_ratios
from uno_sim.analysis.factorial import compared_pairs
from uno_sim.experiment.model import Experiment, Setting
from uno_sim.running.measures import (
    SITTINGS,
    Figure,
    Series,
    measures,
    stored_products,
    stored_series,
)
from uno_sim.running.seating import block_size
from uno_sim.running.tallying import Tally

Term = tuple[int, Series]  # a variant's series


class Estimates:
    """Gives names to the numbers of a tally. Variants go by their index in the setting."""

    def __init__(self, experiment: Experiment, setting: Setting, tally: Tally) -> None:
        self.experiment, self.setting = experiment, setting
        self.blocks, self.counts = tally["blocks"], tally["variants"]
        self.measures = [measures(experiment, setting, variant) for variant in setting.variants]
        self._size = block_size(experiment, setting)
        self._totals = [
            dict(zip(stored_series(own), counts["totals"], strict=True))
            | {SITTINGS: self.blocks * self._size}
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
        ratios = {variant: self.measures[variant][figure] for variant in weights}
        terms = [
            (weights[variant], (variant, ratio.top, 1), (variant, ratio.bottom, ratio.seats))
            for variant, ratio in ratios.items()
        ]
        return estimate_ratios(
            terms,
            self.blocks,
            lambda a: a[2] * self.total(a[0], a[1]),
            lambda a, b: a[2] * b[2] * self._product(a[:2], b[:2]),
        )

    def rate(self, variant: int, figure: Figure) -> tuple[float, float, float]:
        """A win rate and its interval."""
        estimate, ratio = self.mean(variant, figure), self.measures[variant][figure]
        # Worked out for all the seats held together, as at most one of them wins a game.
        together = Estimate(
            self.total(variant, ratio.top) / (self.total(variant, ratio.bottom) or math.nan),
            estimate.se * ratio.seats,
            estimate.freedom,
        )
        if ratio.seats == self.setting.seats and together.se == 0 and together.value == 1:
            return estimate.value, estimate.value, estimate.value  # it has nobody to lose to
        low, high = together.rate_interval(self.total(variant, ratio.bottom))
        return estimate.value, low / ratio.seats, high / ratio.seats

    def _product(self, a: Term, b: Term) -> int:
        if a[1] == SITTINGS:
            return self._size * self.total(*b)
        if b[1] == SITTINGS:
            return self._size * self.total(*a)
        (i, x), (j, y) = (a, b) if a[0] <= b[0] else (b, a)
        return self._products[i, j][x, y]
