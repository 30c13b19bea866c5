"""Who meets whom in a tournament. A line-up is the entrants at one table, in clockwise order.

Line-ups come in rounds: one line-up, then the same with every entrant replaced by the next, and so
on round the list. Each round seats every entrant equally often, so a run is balanced wherever it
stops. Block b plays line-up b, starting again at the end of the list.
"""

import math
from functools import lru_cache
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike, NDArray

FEW = 6144  # up to this many, every line-up is played
SAMPLE = 2048  # otherwise about this many
_FEWEST_ROUNDS, _CANDIDATES = 16, 16


_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def are_few(entrants: int, seats: int) -> bool:
    """Whether the list holds every line-up, and not a sample."""
    return seats <= entrants and math.perm(entrants, seats) // seats <= FEW


@lru_cache(maxsize=32)
def lineups(entrants: int, seats: int, seed: int) -> NDArray[np.int64]:
    """[line-up, position]: an entrant. With more seats than entrants, some sit more than once."""
    choose = _every_lineup if are_few(entrants, seats) else _balanced_sample
    return choose(entrants, seats, seed)


def _every_lineup(entrants: int, seats: int, seed: int) -> NDArray[np.int64]:
    starts = [(0, *others) for others in permutations(range(1, entrants), seats - 1)]
    rounds = _rounds(np.array(starts)[shuffles(seed, [0], len(starts))[0]], entrants)
    from_lowest = (rounds.argmin(axis=1)[:, None] + np.arange(seats)) % seats
    circles = np.take_along_axis(rounds, from_lowest, axis=1)
    return circles[np.sort(np.unique(circles, axis=0, return_index=True)[1])]


def _balanced_sample(entrants: int, seats: int, seed: int) -> NDArray[np.int64]:
    """Each round is the one of a few random ones that best evens out how often pairs have met."""
    rounds = max(SAMPLE // entrants, _FEWEST_ROUNDS)
    drawn = shuffles(seed, np.arange(rounds * _CANDIDATES), max(entrants, seats))
    met, starts = np.zeros(entrants, np.int64), []
    for candidates in np.split(drawn[:, :seats] % entrants, rounds):
        after = met + _meetings(candidates, entrants)
        best = (after[:, 1:] ** 2).sum(axis=1).argmin()
        met = after[best]
        starts.append(candidates[best])
    return _rounds(np.array(starts), entrants)


def _meetings(starts: NDArray[np.int64], entrants: int) -> NDArray[np.int64]:
    """[start, d]: how often its round brings together any two entrants who are d apart."""
    gaps = (starts[:, :, None] - starts[:, None, :]) % entrants
    gaps += entrants * np.arange(len(starts))[:, None, None]
    return np.bincount(gaps.ravel(), minlength=len(starts) * entrants).reshape(-1, entrants)


def _rounds(starts: NDArray[np.int64], entrants: int) -> NDArray[np.int64]:
    shifted = (starts[:, None, :] + np.arange(entrants)[:, None]) % entrants
    return shifted.reshape(-1, starts.shape[1])


def shuffles(seed: int, keys: ArrayLike, length: int) -> NDArray[np.int64]:
    """[key, position]: for each key, 0 to `length` - 1 in a random order."""
    stream = _mix(~np.array([seed], np.uint64)) + np.asarray(keys).astype(np.uint64) * _GOLDEN
    lots = _mix(_mix(stream)[:, None] + np.arange(length, dtype=np.uint64) * _GOLDEN)
    return lots.argsort(axis=1, kind="stable")


def _mix(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's finaliser."""
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)
