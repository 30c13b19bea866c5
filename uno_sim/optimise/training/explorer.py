"""A policy as it plays while it learns.

An explorer plays as a trained policy does, with two differences. It reads its weights from a
buffer, so that new weights need no new compile, and it adds noise to its scores. Each decision
appends one record to that buffer, and another for each of its options.
"""

from math import log
from typing import Any, ClassVar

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
    inline,
    made_class,
    pointer,
)
from uno_sim.jit.vectors import HIGHEST, LOWEST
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
    fields = {"network": inline(player.Network), "explores": flag, "records": flag}
    fields |= {"decisions": pointer(decision), "options": pointer(option)}
    fields |= dict.fromkeys(("decision_count", "option_count", "last_decision", "last_option"), i64)
    return decision, option, made_class(Struct, "RolloutBuffer", **fields)


class Explorer(NetworkPlayer):
    """A subclass adds the player of one set of features, and what that set's critic may know."""

    data_files = ()
    buffer: int = 0  # an address, so that new weights need no new instance

    DecisionRecord: ClassVar[Any]
    OptionRecord: ClassVar[Any]
    Buffer: ClassVar[Any]
    worst_kept: ClassVar[int]  # how far an option's score may be below the best, to be recorded

    def prepare(self) -> None:
        """The weights are in the buffer."""

    def shared_buffer(self) -> Any:
        return at(self.Buffer, self.buffer)

    def network(self, view: View) -> Any:
        return self.shared_buffer().network

    def describe_privileged(self, view: View, notes: Any, seen: Any) -> None:
        raise NotImplementedError

    def choose(
        self, view: View, decision: int, choices: int, notes: Any, situation: Any, shared: Any
    ) -> int:
        buffer, first = self.shared_buffer(), self.shared_buffer().option_count
        best = highest = 2 * LOWEST
        chosen = chosen_at = 0
        while choices:
            choice, choices = lowest_bit(choices), without_lowest(choices)
            option = buffer.options[min(buffer.option_count, buffer.last_option)]
            clear(option)
            self.describe_move(view, decision, choice, notes, option.move)
            option.score = self.appraise(buffer.network, shared, option.move)
            score = option.score + (_NOISE[view.below(_NOISES)] if buffer.explores else 0)
            chosen_at = select(score > highest, buffer.option_count, chosen_at)
            highest, chosen = max(highest, score), select(score > highest, choice, chosen)
            best, buffer.option_count = max(best, option.score), buffer.option_count + 1
        if not buffer.records:
            buffer.option_count = first
            return chosen
        record, game = (
            buffer.decisions[min(buffer.decision_count, buffer.last_decision)],
            view._game,
        )
        buffer.decision_count += 1
        clear(record)
        record.episode, record.game, record.seat = game.episode, game.number, game.asked
        copy_bytes(record.situation, situation, size_of(situation))
        self.describe_privileged(view, notes, record.privileged)
        if buffer.option_count <= buffer.last_option:
            _keep_likely(buffer, record, first, chosen_at, best - self.worst_kept)
        return chosen


def _keep_likely(buffer: Any, record: Any, first: int, chosen_at: int, floor: int) -> None:
    """Of the options from `first` on. One that is hardly ever chosen only slows the learning."""
    for place in range(first, buffer.option_count):
        option = buffer.options[place]
        if option.score >= floor or place == chosen_at:
            record.chosen = select(place == chosen_at, record.options, record.chosen)
            if place > first + record.options:
                copy_bytes(buffer.options[first + record.options], option, size_of(option))
            record.options += 1
    buffer.option_count = first + record.options


class SmallExplorer(Explorer, Learned):
    DecisionRecord, OptionRecord, Buffer = _structs_for(Learned, SmallPrivileged)
    worst_kept = HIGHEST - LOWEST

    def describe_privileged(self, view: View, notes: Any, seen: Any) -> None:
        describe_small(view, notes, seen)


class FullExplorer(Explorer, Champion):
    DecisionRecord, OptionRecord, Buffer = _structs_for(Champion, FullPrivileged)
    worst_kept = 6 * ONE

    def describe_privileged(self, view: View, notes: Any, seen: Any) -> None:
        describe_full(view, self.recall(), notes, seen)
