"""How often a rival must bluff for a challenge to pay.

Roll-outs deal the rival any hand, as if it laid a Wild Draw Four whether or not it held the colour.
If it passes up some of its chances to bluff, the deals in which it held the colour count for less.
With a bluffing rate b, a challenge gains b × G − L on another move, where G is what it gains in the
deals with a bluff and L what it loses in the others. So it breaks even at L ÷ G.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.stats.intervals import estimate_from_blocks


class BreakEven(NamedTuple):
    rate: float  # 0 if a challenge always pays, and infinite if it never does
    low: float  # the 95% interval; NaN in those two cases
    high: float
    share: float  # of the Wild Draw Fours laid that would then be bluffs


def break_even(gains: NDArray[np.float64], honest: NDArray[np.bool_]) -> BreakEven | None:
    """`gains` is [other move, deal]: how much better the challenge did than that move.

    A challenge has to beat every other move. None if the deals are all honest, or all bluffs.
    """
    if honest.all() or not honest.any():
        return None
    return max((_against(each, honest) for each in gains), key=lambda each: each.rate)


def _against(gains: NDArray[np.float64], honest: NDArray[np.bool_]) -> BreakEven:
    gained, lost = gains * ~honest, -gains * honest
    if gained.sum() <= 0 or lost.sum() <= 0:
        rate = 0.0 if gained.sum() > 0 else math.inf
        return BreakEven(rate, math.nan, math.nan, min(rate, 1))
    estimate, bluffs = estimate_from_blocks([(1, lost, gained)]), float(np.mean(~honest))
    rate, (low, high) = estimate.value, estimate.interval
    return BreakEven(rate, max(0.0, low), high, rate * bluffs / (rate * bluffs + 1 - bluffs))
