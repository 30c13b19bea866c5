"""Verdicts as a review's tables."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
import pandas as pd

from uno_sim.advice.reviewing.costs import Verdict
from uno_sim.advice.reviewing.reasons import STAGES
from uno_sim.results.stats.intervals import ALPHA, Estimate, estimate_from_blocks

MATTERS = 0.01  # a mistake costs at least this, even allowing for chance
ALL = "all"
_TYPES = {
    **{"game": int, "turn": int, "seat": int, "move": str, "best": str},
    **{"cost": float, "low": float, "high": float, "mistake": bool, "reason": str},
    **{"kind": str, "stage": str, "hand": str, "top": str, "others": str},
    **{"net_cost": float, "draw_gain": float},
}


def reach(estimate: Estimate, family: int) -> float:
    """The half width of an interval that holds for so many estimates at once."""
    widening = NormalDist().inv_cdf(1 - ALPHA / 2 / family) / NormalDist().inv_cdf(1 - ALPHA / 2)
    return widening * estimate.half_width if estimate.se else 0.0


def matters(cost: Estimate, family: int) -> bool:
    return cost.value - reach(cost, family) >= MATTERS


def is_mistake(verdict: Verdict, family: int) -> bool:
    """A trained judge's own move is never one.

    Roll-outs guess at the hidden hands, and their interval leaves out the error of that guess. The
    judge has learned from true hands.
    """
    return matters(verdict.cost, family) and not verdict.is_vouched_for


def compared_in(verdicts: Sequence[Verdict]) -> int:
    """How many comparisons the intervals must hold for at once."""
    return max(1, sum(each.best != each.move for each in verdicts))


def decisions_table(by_game: dict[int, Sequence[Verdict]]) -> pd.DataFrame:
    rows = []
    for game, verdicts in by_game.items():
        family = compared_in(verdicts)
        for each in verdicts:
            net, margin = each.cost.value, reach(each.cost, family)
            cost, low, high = np.clip([net, net - margin, net + margin], 0, 1)
            rows.append(
                each._asdict()
                | {"game": game, "best": each.best if cost else each.move}
                | {"cost": cost, "low": low, "high": high, "net_cost": net}
                | {"mistake": is_mistake(each, family), "draw_gain": each.drawing.value}
            )
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)


def costs_table(decisions: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    """The cost a game, by kind and stage, dearest kind first. `games` has `block` and `seats`."""
    seats = games.groupby("block").seats.sum()
    decisions = decisions.assign(block=decisions.game.map(games.block))
    kinds = decisions.groupby("kind").net_cost.sum().sort_values(ascending=False).index
    rows = []
    for kind in (*kinds, ALL):
        of_kind = decisions if kind == ALL else decisions[decisions.kind == kind]
        for stage in (*STAGES, ALL):
            own = of_kind if stage == ALL else of_kind[of_kind.stage == stage]
            by_block = own.groupby("block").net_cost.sum().reindex(seats.index, fill_value=0)
            cost = estimate_from_blocks([(1, by_block, seats)])
            rows.append((kind, stage, len(own), cost.value, *cost.interval))
    return pd.DataFrame(rows, columns=["kind", "stage", "choices", "cost", "low", "high"])
