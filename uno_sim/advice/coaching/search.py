"""Picks habits one after another, each for what it adds to those before it.

Each pick is a race in heats. All the habits of a heat play the same deals, beside the player
without them, so only the games that a habit changes carry any luck. The most hopeful go on to a
longer heat, on new deals. A habit that changed nothing or plainly did harm is not tried again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, derived_seed
from uno_sim.results.stats.intervals import Estimate, estimate_mean
from uno_sim.runner.play import play_variant
from uno_sim.runner.players import seat_players
from uno_sim.strategies._habits.following import MOST_FOLLOWED, switched
from uno_sim.workers.pool import Workers

# The most habits in each heat, and its games as a share of the experiment's count.
HEATS = ((None, 1 / 8), (8, 1 / 3), (3, 2 / 3))
_BEYOND_DOUBT = 10  # standard errors of a gain, at which no other habit can be much better
_MOST_BLOCKS_AT_ONCE = 2**14


class Entry(NamedTuple):
    """What one task plays."""

    followed: tuple[int, ...]  # places in the coached player's habits
    seed: int
    blocks: int


def wins_by_block(experiment: Experiment, place: int, entry: Entry) -> NDArray[np.int8]:
    """The coached player's wins. `place` is its index among the first variant's players."""
    experiment, setting = replace(experiment, seed=entry.seed), experiment.settings[0]
    variant, size = setting.variants[0], seating.block_size(experiment, setting)
    players = seat_players(variant.players)
    pupil = players[place]
    players[place] = replace(pupil, strategy=switched(pupil.strategy, entry.followed))
    wins = []
    for start in range(0, entry.blocks, _MOST_BLOCKS_AT_ONCE):
        blocks = range(start, min(start + _MOST_BLOCKS_AT_ONCE, entry.blocks))
        schedule = seating.schedule(experiment, setting, variant, blocks)
        games = play_variant(experiment, variant, schedule, players=players).games
        won = (games.episode_won & (place == schedule.seating.T)).any(axis=0)
        wins.append(won.reshape(-1, size).sum(axis=1, dtype=np.int8))
    return np.concatenate(wins)


def pick_habits(experiment: Experiment, place: int, habits: int, workers: Workers) -> Iterator[int]:
    """Yields the index of each habit that it picks. The coached player has `habits` of them."""
    blocks = seating.block_count(experiment, experiment.settings[0])
    seeds = (derived_seed(experiment.seed, purpose) for purpose in count())
    picked: tuple[int, ...] = ()
    left = list(range(habits))

    def heat(runners: Sequence[int], share: float) -> list[NDArray[np.int8]]:
        """What each adds in every block."""
        entry = partial(Entry, seed=next(seeds), blocks=max(2, round(blocks * share)))
        entries = [entry(picked), *(entry((*picked, each)) for each in runners)]
        without, *others = workers.map(partial(wins_by_block, experiment, place), entries)
        return [each - without for each in others]

    while left and len(picked) < MOST_FOLLOWED:
        added: dict[int, list[NDArray[np.int8]]] = {each: [] for each in left}
        runners = left
        for most, share in HEATS:
            for each, wins in zip(runners[:most], heat(runners[:most], share), strict=True):
                added[each].append(wins)
            gains = {each: _mean(added[each]) for each in runners[:most]}
            runners = sorted(gains, key=lambda each: -(gains[each].value + gains[each].se))
            best = max(runners, key=lambda each: gains[each].value)
            if gains[best].value > _BEYOND_DOUBT * gains[best].se:
                break
        if not gains[best].interval[0] > 0:
            return
        picked += (best,)
        left = [each for each in left if each != best and _mean(added[each]).interval[1] > 0]
        yield best


def _mean(heats: list[NDArray[np.int8]]) -> Estimate:
    wins = np.concatenate(heats).astype(np.int64)
    return estimate_mean(len(wins), int(wins.sum()), int(wins @ wins))
