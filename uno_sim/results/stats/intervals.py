"""Where every interval and p-value is worked out.

Games in a block share a deal, but blocks are independent, so a standard error comes from how the
blocks' totals scatter. An `Estimate` then gives Student's interval, or Wilson's for a rate. A
confidence sequence is an interval that may be looked at again and again while games come in.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from statistics import NormalDist
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uno_sim.results.stats.exact import standard_deviation

ALPHA = 0.05
# For a confidence sequence, in blocks. Its guarantee is asymptotic, so a few blocks decide nothing.
FEWEST_BLOCKS, TIGHTEST_AT = 100, 10_000

Series = TypeVar("Series")
POWER = 0.8
_COUNTLESS = 1e18  # games: more than anybody could play, and nearly all that a table's cell holds


@dataclass(frozen=True)
class Estimate:
    """A value with its standard error, which is NaN where there are too few blocks to tell."""

    value: float
    se: float
    df: int  # degrees of freedom

    @property
    def half_width(self) -> float:
        return self._quantile * self.se

    @property
    def interval(self) -> tuple[float, float]:
        """Student's interval."""
        reach = self.half_width
        return self.value - reach, self.value + reach

    def times(self, factor: float) -> "Estimate":
        """The estimate of a positive multiple of the same thing."""
        return self if factor == 1 else Estimate(self.value * factor, self.se * factor, self.df)

    def rate_interval(self, trials: int) -> tuple[float, float]:
        """Wilson's interval, at the effective number of trials."""
        if math.isnan(self.se):
            return math.nan, math.nan
        rate, spread = self.value, self.value * (1 - self.value)
        pull = self._quantile**2 / self._effective(trials)
        centre = (rate + pull / 2) / (1 + pull)
        reach = math.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
        return max(0.0, min(rate, centre - reach)), min(1.0, max(rate, centre + reach))

    def rate_p(self, against: float, trials: int) -> float:
        """The p-value that goes with `rate_interval`, against a true rate of `against`."""
        if math.isnan(self.se):
            return math.nan
        se = math.sqrt(against * (1 - against) / self._effective(trials))
        return Estimate(self.value - against, se, self.df).p

    def _effective(self, trials: int) -> float:
        """How many independent trials would be as precise; blocks all alike cannot say."""
        spread = self.value * (1 - self.value)
        return spread / self.se**2 if self.se and spread else trials

    @property
    def p(self) -> float:
        """The two-sided p-value against a true value of zero."""
        if self.se == 0:
            # Every block gave the same: all that can be tested is that their signs agree.
            return 0.5**self.df if self.value else 1.0
        from scipy.special import stdtr  # late, as workers only sum and SciPy is slow to import

        return float(2 * stdtr(self.df, -abs(self.value) / self.se))

    @property
    def _quantile(self) -> float:
        return student_quantile(self.df)


@lru_cache(maxsize=1024)
def student_quantile(df: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(df, 1 - ALPHA / 2))


