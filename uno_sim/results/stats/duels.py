"""Head-to-head records, and the rings in them that no ranking can show."""

from collections import deque
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from uno_sim.results.stats.intervals import Estimate, estimate_ratios

Floats = NDArray[np.float64]


def duel_sums(wins: Floats, seats: Floats) -> Floats:
    """Sums over clusters for each ordered pair, from [cluster, entrant] wins and seats held.

    An entrant's score against another is its wins times the other's seats: nothing where they did
    not meet, and fair where they held unequal numbers. The sums are of the score, its square, its
    product with the other's score, and the clusters in which the two met.
    """
    both, sat = wins * seats, np.sign(seats)
    return np.stack([wins.T @ seats, (wins**2).T @ seats**2, both.T @ both, sat.T @ sat])


def side_duel_sums(lineups: NDArray[np.int64], wins: Floats, entrants: int) -> Floats:
    """As `duel_sums` where opposite seats are partners, from [cluster, position] entrants and wins.

    A win scores only against the seats of other sides.
    """
    seats = lineups.shape[1]
    side = np.arange(seats) % (seats // 2)
    opposed = (side[:, None] != side).astype(float)
    same = (lineups[:, :, None] == lineups[:, None, :]).astype(float)
    # [cluster, position, position]: between the entrants there, over all the seats that they hold.
    scores, met = same @ (wins[:, :, None] * opposed) @ same, same @ opposed @ same > 0
    first = same.argmax(axis=2) == np.arange(seats)
    once = first[:, :, None] & first[:, None, :]
    pairs = (lineups[:, :, None] * entrants + lineups[:, None, :])[once]
    parts = scores, scores**2, scores * scores.swapaxes(1, 2), met
    sums = [np.bincount(pairs, part[once], entrants**2) for part in parts]
    return np.array(sums, float).reshape(-1, entrants, entrants)


def share(sums: Floats, a: int, b: int) -> Estimate:
    """The share that `a` took of the games that `a` or `b` won against each other."""
    scores, squares, products, met = sums
    own, other, cross = int(squares[a, b]), int(squares[b, a]), int(products[a, b])
    totals = [int(scores[a, b]), int(scores[a, b] + scores[b, a])]
    moments = [[own, own + cross], [own + cross, own + 2 * cross + other]]
    return estimate_ratios(
        [(1, 0, 1)], int(met[a, b]), totals.__getitem__, lambda x, y: moments[x][y]
    )


def cycles(beats: Mapping[int, Sequence[int]]) -> list[tuple[int, ...]]:
    """The shortest ring through each entrant that is on one, each ring once."""
    rings = {_from_lowest(ring) for start in beats if (ring := _shortest_ring(beats, start))}
    return sorted(rings, key=lambda ring: (len(ring), ring))


def _shortest_ring(beats: Mapping[int, Sequence[int]], start: int) -> list[int]:
    paths, seen = deque([[start]]), {start}
    while paths:
        path = paths.popleft()
        for beaten in beats.get(path[-1], ()):
            if beaten == start:
                return path
            if beaten not in seen:
                seen.add(beaten)
                paths.append([*path, beaten])
    return []


def _from_lowest(ring: list[int]) -> tuple[int, ...]:
    first = ring.index(min(ring))
    return (*ring[first:], *ring[:first])
