from typing import Any

from uno_sim import DRAW, WILDS, Card, Cards, View
from uno_sim.engine.enums import Decision
from uno_sim.jit.intrinsics import low_word, select
from uno_sim.jit.structs import Array, Struct, array, i16
from uno_sim.rules.options import Rules
from uno_sim.strategies._policy import small_moves, small_situation
from uno_sim.strategies._policy.files import shipped_weights
from uno_sim.strategies._policy.network import NetworkPlayer, Weights, network_struct
from uno_sim.strategies._policy.small_moves import describe_move
from uno_sim.strategies._policy.small_situation import beyond_features, describe_situation

VERSION = 1


class _Wide(Struct):
    units: Array[int] = array(i16, 48)


class _Narrow(Struct):
    units: Array[int] = array(i16, 16)


class Learned(NetworkPlayer):
    """Scores each choice with a small network, which it learned by playing against itself.

    It makes every kind of decision, and fits its play to the rules and the size of the table.
    `uno-sim train` makes others like it.
    """

    data_files: tuple[str, ...] = ("learned.npz",)

    features = 1
    Notes, Situation, Move = small_situation.Notes, small_situation.Situation, small_moves.Move
    Wide, Narrow = _Wide, _Narrow
    Network = network_struct(Situation, Move, Wide, Narrow)

    @classmethod
    def policies(cls) -> list[Weights]:
        return [shipped_weights(Learned, "learned.npz")]

    def cannot_play(self, rules: Rules) -> str | None:
        beyond = beyond_features(rules)
        return beyond and f"a policy with {beyond}. Seat champion, which plays any rules."

    def describe_situation(self, view: View, decision: int, notes: Any, situation: Any) -> None:
        describe_situation(view, decision, notes, situation.basics)

    def describe_move(self, view: View, decision: int, choice: int, notes: Any, move: Any) -> None:
        describe_move(view, decision, choice, notes, move.basics)

    # Out of patience, it lays any card that it can, its wilds last, and never challenges.

    def lay(self, view: View) -> Card | Cards:
        if self.is_out_of_patience(view):
            return (view.playable - WILDS) or view.playable
        return view._card(self.decide(view, Decision.LAY, view._game.legal))

    def lay_drawn(self, view: View, card: Card) -> bool:
        return self.is_out_of_patience(view) or self.agrees(view, Decision.LAY_DRAWN, card)

    def answer_draw(self, view: View) -> Card | Cards:
        if self.is_out_of_patience(view):
            return view.playable or DRAW
        return view._card(self.decide(view, Decision.ANSWER_DRAW, view._game.legal))

    def _choose_any(self, view: View) -> int:
        decision = view._game.decision
        if self.is_out_of_patience(view) and decision <= Decision.ANSWER_DRAW:
            spared = select(decision == Decision.LAY, WILDS.bits, 0)
            return (view.playable.bits & ~spared) or view.playable.bits or DRAW.bits
        return 1 << self.decide(view, decision, low_word(view._game.legal))
