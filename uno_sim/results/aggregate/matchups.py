"""A tournament's part of the sums: who won in each line-up.

Where every line-up is played, the independent unit is the block. Where they are a sample, it is
the line-up with all its blocks, so that intervals also allow for the luck of the sample.
With partners, both seats of a side have its win, and only opponents have a head-to-head record.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.enums import NOBODY
from uno_sim.experiment.seating import are_few, lineups
from uno_sim.players.simulator.schedule import Games, Schedule
from uno_sim.results.stats import ratings
from uno_sim.results.stats.ratings import duel_sums, side_duel_sums


class MatchupStats(NamedTuple):
    ratings: ratings.Ratings
    duels: ratings.Floats  # as `duel_sums` gives them
    shared: NDArray[np.int64]  # [entrant, entrant]: episodes as opponents, or with itself at all


def sum_matchups(entrants: int, schedule: Schedule, games: Games, partners: bool) -> dict[str, Any]:
    seats = schedule.seating.shape[1]
    listed = lineups(entrants, seats, schedule.seed)
    lineup = schedule.block[::seats] % len(listed)
    winner = games.episode_winner.reshape(-1, seats)  # [block, rotation]
    finished = winner != NOBODY
    by_position = _spread((winner - np.arange(seats)) % seats, finished, seats)
    by_seat = _spread(winner % seats, finished, seats)
    if partners:
        by_position, by_seat = (
            each + np.roll(each, seats // 2, 1) for each in (by_position, by_seat)
        )

    keys, group = np.unique(lineup << seats | finished @ _bits(seats), return_inverse=True)
    columns = (np.ones(len(group)), *by_position.T, *by_seat.T)
    groups = _whole(np.transpose([np.bincount(group, column) for column in columns]))
    found: dict[str, Any] = {"groups": dict(zip(map(str, keys.tolist()), groups, strict=True))}
    if are_few(entrants, seats):
        wins = _spread(listed[lineup], by_position, entrants)
        found["duels"] = _whole(_duels(listed[lineup], by_position, entrants, partners))
        wins = np.hstack([wins, by_seat])
        found["win_products"] = _whole(wins.T @ wins)
    return found


def read_matchups(
    sums: dict[str, Any], entrants: int, seats: int, seed: int, partners: bool
) -> MatchupStats:
    keys = np.array(sorted(map(int, sums["groups"])))
    groups = np.array([sums["groups"][str(key)] for key in keys], float)
    blocks, by_position, by_seat = groups[:, 0], groups[:, 1 : 1 + seats], groups[:, 1 + seats :]
    seated = lineups(entrants, seats, seed)[keys >> seats]
    wins, held = _spread(seated, by_position, entrants), _spread(seated, 1, entrants)
    finished = keys[:, None] & _bits(seats) > 0
    winners = 2 if partners else 1
    credit = np.hstack([wins, by_seat]) / winners
    outcomes = ratings.Outcomes(entrants, seated, finished, blocks, credit, partners)
    shared = (np.sign(held).T * blocks @ np.sign(held)).astype(np.int64) * seats
    if partners:
        shared -= _only_as_partners(seated, held, blocks) * seats
    if are_few(entrants, seats):
        fitted = ratings.rate_by_block(outcomes, np.array(sums["win_products"], float) / winners**2)
        return MatchupStats(fitted, np.array(sums["duels"], float), shared)
    _, firsts, cluster = np.unique(keys >> seats, return_index=True, return_inverse=True)
    duels = _duels(seated[firsts], np.add.reduceat(by_position, firsts), entrants, partners)
    return MatchupStats(ratings.rate_by_cluster(outcomes, cluster), duels, shared)


def _duels(
    seated: NDArray[np.int64], wins: ratings.Floats, entrants: int, partners: bool
) -> ratings.Floats:
    """From each cluster's line-up and wins, both by [cluster, position]."""
    if partners:
        return side_duel_sums(seated, wins, entrants)
    return duel_sums(_spread(seated, wins, entrants), _spread(seated, 1, entrants))


def _only_as_partners(
    seated: NDArray[np.int64], held: ratings.Floats, blocks: ratings.Floats
) -> NDArray[np.int64]:
    """[entrant, entrant]: the blocks in which the two were partners, and held no other seat."""
    partner = np.roll(seated, seated.shape[1] // 2, axis=1)
    alone = (np.take_along_axis(held, seated, 1) == 1) & (np.take_along_axis(held, partner, 1) == 1)
    found = np.zeros((held.shape[1],) * 2)
    np.add.at(found, (seated, partner), alone * blocks[:, None])
    return found.astype(np.int64)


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
