"""Which variants of a factorial design are compared, and with what weights."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Contrast(NamedTuple):
    """A weighted sum of variants, which is reported in the row of one of them."""

    kind: str  # "difference" or "interaction"
    variant: int
    weights: dict[int, int]  # by variant


def contrasts(levels: Sequence[tuple[int, ...]]) -> Iterator[Contrast]:
    """Those among variants with these levels of each factor; the first is the baseline."""
    index = {each: variant for variant, each in enumerate(levels)}
    for variant, own in enumerate(levels[1:], start=1):
        yield Contrast("difference", variant, {variant: 1, 0: -1})
        changed = [factor for factor, level in enumerate(own) if level]
        if len(changed) == 2:
            a, b = (index[(*own[:undone], 0, *own[undone + 1 :])] for undone in changed)
            yield Contrast("interaction", variant, {variant: 1, a: -1, b: -1, 0: 1})


def compared_pairs(levels: Sequence[tuple[int, ...]]) -> list[tuple[int, int]]:
    """The pairs (i <= j) of variants whose covariance some interval needs."""
    groups = [[0], *(list(each.weights) for each in contrasts(levels))]
    return sorted({(i, j) for group in groups for i in group for j in group if i <= j})
