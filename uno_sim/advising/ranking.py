"""The table of moves, from how their roll-outs ended."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uno_sim.stats.intervals import ALPHA, estimate_from_blocks, holm


class Goal(NamedTuple):
    """Something to play for. Its columns are `figure`, and the others with `prefix` in front."""

    figure: str
    prefix: str
    heading: str
    is_chance: bool = True  # if not, it is a place, and lower is better


GAME = Goal("win_rate", "", "wins")
MATCH = Goal("match_win_rate", "match_", "wins the match")
PLACE = Goal("place_mean", "place_", "mean place", is_chance=False)


def compared(goal: Goal, outcomes: NDArray[np.float64]) -> pd.DataFrame:
    """A row for each move of `outcomes`, which is [move, deal]."""
    sign, once = 1 if goal.is_chance else -1, np.ones(outcomes.shape[1])
    best = int(np.argmax(sign * outcomes.sum(axis=1)))
    rows, p_values = [], []
    for own in outcomes:
        mean = estimate_from_blocks([(1, own, once)])
        gap = estimate_from_blocks([(sign, outcomes[best], once), (-sign, own, once)])
        interval = mean.rate_interval(len(once)) if goal.is_chance else mean.interval
        rows.append((mean.value, *interval, gap.value, *gap.interval))
        p_values.append(gap.p)
    others = ("low", "high", "behind", "behind_low", "behind_high")
    table = pd.DataFrame(rows, columns=[goal.figure, *(goal.prefix + each for each in others)])
    # The best was picked for being best, so the family is every pair that it could have been in.
    p_values[best], moves = np.nan, len(outcomes)
    family = holm([*p_values, *np.ones((moves - 1) * (moves - 2) // 2)])
    table[f"{goal.prefix}worse"] = family[:moves] < ALPHA
    return table


def best_first(table: pd.DataFrame, goal: Goal) -> pd.DataFrame:
    in_order = table.sort_values(goal.figure, ascending=not goal.is_chance, kind="stable")
    return in_order.reset_index(drop=True)
