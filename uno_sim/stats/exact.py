"""Exact sums of whole numbers, which give the same result in whatever order they are added."""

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
