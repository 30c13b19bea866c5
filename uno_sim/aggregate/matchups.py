"""A tournament's part of a tally: who won in each line-up.

Where every line-up is played, the independent unit is the block. Where they are a sample, it is
the line-up with all its blocks, so that intervals also allow for the luck of the sample.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.experiment.lineups import are_few, lineups
from uno_sim.simulator.schedule import NOBODY, Games, Schedule
from uno_sim.stats import ratings
from uno_sim.stats.duels import duel_sums


class MatchupStats(NamedTuple):
    ratings: ratings.Ratings
    duels: ratings.Floats  # as `duel_sums` gives them
    shared: NDArray[np.int64]  # [entrant, entrant]: the episodes that had both


def sum_matchups(entrants: int, schedule: Schedule, games: Games) -> dict[str, Any]:
    seats = schedule.seating.shape[1]
    listed = lineups(entrants, seats, schedule.seed)
    lineup = schedule.block[::seats] % len(listed)
    winner = games.episode_winner.reshape(-1, seats)  # [block, rotation]
    finished = winner != NOBODY
    by_place = _spread((winner - np.arange(seats)) % seats, finished, seats)
    by_seat = _spread(winner % seats, finished, seats)

    keys, group = np.unique(lineup << seats | finished @ _bits(seats), return_inverse=True)
    columns = (np.ones(len(group)), *by_place.T, *by_seat.T)
    groups = _whole(np.transpose([np.bincount(group, column) for column in columns]))
    found: dict[str, Any] = {"groups": dict(zip(map(str, keys.tolist()), groups, strict=True))}
    if are_few(entrants, seats):
        wins = _spread(listed[lineup], by_place, entrants)
        found["duels"] = _whole(duel_sums(wins, _spread(listed[lineup], 1, entrants)))
        wins = np.hstack([wins, by_seat])
        found["win_products"] = _whole(wins.T @ wins)
    return found


def read_matchups(tallied: dict[str, Any], entrants: int, seats: int, seed: int) -> MatchupStats:
    keys = np.array(sorted(map(int, tallied["groups"])))
    groups = np.array([tallied["groups"][str(key)] for key in keys], float)
    blocks, by_place, by_seat = groups[:, 0], groups[:, 1 : 1 + seats], groups[:, 1 + seats :]
    seated = lineups(entrants, seats, seed)[keys >> seats]
    wins, held = _spread(seated, by_place, entrants), _spread(seated, 1, entrants)
    finished = keys[:, None] & _bits(seats) > 0
    outcomes = ratings.Outcomes(entrants, seated, finished, blocks, np.hstack([wins, by_seat]))
    shared = (np.sign(held).T * blocks @ np.sign(held)).astype(np.int64) * seats
    if are_few(entrants, seats):
        fitted = ratings.rate_by_block(outcomes, np.array(tallied["win_products"], float))
        return MatchupStats(fitted, np.array(tallied["duels"], float), shared)
    _, firsts, cluster = np.unique(keys >> seats, return_index=True, return_inverse=True)
    duels = duel_sums(np.add.reduceat(wins, firsts), held[firsts])
    return MatchupStats(ratings.rate_by_cluster(outcomes, cluster), duels, shared)


def _spread(columns: NDArray[np.integer], values: Any, width: int) -> ratings.Floats:
    """[row, column]: the sum of each row's values that are bound for that column."""
    cells = columns + width * np.arange(len(columns))[:, None]
    weights = np.broadcast_to(values, cells.shape).ravel()
    totals = np.bincount(cells.ravel(), weights, len(columns) * width)
    return totals.astype(float, copy=False).reshape(-1, width)


def _bits(seats: int) -> NDArray[np.int64]:
    return 1 << np.arange(seats)


def _whole(counts: NDArray[Any]) -> list[Any]:
    """Floats multiply fastest, and a chunk's counts are far too small for them to round."""
    return counts.astype(np.int64).tolist()
