"""How single games vary, from their sums and histograms."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate


def standard_deviation(count: int, total: int, squares: int) -> float:
    if count < 2:
        return math.nan
    return math.sqrt((count * squares - total**2) / (count * (count - 1)))


def quantile(counts: Mapping[int, int], share: float) -> float:
    """What `numpy.quantile` would give on the values that a histogram counts."""
    values = sorted(counts)
    reached = list(accumulate(counts[value] for value in values))
    place = share * (reached[-1] - 1)
    below, above = (values[bisect_right(reached, end(place))] for end in (math.floor, math.ceil))
    return below + (above - below) * (place % 1)
