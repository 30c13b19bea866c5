"""Exact sums of whole numbers, which give the same result in whatever order they are added.

The spread and the quantiles of single games follow from such sums too.
"""

import math
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

Whole = NDArray[np.signedinteger[Any]]


def widened(rows: NDArray[np.int64]) -> list[Whole]:
    """Rows of counts, of which any two have an exact `dot`. Large counts become Python's ints."""
    peaks = rows.max(axis=1, initial=0).tolist()
    return [
        row if peak**2 * len(row) < 2**63 else row.astype(object)
        for row, peak in zip(rows, peaks, strict=True)
    ]


def sums_of_squares(rows: NDArray[np.int64]) -> list[int]:
    return [int(row.dot(row)) for row in widened(rows)]


def histogram(values: Whole) -> dict[str, int]:
    """How often each value occurs, keyed by its digits as JSON would have it."""
    counts = np.bincount(values)
    seen = np.flatnonzero(counts)
    return dict(zip(map(str, seen.tolist()), counts[seen].tolist(), strict=True))


def add(a: Any, b: Any) -> Any:
    """The sum of two nests of dicts, lists and ints. A key that one of them lacks counts as 0."""
    if isinstance(a, dict):
        total = dict(a)
        for key, value in b.items():
            if type(value) is int:
                total[key] = a.get(key, 0) + value
            else:
                total[key] = add(a[key], value) if key in a else value
        return total
    if isinstance(a, list):
        return [x + y if type(x) is int else add(x, y) for x, y in zip(a, b, strict=True)]
    return a + b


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
