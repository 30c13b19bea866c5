"""What an episode is worth to each seat, in the environments and in exported decisions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.enums import NOBODY
from uno_sim.rules.options import Rules


class RewardTables(NamedTuple):
    """A seat's reward is the sum of its two entries. An episode that nobody won is worth 0."""

    by_winner: NDArray[np.float32]  # [the episode's winner + 1, seat]
    by_place: NDArray[np.float32]  # [the seat's place in the last game, or 0]


def reward_tables(rules: Rules, seats: int, matches: bool) -> RewardTables:
    """The winning side gets 1. In a lone game under `play_on`, places get from 1 down to 0."""
    tables = RewardTables(np.zeros((seats + 1, seats), np.float32), np.zeros(seats + 1, np.float32))
    if rules.play_on and not matches:
        tables.by_place[1:] = np.linspace(1, 0, seats)
    else:
        sides = rules.sides(seats)
        tables.by_winner[:] = np.equal.outer([NOBODY, *sides], sides)
    return tables
