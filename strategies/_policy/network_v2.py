"""The shape of the network that reads version 2 of the features."""

import numpy as np

from uno_sim.jit.structs import Array, Struct, array, i16
from uno_sim.jit.vectors import in_pairs
from uno_sim.strategies._policy import moves_v2, situation_v2
from uno_sim.strategies._policy.network import Score, Weights, width_of


class Wide(Struct):
    units: Array[int] = array(i16, 96)


class Narrow(Struct):
    units: Array[int] = array(i16, 32)


SHAPES = {
    "situation": (width_of(situation_v2.Situation), width_of(Wide)),
    "move": (width_of(moves_v2.Move), width_of(Wide)),
    "hidden": (width_of(Wide), width_of(Narrow)),
    "score": (width_of(Narrow), 1),
}


def for_playing(weights: Weights) -> Weights:
    """The weights as `layer` takes them, with those of the extras apart."""
    situation, situation_extras = np.split(weights["situation"], [width_of(situation_v2.Basics)])
    move, move_extras = np.split(weights["move"], [width_of(moves_v2.Basics)])
    parts = {
        "situation": situation,
        "situation_extras": situation_extras,
        "move": move,
        "move_extras": move_extras,
        "hidden": weights["hidden"],
        "score": np.pad(weights["score"], ((0, 0), (0, width_of(Score) - 1))),
    }
    return {name: in_pairs(matrix) for name, matrix in parts.items()}
