"""About how many games a question needs, going by the standard error of those played so far."""

import math
from statistics import NormalDist

from uno_sim.results.stats.intervals import ALPHA

POWER = 0.8
_COUNTLESS = 1e18  # games: more than anybody could play, and nearly all that a table's cell holds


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
