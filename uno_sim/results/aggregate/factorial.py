"""Which variants of a factorial design are compared, and the sums that its main effects need.

A main effect draws on many variants, and the products of every pair of them would grow with the
square of the grid. So these are kept instead:

    squares   For a figure whose denominator is the same in every block: by factor and level, the
              sum over blocks of the squared difference between that level's variants and the first
              level's. This gives the exact paired standard error.
    batches   For any other figure, whose variants can be weighed only once the run is over: each
              variant's series, totalled in `BATCHES` batches of blocks. The batches are
              independent, so they stand in for the blocks (the method of batch means).
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.experiment.model import SettingPlan
from uno_sim.experiment.seating import shuffles
from uno_sim.results.aggregate.ratios import EPISODES, Figure, Ratio, Ratios
from uno_sim.results.stats import exact
from uno_sim.results.stats.exact import Whole
from uno_sim.rules.metrics import BY_KEY

BATCHES = 64
TWO_BY_TWO = (2, 2)  # every pair of its variants has its products stored anyway


class Contrast(NamedTuple):
    """A weighted sum of variants, which is reported in the row of one of them."""

    kind: str  # "difference" or "interaction"
    variant: int
    weights: dict[int, int]  # by variant


def contrasts(levels: Sequence[tuple[int, ...]]) -> Iterator[Contrast]:
    """Those among variants with these levels of each factor; the first is the baseline."""
    index = {each: variant for variant, each in enumerate(levels)}
    for variant, own in enumerate(levels[1:], start=1):
        yield Contrast("difference", variant, {variant: 1, 0: -1})
        changed = [factor for factor, level in enumerate(own) if level]
        if len(changed) == 2:
            a, b = (index[(*own[:undone], 0, *own[undone + 1 :])] for undone in changed)
            yield Contrast("interaction", variant, {variant: 1, a: -1, b: -1, 0: 1})


def compared_pairs(levels: Sequence[tuple[int, ...]]) -> list[tuple[int, int]]:
    """The pairs (i <= j) of variants whose covariance some interval needs."""
    groups = [[0], *(list(each.weights) for each in contrasts(levels))]
    return sorted({(i, j) for group in groups for i in group for j in group if i <= j})


def grid_shape(setting: SettingPlan) -> tuple[int, ...] | None:
    """How many levels each factor has, if the variants are all combinations of two or more."""
    levels = [variant.levels for variant in setting.variants]
    shape = tuple(level + 1 for level in levels[-1])
    if len(shape) < 2 or math.prod(shape) != len(levels):
        return None
    return shape if levels == list(product(*map(range, shape))) else None


def compared_figures(ratios: Sequence[Ratios]) -> Ratios:
    """The figures that have effects, in the baseline's order, with the baseline's ratios."""
    return {figure: own for figure, own in ratios[0].items() if BY_KEY[figure.name].has_effects}


def weights_of(figure: Figure, ratios: Sequence[Ratios]) -> tuple[list[int], int]:
    """Whole weights that put the variants' numerators over one divisor, and that divisor.

    A player may hold more seats in one variant than in another. One without the figure weighs 0.
    """
    divisors = [own[figure].divisor if figure in own else 0 for own in ratios]
    common = math.lcm(*set(divisors) - {0})
    return [divisor and common // divisor for divisor in divisors], common


def by_level(values: NDArray[Any], shape: tuple[int, ...], factor: int) -> NDArray[Any]:
    """From [variant, …] to [level of one factor, combination of the others, …]."""
    rest = values.shape[1:]
    return np.moveaxis(values.reshape(*shape, *rest), factor, 0).reshape(shape[factor], -1, *rest)


def sum_levels(
    setting: SettingPlan, ratios: list[Ratios], series: list[dict[str, Whole]], blocks: Whole
) -> dict[str, Any]:
    """From each variant's series over these blocks. It is empty where no sums are needed."""
    shape = grid_shape(setting)
    if shape is None or shape == TWO_BY_TWO:
        return {}
    squares, batched = {}, set()
    for figure, ratio in compared_figures(ratios).items():
        if ratio.denominator == EPISODES:
            weights, _ = weights_of(figure, ratios)
            squares[ratio.numerator] = _squares(shape, ratio, weights, series)
        else:
            batched |= {ratio.numerator, ratio.denominator}
    if not batched:
        return {"squares": squares}
    batch = _batch_of(blocks)
    return {"squares": squares, "batches": [_in_batches(own, batched, batch) for own in series]}


def _squares(
    shape: tuple[int, ...], ratio: Ratio, weights: list[int], series: list[dict[str, Whole]]
) -> list[list[int]]:
    """[factor][level after the first]."""
    absent = series[0][ratio.numerator]  # any will do, as it weighs 0
    values = np.stack([own.get(ratio.numerator, absent) for own in series])
    if set(weights) != {1}:
        values *= np.array(weights)[:, None]
    grid, found = values.reshape(*shape, -1), []
    for factor in range(len(shape)):
        totals = grid.sum(axis=tuple(axis for axis in range(len(shape)) if axis != factor))
        found.append(exact.sums_of_squares(np.abs(totals[1:] - totals[0])))
    return found


def _batch_of(blocks: Whole) -> Whole:
    """Each run of `BATCHES` blocks is dealt one to a batch, in a random order.

    In a fixed order, a batch could always meet the same of a tournament's line-ups.
    """
    runs, run = np.unique(blocks // BATCHES, return_inverse=True)
    return shuffles(0, runs, BATCHES)[run, blocks % BATCHES]


def _in_batches(series: Mapping[str, Whole], names: set[str], batch: Whole) -> dict[str, list[int]]:
    found = {}
    for name in (name for name in series if name in names):
        totals = np.zeros(BATCHES, np.int64)
        np.add.at(totals, batch, series[name])
        found[name] = totals.tolist()
    return found
