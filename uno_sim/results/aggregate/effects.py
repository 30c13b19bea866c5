"""The rows of `effects` and of `main_effects`.

`effects` sets each variant against its baseline, and two changes against their parts.
`main_effects` sets each level against its factor's first, averaged over the other factors, with
every combination of those counting equally. `level_sums` says what is stored for that.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from uno_sim.experiment.variants import label_columns
from uno_sim.results.aggregate.estimates import Estimates
from uno_sim.results.aggregate.level_sums import (
    BATCHES,
    TWO_BY_TWO,
    by_level,
    compared_figures,
    grid_shape,
    weights_of,
)
from uno_sim.results.aggregate.ratios import EPISODES, Figure
from uno_sim.results.stats.factorial import contrasts
from uno_sim.results.stats.intervals import Estimate, estimate_from_influence, estimate_mean, holm

_COLUMNS = ["figure", "player", "seat", "baseline", "estimate", "low", "high", "se", "p"]

# The labels, the values of the columns that say what is compared, and those from `figure` on.
EffectRow = tuple[Mapping[str, Any], tuple[Any, ...], tuple[Any, ...]]


def effect_rows(found: Estimates) -> Iterator[EffectRow]:
    variants = found.setting.variants
    baselines = {figure: found.mean(0, figure).value for figure in compared_figures(found.ratios)}
    for kind, variant, weights in contrasts([each.levels for each in variants]):
        for figure, baseline in baselines.items():
            if all(figure in found.ratios[each] for each in weights):
                change = found.combine(weights, figure)
                yield variants[variant].labels, (kind,), effect_values(figure, baseline, change)


def effect_values(figure: Figure, baseline: float, change: Estimate) -> tuple[Any, ...]:
    return (*figure, baseline, change.value, *change.interval, change.se, change.p)


def effects_table(
    rows: Iterable[EffectRow], factors: Sequence[str], compared: Sequence[str] = ("kind",)
) -> pd.DataFrame:
    """`compared` names the columns between the factors' and `figure`."""
    own = [*compared, *_COLUMNS]
    cells = [(*(labels[name] for name in factors), *what, *rest) for labels, what, rest in rows]
    table = pd.DataFrame(cells, columns=[*label_columns(factors, own), *own])
    table = table.astype({"seat": "Int64"})
    table["p_holm"] = table["p"].astype(float).groupby(table["figure"]).transform(holm)
    return table


def has_main_effects(found: Estimates) -> bool:
    """Whether the setting is a grid, and all its blocks were summed with main effects in mind."""
    shape = grid_shape(found.setting)
    return shape == TWO_BY_TWO or (shape is not None and "levels" in found.sums)


def main_effect_rows(found: Estimates) -> Iterator[EffectRow]:
    """A level has no row for a figure that one of its variants lacks, or one of the first's."""
    setting, shape = found.setting, grid_shape(found.setting) or ()
    figures = [_GridFigure(found, figure, shape) for figure in compared_figures(found.ratios)]
    for factor, name in enumerate(found.plan.vary):
        first, *others = by_level(np.arange(len(setting.variants)), shape, factor).tolist()
        baselines = {each: each.mean(first) for each in figures if each.is_in(first)}
        for level, variants in enumerate(others, start=1):
            compared = name, str(setting.variants[variants[0]].labels[name])
            for each, baseline in baselines.items():
                if each.is_in(variants):
                    change = each.change(factor, level, variants, first)
                    yield setting.labels, compared, effect_values(each.figure, baseline, change)


class _GridFigure:
    """One figure in every variant of a grid."""

    def __init__(self, found: Estimates, figure: Figure, shape: tuple[int, ...]) -> None:
        self.figure, self._found, self._shape = figure, found, shape
        self._numerator, self._denominator, _ = found.ratios[0][figure]
        self._weights, self._divisor = weights_of(figure, found.ratios)

    def is_in(self, variants: list[int]) -> bool:
        return all(self._weights[variant] for variant in variants)

    def mean(self, variants: list[int]) -> float:
        return float(self._ratios(variants).mean()) * self._found.scale(self.figure)

    def change(self, factor: int, level: int, variants: list[int], first: list[int]) -> Estimate:
        """The mean of `variants`, which have this level, less that of the `first` level's."""
        if self._shape == TWO_BY_TWO:
            weights = dict.fromkeys(variants, 1) | dict.fromkeys(first, -1)
            return self._found.combine(weights, self.figure).times(1 / len(first))
        if self._denominator == EPISODES:
            change = self._from_squares(factor, level, variants, first)
        else:
            change = self._from_batches(variants, first)
        return change.times(self._found.scale(self.figure))

    def _from_squares(
        self, factor: int, level: int, variants: list[int], first: list[int]
    ) -> Estimate:
        found = self._found
        total = sum(map(self._weighed_total, variants)) - sum(map(self._weighed_total, first))
        squares = found.sums["levels"]["squares"][self._numerator][factor][level - 1]
        a_block = len(first) * self._divisor * found.total(0, EPISODES) / found.blocks
        return estimate_mean(found.blocks, total, squares).times(1 / a_block)

    def _from_batches(self, variants: list[int], first: list[int]) -> Estimate:
        # Differences come before means, so that variants which played alike cancel exactly.
        value = (self._ratios(variants) - self._ratios(first)).mean()
        influence = (self._influence(variants) - self._influence(first)).mean(axis=0)
        batches = min(self._found.blocks, BATCHES)
        return estimate_from_influence(float(value), influence, batches)

    def _weighed_total(self, variant: int) -> int:
        return self._weights[variant] * self._found.total(variant, self._numerator)

    def _denominators(self, variants: list[int]) -> np.ndarray:
        totals = [self._found.total(each, self._denominator) or math.nan for each in variants]
        return np.array(totals, float)

    def _ratios(self, variants: list[int]) -> np.ndarray:
        numerators = np.array([self._weighed_total(each) for each in variants], float)
        return numerators / self._denominators(variants) / self._divisor

    def _influence(self, variants: list[int]) -> np.ndarray:
        """[variant, batch]: how far each batch pulls the variant's ratio from its whole value."""
        stored = [self._found.sums["levels"]["batches"][each] for each in variants]
        weights = np.array([self._weights[each] / self._divisor for each in variants])[:, None]
        numerators = weights * np.array([own[self._numerator] for own in stored], float)
        denominators = np.array([own[self._denominator] for own in stored], float)
        residuals = numerators - self._ratios(variants)[:, None] * denominators
        return residuals / self._denominators(variants)[:, None]
