"""What an episode is worth to each seat, in the environments and in exported decisions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.enums import NOBODY
from uno_sim.rules import Rules


def rewards_of(rules: Rules, matches: bool, winner: Any, places: Any) -> NDArray[np.float32]:
    """[episode, seat], from the seat that won each episode and its last game's [episode, seat].

    The winning side gets 1. In a lone game under `play_on`, the places get from 1 down to 0 in
    equal steps. An episode that nobody won is worth 0.
    """
    seats = places.shape[1]
    if rules.play_on and not matches:
        return np.where(places > 0, (seats - places) / (seats - 1), 0).astype(np.float32)
    sides = np.array([*rules.sides(seats), NOBODY])
    return (sides[winner, None] == sides[:seats]).astype(np.float32)
