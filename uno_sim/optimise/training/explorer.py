"""A policy as it plays while it learns.

An explorer plays as a trained policy does, with two differences. It reads its weights from a
buffer, so that new weights need no new compile, and it adds noise to its scores. Each decision
appends one record to that buffer, and another for each legal move.
"""

from math import log
from typing import Any, ClassVar

import numpy as np

from uno_sim.jit.intrinsics import (
    at,
    clear,
    copy_bytes,
    lowest_bit,
    select,
    size_of,
    without_lowest,
)
from uno_sim.jit.structs import (
    ConstTable,
    Struct,
    flag,
    i16,
    i32,
    i64,
    made_class,
    ndarray_like,
    pointer,
)
from uno_sim.jit.vectors import LOWEST
from uno_sim.optimise.training.privileged import (
    FullPrivileged,
    SmallPrivileged,
    describe_full,
    describe_small,
)
from uno_sim.players.api.view import View
from uno_sim.strategies._policy.network import ONE, NetworkPlayer
from uno_sim.strategies.champion import Champion
from uno_sim.strategies.learned import Learned

# The best of scores with Gumbel's noise added is a draw from their softmax.
_NOISES = 4096
_NOISE = ConstTable(round(-ONE * log(-log((step + 0.5) / _NOISES))) for step in range(_NOISES))


def _structs_for(player: type[NetworkPlayer], privileged: type[Struct]) -> tuple[Any, Any, Any]:
    """The record of a decision, that of one of its options, and the buffer.

    The buffer has the weights to play by, and room to write. Its counts go on past the room's end.
    """
    numbers = dict.fromkeys(("episode", "game", "seat", "options", "chosen"), i32)
    decision = made_class(
        Struct, "DecisionRecord", situation=player.Situation, privileged=privileged, **numbers
    )
    option = made_class(Struct, "OptionRecord", move=player.Move, score=i16)
    zeros = {name: np.zeros(shape, np.int16) for name, shape in player.shapes().items()}
    fields = {
        name: ndarray_like(each, writable=False) for name, each in player.matrices(zeros).items()
    }
    fields |= {"explores": flag, "decisions": pointer(decision), "options": pointer(option)}
    fields |= dict.fromkeys(("decision_count", "option_count", "last_decision", "last_option"), i64)
    return decision, option, made_class(Struct, "RolloutBuffer", **fields)


class Explorer(NetworkPlayer):
    """A subclass adds the player of one set of features, and what that set's critic may know."""

    data_files = ()
    buffer: int = 0  # an address, so that new weights need no new instance

    DecisionRecord: ClassVar[Any]
    OptionRecord: ClassVar[Any]
    Buffer: ClassVar[Any]

    of_situation = property(lambda self: self.shared_buffer().of_situation)
    of_situation_extras = property(lambda self: self.shared_buffer().of_situation_extras)
    of_move = property(lambda self: self.shared_buffer().of_move)
    of_move_extras = property(lambda self: self.shared_buffer().of_move_extras)
    of_hidden = property(lambda self: self.shared_buffer().of_hidden)
    of_score = property(lambda self: self.shared_buffer().of_score)

    def prepare(self) -> None:
        """The weights are in the buffer."""

    def shared_buffer(self) -> Any:
        return at(self.Buffer, self.buffer)

    def describe_privileged(self, view: View, notes: Any, seen: Any) -> None:
        raise NotImplementedError

    def choose(
        self, view: View, decision: int, choices: int, notes: Any, situation: Any, shared: Any
    ) -> int:
        buffer, game = self.shared_buffer(), view._game
        record = buffer.decisions[min(buffer.decision_count, buffer.last_decision)]
        buffer.decision_count += 1
        clear(record)
        record.episode, record.game, record.seat = game.episode, game.number, game.asked
        copy_bytes(record.situation, situation, size_of(situation))
        self.describe_privileged(view, notes, record.privileged)
        highest, chosen = 2 * LOWEST, 0
        while choices:
            choice, choices = lowest_bit(choices), without_lowest(choices)
            option = buffer.options[min(buffer.option_count, buffer.last_option)]
            buffer.option_count += 1
            clear(option)
            self.describe_move(view, decision, choice, notes, option.move)
            option.score = self.appraise(shared, option.move)
            score = option.score + (_NOISE[view.below(_NOISES)] if buffer.explores else 0)
            record.chosen = select(score > highest, record.options, record.chosen)
            highest, chosen = max(highest, score), select(score > highest, choice, chosen)
            record.options += 1
        return chosen


class SmallExplorer(Explorer, Learned):
    DecisionRecord, OptionRecord, Buffer = _structs_for(Learned, SmallPrivileged)

    def describe_privileged(self, view: View, notes: Any, seen: Any) -> None:
        describe_small(view, notes, seen)


class FullExplorer(Explorer, Champion):
    DecisionRecord, OptionRecord, Buffer = _structs_for(Champion, FullPrivileged)

    def describe_privileged(self, view: View, notes: Any, seen: Any) -> None:
        describe_full(view, self.recall(), notes, seen)
