"""Who beats whom: ratings, head-to-head records, and the rings that no ranking can show.

Luce's model of who wins: a seat's chance goes as exp(its entrant's term + the seat's term).

With partners, a side's chance goes as exp(the mean of those of its two seats), and each of the two
is credited with half a win. Vectors here have an entry for each entrant and then for each seat.
"""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.results.stats.intervals import Estimate, estimate_ratios

Floats = NDArray[np.float64]

ELO = 400 / math.log(10)
PENALTY = 0.001  # half of this times each squared term comes off the log-likelihood
_MOST_STEPS, _LONGEST_STEP, _SETTLED = 500, 1.0, 1e-7


@dataclass(frozen=True)
class Outcomes:
    """Blocks, summed in groups that share a line-up and the rotations that had a winner.

    In rotation r, the entrant in position i of the line-up has seat (i + r) modulo the seats.
    """

    entrants: int
    lineups: NDArray[np.int64]  # [group, position]: an entrant
    finished: NDArray[np.bool_]  # [group, rotation]
    blocks: Floats  # [group]
    wins: Floats  # [group, entrant and then seat]
    partners: bool = False


@dataclass(frozen=True)
class Ratings:
    """Ratings on the Elo scale. Those who have played average zero, and the others are NaN."""

    values: Floats
    covariance: Floats
    df: int

    def of(self, a: int) -> Estimate:
        return self._estimate(self.values[a], self.covariance[a, a])

    def gap(self, a: int, b: int) -> Estimate:
        variance = self.covariance[a, a] + self.covariance[b, b] - 2 * self.covariance[a, b]
        return self._estimate(self.values[a] - self.values[b], variance)

    def _estimate(self, value: float, variance: float) -> Estimate:
        known = self.df > 0 and not math.isnan(value)
        se = math.sqrt(max(variance, 0)) if known else math.nan
        return Estimate(float(value), se, self.df)


def rate_by_block(outcomes: Outcomes, win_products: Floats) -> Ratings:
    """Ratings clustered by block. `win_products` sums each block's wins times their transpose."""
    terms = _fit(outcomes)
    expected, information = _expect(outcomes, terms)
    mixed = outcomes.wins.T @ (expected / outcomes.blocks[:, None])
    scatter = win_products - mixed - mixed.T + expected.T @ (expected / outcomes.blocks[:, None])
    return _sandwich(outcomes, terms, information, scatter, int(outcomes.blocks.sum()))


def rate_by_cluster(outcomes: Outcomes, cluster: NDArray[np.int64]) -> Ratings:
    """Ratings clustered by whole groups; `cluster` numbers each group's from 0."""
    terms = _fit(outcomes)
    expected, information = _expect(outcomes, terms)
    scores = np.zeros((cluster.max() + 1, len(terms)))
    np.add.at(scores, cluster, outcomes.wins - expected)
    return _sandwich(outcomes, terms, information, scores.T @ scores, len(scores))


def _fit(outcomes: Outcomes) -> Floats:
    """Newton's method, in steps short enough not to overshoot on a winless entrant."""
    terms = np.zeros(outcomes.wins.shape[1])
    for _ in range(_MOST_STEPS):
        expected, information = _expect(outcomes, terms)
        slope = (outcomes.wins - expected).sum(axis=0) - PENALTY * terms
        step = np.linalg.solve(information, slope)
        for part in np.split(step, [outcomes.entrants]):
            part -= part.mean()  # a common shift changes no chance, and only gathers rounding
        longest = np.abs(step).max()
        terms += step / max(1, longest / _LONGEST_STEP)
        if longest < _SETTLED:
            break
    return terms


def _expect(outcomes: Outcomes, terms: Floats) -> tuple[Floats, Floats]:
    """Each group's expected wins, and the penalised information matrix."""
    expected = np.zeros_like(outcomes.wins)
    information = PENALTY * np.eye(len(terms))
    groups = np.arange(len(expected))[:, None]
    for games, seats in _rotations(outcomes):
        strength = terms[outcomes.lineups] + terms[seats]
        odds = np.exp((strength + _opposite(strength)) / 2 if outcomes.partners else strength)
        by_position = odds / odds.sum(axis=1, keepdims=True)
        chances = np.zeros_like(expected)
        np.add.at(chances, (groups, outcomes.lineups), by_position)
        chances[:, seats] = by_position
        together = np.zeros_like(information)
        np.add.at(together, (outcomes.lineups, seats), games * by_position)
        expected += games * chances
        information += together + together.T - chances.T @ (games * chances)
        if outcomes.partners:
            information -= _within_sides(outcomes.lineups, seats, games * by_position, len(terms))
    return expected, information + np.diag(expected.sum(axis=0))


def _opposite(by_position: NDArray[Any]) -> NDArray[Any]:
    return np.roll(by_position, by_position.shape[-1] // 2, axis=-1)


def _within_sides(
    lineups: NDArray[np.int64], seats: NDArray[np.int64], wins: Floats, size: int
) -> Floats:
    """The information that partners' games lack: they never show which of the two is stronger."""
    gap = [(lineups, 1), (seats, 1), (_opposite(lineups), -1), (_opposite(seats), -1)]
    lacking = np.zeros((size, size))
    for (row, a), (column, b) in product(gap, repeat=2):
        cells = np.broadcast_to(row * size + column, wins.shape).ravel()
        lacking += a * b / 4 * np.bincount(cells, wins.ravel(), size**2).reshape(size, size)
    return lacking


def _rotations(outcomes: Outcomes) -> Iterator[tuple[Floats, NDArray[np.int64]]]:
    """For each rotation, the groups' finished games as a column, and each position's seat term."""
    positions = np.arange(outcomes.lineups.shape[1])
    for rotation in positions:
        games = outcomes.blocks * outcomes.finished[:, rotation]
        yield games[:, None], outcomes.entrants + (positions + rotation) % len(positions)


def _sandwich(
    outcomes: Outcomes, terms: Floats, information: Floats, scatter: Floats, clusters: int
) -> Ratings:
    played = np.isin(np.arange(outcomes.entrants), outcomes.lineups[outcomes.finished.any(axis=1)])
    centring = ELO * (np.eye(outcomes.entrants) - played / max(played.sum(), 1))
    centring = np.pad(centring, ((0, 0), (0, len(terms) - outcomes.entrants)))
    bread = np.linalg.solve(information, centring.T).T
    df = clusters - (int(played.sum()) - 1) if played.any() else 0
    # The penalty counts as scatter too, or an entrant who never wins would look precisely known.
    filling = scatter * clusters / max(df, 1) + PENALTY * np.eye(len(terms))
    return Ratings(np.where(played, centring @ terms, np.nan), bread @ filling @ bread.T, df)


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