def estimate_ratios(
    terms: Sequence[tuple[int, Series, Series]],
    blocks: int,
    total: Callable[[Series], int],
    product: Callable[[Series, Series], int],
) -> Estimate:
    """A sum of terms (weight, numerator, denominator): weight × the ratio of the two's totals.

    A series has one number a block, and `product` is the sum over blocks of two of them multiplied.
    One term is a mean or a rate, two a paired difference, four an interaction. The error is the
    delta method's, which is the ordinary one where the denominators are constant. Whole numbers
    stay whole until the last division, so that nothing cancels but what truly does.
    """
    totals = {series: total(series) for term in terms for series in term[1:]}
    common = math.prod([totals[denominator] ** 2 for _, _, denominator in terms])
    if not common:
        return Estimate(math.nan, math.nan, blocks - 1)
    value, slopes = 0, dict.fromkeys(totals, 0)
    for weight, numerator, denominator in terms:
        scale = weight * (common // totals[denominator] ** 2)
        value += scale * totals[numerator] * totals[denominator]
        slopes[numerator] += scale * totals[denominator]
        slopes[denominator] -= scale * totals[numerator]
    scatter = sum([x * x * product(a, a) for a, x in slopes.items()])
    scatter += 2 * sum(
        [x * y * product(a, b) for (a, x), (b, y) in combinations(slopes.items(), 2)]
    )
    se = math.sqrt(scatter * blocks / ((blocks - 1) * common**2)) if blocks > 1 else math.nan
    return Estimate(value / common, se, blocks - 1)


def estimate_from_blocks(terms: Sequence[tuple[int, ArrayLike, ArrayLike]]) -> Estimate:
    """`estimate_ratios` for series that are at hand, and need not be whole numbers."""
    arrays = [
        (w, np.asarray(numerator, float), np.asarray(denominator, float))
        for w, numerator, denominator in terms
    ]
    blocks = len(arrays[0][1])
    if not all(denominator.sum() for _, _, denominator in arrays):
        return Estimate(math.nan, math.nan, blocks - 1)
    value, influence = 0.0, np.zeros(blocks)
    for weight, numerator, denominator in arrays:
        ratio = numerator.sum() / denominator.sum()
        value += weight * float(ratio)
        influence += weight * (numerator - ratio * denominator) / denominator.sum()
    return estimate_from_influence(value, influence, blocks)


def estimate_from_influence(value: float, influence: NDArray[np.float64], blocks: int) -> Estimate:
    """From how far each block pulls the value. Blocks that pull it nowhere may be left out."""
    se = math.sqrt((influence**2).sum() * blocks / (blocks - 1)) if blocks > 1 else math.nan
    return Estimate(value, se, blocks - 1)


def estimate_mean(blocks: int, total: int, squares: int) -> Estimate:
    """The mean of a whole number that each block has, from its sum and that of its squares."""
    se = standard_deviation(blocks, total, squares) / math.sqrt(blocks)
    return Estimate(total / blocks, se, blocks - 1)


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """A family's p-values adjusted by Holm's method. NaNs are no part of the family."""
    p = np.asarray(p_values, float)
    order = np.argsort(p, kind="stable")[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def confidence_sequence(estimate: Estimate) -> tuple[float, float]:
    """Bounds that hold the truth at every look at once, 95 times in 100.

    This is the Gaussian-mixture asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha,
    Kennedy and Ramdas, "Time-uniform central limit theory and asymptotic confidence sequences".
    """
    blocks = estimate.df + 1
    if blocks < FEWEST_BLOCKS:
        return math.nan, math.nan
    surprise = -2 * math.log(ALPHA)
    time = blocks * (surprise + math.log(surprise + 1)) / TIGHTEST_AT
    reach = estimate.se * math.sqrt((1 + 1 / time) * (math.log(time + 1) + surprise))
    return estimate.value - reach, estimate.value + reach


def verdict(low: float, high: float, margin: float) -> str:
    """What bounds on the first's lead over the second settle."""
    if low > 0:
        return "first"
    if high < 0:
        return "second"
    return "equal" if -margin < low and high < margin else "undecided"


def games_to_tell(
    estimate: float, se: float, games: int, smallest: float, comparisons: int = 1
) -> int | None:
    """The games with which an effect would come out clear four times in five.

    `estimate` and its standard error `se` are from `games` games. The effect is taken to be as
    large as the estimate, and at least `smallest`, the least that would matter. It must stand out
    among so many `comparisons`. The answer is rounded up to two digits, and is None where the
    games so far cannot say.
    """
    size = max(abs(estimate), smallest)
    standard_errors = sum(map(NormalDist().inv_cdf, (1 - ALPHA / 2 / comparisons, POWER)))
    return games_for_width(standard_errors * se, games, size) if se > 0 else None


def games_for_width(
    half_width: float, games: int, wanted: float, at_least: float = 1
) -> int | None:
    """The games that would narrow an interval from `half_width` at `games` games to `wanted`.

    The answer is rounded up to two digits, and is None if there is no interval to go by, or if no
    number of games that could be played would do.
    """
    if not (math.isfinite(half_width) and wanted > 0):
        return None
    exact = max(games * min(half_width / wanted, _COUNTLESS) ** 2, at_least)
    if exact > _COUNTLESS:
        return None
    needed = math.ceil(exact)
    step: int = 10 ** max(len(str(needed)) - 2, 0)
    return -(-needed // step) * step
