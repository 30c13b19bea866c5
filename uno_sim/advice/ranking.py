"""What the roll-outs of each move come to: the table of moves, and when a challenge pays.

Every move is played on the same deals, so two moves are compared deal by deal.

For a challenge, the rival is also dealt any hand, as if it laid a Wild Draw Four whether or not it
held the colour. If it passes up some of its chances to bluff, the deals in which it held the colour
count for less. With a bluffing rate b, a challenge gains b × G − L on another move, where G is what
it gains in the deals with a bluff and L what it loses in the others. So it breaks even at L ÷ G.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uno_sim.results.stats.intervals import ALPHA, Estimate, estimate_from_blocks, holm

Sample = NDArray[np.float64]  # [deal]


class Aim(NamedTuple):
    """Something to play for. Its columns are `figure`, and the others with `prefix` in front."""

    figure: str
    prefix: str
    heading: str
    is_chance: bool = True  # if not, it is a place, and lower is better


GAME = Aim("win_rate", "", "wins")
MATCH = Aim("match_win_rate", "match_", "wins the match")
PLACE = Aim("place_mean", "place_", "mean place", is_chance=False)


def lead(one: Sample, other: Sample) -> Estimate:
    """The mean of one less that of the other. The shorter was played on the other's first deals."""
    terms, deals = [], max(len(one), len(other))
    for sign, own in ((1, one), (-1, other)):
        terms.append((sign, np.pad(own, (0, deals - len(own))), np.arange(deals) < len(own)))
    return estimate_from_blocks(terms)


def compared(aim: Aim, outcomes: Sequence[Sample]) -> pd.DataFrame:
    """A row for each move's outcomes."""
    sign = 1 if aim.is_chance else -1
    best = int(np.argmax([sign * own.mean() for own in outcomes]))
    rows, p_values = [], []
    for own in outcomes:
        mean = estimate_from_blocks([(1, own, np.ones(len(own)))])
        gap = lead(sign * outcomes[best], sign * own)
        interval = mean.rate_interval(len(own)) if aim.is_chance else mean.interval
        rows.append((mean.value, *interval, gap.value, *gap.interval))
        p_values.append(gap.p)
    others = ("low", "high", "behind", "behind_low", "behind_high")
    table = pd.DataFrame(rows, columns=[aim.figure, *(aim.prefix + each for each in others)])
    # The best was picked for being best, so the family is every pair that it could have been in.
    p_values[best], moves = np.nan, len(outcomes)
    family = holm([*p_values, *np.ones((moves - 1) * (moves - 2) // 2)])
    table[f"{aim.prefix}worse"] = family[:moves] < ALPHA
    return table


def best_first(table: pd.DataFrame, aim: Aim) -> pd.DataFrame:
    in_order = table.sort_values(aim.figure, ascending=not aim.is_chance, kind="stable")
    return in_order.reset_index(drop=True)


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
