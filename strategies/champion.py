from typing import Any

import numpy as np

from uno_sim import View, memory
from uno_sim.engine.enums import ANY_CARD, LAYS_A_CARD
from uno_sim.jit.intrinsics import at, select, size_of, unlikely
from uno_sim.jit.structs import Array, Struct, array, i16
from uno_sim.jit.vectors import blank
from uno_sim.strategies._policy import full_moves, full_notes, full_situation
from uno_sim.strategies._policy.files import read_weights
from uno_sim.strategies._policy.full_moves import Aftermath, describe_move
from uno_sim.strategies._policy.full_notes import Recollection, take_notes
from uno_sim.strategies._policy.full_situation import describe_situation
from uno_sim.strategies._policy.network import PATIENCE, NetworkPlayer, Weights

VERSION = 1


class _Wide(Struct):
    units: Array[int] = array(i16, 96)


class _Narrow(Struct):
    units: Array[int] = array(i16, 32)


class Champion(NetworkPlayer):
    """Plays for what is at stake: the game, the match, a place or its side.

    It scores each choice with a network, which `uno-sim train` made. It knows cards by their
    effects, so it plays any deck, and it guesses at the other hands from what their seats did.
    """

    data_files: tuple[str, ...] = ("champion.npz",)
    remembered = memory(np.zeros(-(-size_of(Recollection) // 8), np.int64))

    features = 2
    Notes, Situation, Move = full_notes.Notes, full_situation.Situation, full_moves.Move
    Wide, Narrow = _Wide, _Narrow

    @classmethod
    def weights(cls) -> Weights:
        path = cls.data_path("champion.npz")
        return read_weights(path.read_bytes(), str(path), [cls])[1]

    def recall(self) -> Recollection:
        return at(Recollection, self.remembered.ctypes.data)

    def has_extras(self) -> bool:
        return self.recall().has_extras

    def describe_situation(self, view: View, decision: int, notes: Any, situation: Any) -> None:
        take_notes(view, self.recall(), notes)
        describe_situation(view, decision, self.recall(), notes, situation)

    def describe_move(self, view: View, decision: int, choice: int, notes: Any, move: Any) -> None:
        describe_move(view, decision, choice, self.recall(), notes, blank(Aftermath), move)

    def narrowed(self, view: View, decision: int, choices: int) -> int:
        """Out of patience, it lays a card whenever it can."""
        if unlikely(view.turns >= PATIENCE) and LAYS_A_CARD >> decision & 1:
            return select(choices & ANY_CARD, choices & ANY_CARD, choices)
        return choices
