"""The shape of the network that reads version 1 of the features."""

import numpy as np
from numpy.typing import NDArray

from uno_sim.jit.intrinsics import size_of
from uno_sim.jit.structs import Array, Struct, array, i16
from uno_sim.jit.vectors import in_pairs
from uno_sim.strategies._policy.moves_v1 import Move
from uno_sim.strategies._policy.situation_v1 import Situation

Weights = dict[str, NDArray[np.int16]]


class Wide(Struct):
    units: Array[int] = array(i16, 48)


class Narrow(Struct):
    units: Array[int] = array(i16, 16)


class Score(Struct):
    value: int = i16
    _spare = array(i16, 7)  # a whole vector is quicker than a lone number


def width_of(record: type[Struct]) -> int:
    return size_of(record) // size_of(i16)


SHAPES = {
    "situation": (width_of(Situation), width_of(Wide)),
    "move": (width_of(Move), width_of(Wide)),
    "hidden": (width_of(Wide), width_of(Narrow)),
    "score": (width_of(Narrow), 1),
}


def for_playing(weights: Weights) -> Weights:
    """The weights as `layer` takes them."""
    score = np.pad(weights["score"], ((0, 0), (0, width_of(Score) - 1)))
    return {name: in_pairs(matrix) for name, matrix in (weights | {"score": score}).items()}
