"""From the numbers of some games to the episodes that must be played to see them again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, Setting, Variant
from uno_sim.runner.plan import games_per_episode
from uno_sim.simulator.schedule import Schedule

_MOST_GAMES = 4096  # played at once, which bounds the memory that their log takes


@dataclass(frozen=True)
class Selection:
    """Some games of one variant. Playing one inside a match takes the whole match."""

    setting: int
    index: int  # of the variant in its setting
    variant: Variant
    schedule: Schedule
    wanted: NDArray[np.int64]  # the games' numbers

    def names_by_seat(self) -> list[str]:
        """The players of the first episode."""
        return [self.variant.players[player].name for player in self.schedule.seating[0]]


def selections(experiment: Experiment, games: Sequence[int]) -> Iterator[Selection]:
    """`games` are in rising order, without repeats.

    Raises:
        InputError: for a number beyond the run.
    """
    for game in (*games[:1], *games[-1:]):
        seating.locate(experiment, game)  # before a number too large for NumPy gets there
    numbers = np.array(games, np.int64)
    settings, variants, episodes, _ = seating.split_numbers(experiment, numbers)
    spans = np.array([_episodes_at_once(experiment, each) for each in experiment.settings])
    keys = np.stack([episodes // spans[settings], variants, settings])
    order = np.lexsort(keys)
    breaks = np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1
    for group in np.split(order, breaks) if len(order) else ():
        # Settings can differ in how far their last block goes beyond the count.
        setting, index, *_ = seating.locate(experiment, int(numbers[group[-1]]))
        variant = experiment.settings[setting].variants[index]
        schedule = _schedule(experiment, setting, variant, np.unique(episodes[group]))
        yield Selection(setting, index, variant, schedule, numbers[group])


def _episodes_at_once(experiment: Experiment, setting: Setting) -> int:
    return max(1, _MOST_GAMES // games_per_episode(experiment, setting))


def _schedule(
    experiment: Experiment, setting: int, variant: Variant, episodes: NDArray[np.int64]
) -> Schedule:
    own = experiment.settings[setting]
    size = seating.block_size(experiment, own)
    blocks = range(episodes[0] // size, episodes[-1] // size + 1)
    whole, rows = seating.schedule(experiment, own, variant, blocks), episodes - blocks.start * size
    return replace(
        whole, block=whole.block[rows], rotation=whole.rotation[rows], seating=whole.seating[rows]
    )
