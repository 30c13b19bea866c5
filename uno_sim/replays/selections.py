"""From the numbers of some games to the episodes that must be played to see them again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, Variant
from uno_sim.runner.plan import games_per_episode
from uno_sim.simulator.schedule import Schedule

_MOST_GAMES = 8192  # played at once, which bounds the memory that their log takes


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


def selections(experiment: Experiment, games: Iterable[int]) -> Iterator[Selection]:
    groups: defaultdict[tuple[int, int, int], dict[int, seating.GameLocation]] = defaultdict(dict)
    spans = [
        max(1, _MOST_GAMES // (each.seats * games_per_episode(experiment, each)))
        for each in experiment.settings
    ]
    for game in games:
        place = seating.locate(experiment, game)
        groups[place.setting, place.variant, place.block // spans[place.setting]][game] = place
    for (setting, index, _), places in groups.items():
        variant = experiment.settings[setting].variants[index]
        schedule = _schedule(experiment, setting, variant, list(places.values()))
        yield Selection(setting, index, variant, schedule, np.array(list(places)))


def _schedule(
    experiment: Experiment, setting: int, variant: Variant, places: list[seating.GameLocation]
) -> Schedule:
    own = experiment.settings[setting]
    blocks = range(min(p.block for p in places), max(p.block for p in places) + 1)
    whole, size = (
        seating.schedule(experiment, own, variant, blocks),
        seating.block_size(experiment, own),
    )
    rows = np.unique([(place.block - blocks.start) * size + place.rotation for place in places])
    return replace(
        whole, block=whole.block[rows], rotation=whole.rotation[rows], seating=whole.seating[rows]
    )
