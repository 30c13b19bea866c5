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

_SHORT = 4096  # below this, einsum takes longer to start than `dot` to finish


def peak(values: Whole) -> int:
    """The largest of some counts."""
    return int(values.max(initial=0))


def dot(a: Whole, b: Whole, largest: int) -> int:
    """The sum of the products of two series of counts, no product being above `largest`."""
    if largest * len(a) < 2**63:
        if len(a) < _SHORT and a.dtype == np.int64:
            return int(a.dot(b))
        return int(np.einsum("i,i", a, b, dtype=np.int64))  # widens without a copy
    return int(a.astype(object).dot(b.astype(object)))


def sum_of_squares(values: Whole) -> int:
    return dot(values, values, peak(values) ** 2)


def histogram(values: Whole) -> dict[str, int]:
    """How often each value occurs, keyed by its digits as JSON would have it."""
    counts = np.bincount(values)
    seen = np.flatnonzero(counts)
    return dict(zip(map(str, seen.tolist()), counts[seen].tolist(), strict=True))


def add(a: Any, b: Any) -> Any:
    """The sum of two nests of dicts, lists and ints. A key that one of them lacks counts as 0."""
    if isinstance(a, dict):
        return a | {key: add(a[key], value) if key in a else value for key, value in b.items()}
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
