"""When a setting has played enough for the experiment's `precision`.

The runner asks `is_precise` at each of `looks`, with the sums of exactly the blocks before it. The
looks are fixed in advance, so the answer depends on neither workers nor interruptions. Stopping on
an interval's width, and not on what it shows, leaves its coverage as it was (Chow and Robbins).
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from uno_sim.experiment.model import Plan, SettingPlan
from uno_sim.experiment.seating import block_count
from uno_sim.results.aggregate.estimates import Estimates, minutes_scale
from uno_sim.results.aggregate.ratios import EPISODES, Figure
from uno_sim.results.aggregate.sums import Sums
from uno_sim.results.stats.intervals import games_for_width

FIRST_LOOK = 256  # blocks: a width from fewer is too often narrow by luck
_LOOKS_A_DOUBLING = 4  # so a run plays at most a fifth more than it needed
_UNSEEN = 10  # rare games that the run may not have met yet, and that must not matter


def looks(plan: Plan, setting: SettingPlan) -> Iterator[int]:
    """The counts of blocks at which a setting may stop. The last is the most that it may play."""
    most = block_count(plan, setting)
    counts = (round(FIRST_LOOK * 2 ** (look / _LOOKS_A_DOUBLING)) for look in itertools.count())
    yield from itertools.takewhile(lambda count: count < most, counts)
    yield most


def is_precise(plan: Plan, setting: SettingPlan, sums: Sums) -> bool:
    """Whether every interval that `precision` asks about is narrow enough in these sums."""
    # With several settings, a precision in scaled minutes is refused.
    scale = minutes_scale(plan, {0: sums}) if len(plan.settings) == 1 else 1.0
    found = Estimates(plan, setting, sums, scale)
    return all(row["met"] for row in precision_rows(found))


def precision_rows(found: Estimates) -> Iterator[dict[str, Any]]:
    """For each figure in `precision`, how narrow its widest interval is, and what would do."""
    games = found.total(0, EPISODES)
    for name, wanted in found.plan.precision.items():
        widths = list(_half_widths(found, name))
        if not widths:  # no variant of this setting has the figure
            continue
        widest = math.nan if any(map(math.isnan, widths)) else max(widths)
        fewest = max(_fewest_games(found, name, wanted), FIRST_LOOK * games // found.blocks)
        met = widest <= wanted and games >= fewest
        needed = games if met else games_for_width(widest, games, wanted, at_least=fewest)
        yield {
            "figure": name,
            "wanted": float(wanted),
            "half_width": widest,
            "met": met,
            "games": games,
            "games_needed": needed,
        }


def _half_widths(found: Estimates, name: str) -> Iterator[float]:
    """Of the differences from the baseline, or of the means where there are none."""
    owned = [
        (variant, figure)
        for variant, ratios in enumerate(found.ratios)
        for figure in ratios
        if figure.name == name and figure.seat is None
    ]
    compared = [(v, figure) for v, figure in owned if v and figure in found.ratios[0]]
    for variant, figure in compared:
        yield found.combine({variant: 1, 0: -1}, figure).half_width
    if not compared:
        for variant, figure in owned:
            _, low, high = found.with_interval(variant, figure)
            yield (high - low) / 2


def _fewest_games(found: Estimates, name: str, wanted: float) -> float:
    """Variants that have not differed yet have an interval of no width, which proves little.

    So enough are played that a few more games, each off by a typical amount, would not matter.
    """
    spread = found.spread(0, Figure(name))
    return _UNSEEN * (spread if spread > 1 else 1) / wanted
