"""The network that scores a choice, and the player that makes the best one.

The network has three layers, in 16-bit whole numbers. Its first reads two records: a *situation*,
which describes the decision, and a *move*, which describes one choice. The situation's share of
that layer is worked out once for all the choices. Each record has `basics` and `extras`, and the
extras are skipped at a table where they are all 0.

A *set of features* says what is in those records. It is a subclass of `NetworkPlayer` that names
its structs and fills them in: `Learned` for the small set, and `Champion` for the full one.
"""

import ctypes
from functools import cache
from math import log2
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from uno_sim import Card, Strategy, View
from uno_sim.cards.deck import DECLINE_CODE
from uno_sim.engine.decisions import EVERY_COLOUR
from uno_sim.engine.enums import Decision
from uno_sim.jit.intrinsics import bit, lowest_bit, select, size_of, without_lowest
from uno_sim.jit.structs import ConstTable, Struct, array, i16
from uno_sim.jit.vectors import LOWEST, blank, in_pairs, layer

Weights = dict[str, NDArray[np.int16]]

ONE = 256  # as a feature holds it
PATIENCE = 600  # turns, after which a policy lays what it can, so that no habit can stall a game
_AMOUNTS = ConstTable(round(ONE / 2 * log2(1 + count)) for count in range(128))


def amount(count: int) -> int:
    """A count on a scale that is finest near 0: 3 is ONE, and 15 twice that."""
    return _AMOUNTS[min(count, 127)]


def width_of(record: Any) -> int:
    return size_of(record) // size_of(i16)


@cache
def names_in(field: Any, name: str = "") -> list[str]:
    """Of each number in a record, in order, such as `basics.next.cards` or `basics.decision.2`."""
    if issubclass(field, Struct):
        parts = field._fields_
    elif issubclass(field, ctypes.Array):
        parts = [(index, field._type_) for index in range(field._length_)]
    else:
        return [name.removeprefix(".")]
    return [each for key, part in parts for each in names_in(part, f"{name}.{key}")]


class NoExtras(Struct):
    pass


class Score(Struct):
    value: int = i16
    _spare = array(i16, 7)  # a whole vector is quicker than a lone number


class NetworkPlayer(Strategy):
    """Makes every kind of decision by the scores of a network."""

    compiled = True

    features: ClassVar[int]  # the number of its set, as files have it
    Notes: ClassVar[Any]  # what is counted once for a situation and all its moves
    Situation: ClassVar[Any]
    Move: ClassVar[Any]
    Wide: ClassVar[Any]  # the outputs of the first layer
    Narrow: ClassVar[Any]  # and of the second

    @classmethod
    def weights(cls) -> Weights:
        raise NotImplementedError

    def has_extras(self) -> bool:
        """It is asked once the situation has been described."""
        return False

    def describe_situation(self, view: View, decision: int, notes: Any, situation: Any) -> None:
        raise NotImplementedError

    def describe_move(self, view: View, decision: int, choice: int, notes: Any, move: Any) -> None:
        """`choice` is the code of a card, of DRAW or of CHALLENGE; a colour; or a seat."""
        raise NotImplementedError

    def narrowed(self, view: View, decision: int, choices: int) -> int:
        """The choices that it will consider."""
        return choices

    @classmethod
    def inputs(cls) -> dict[str, list[str]]:
        """The name of each row of the first layer's two matrices."""
        return {"situation": names_in(cls.Situation), "move": names_in(cls.Move)}

    @classmethod
    def shapes(cls) -> dict[str, tuple[int, int]]:
        wide, narrow = width_of(cls.Wide), width_of(cls.Narrow)
        return {
            "situation": (width_of(cls.Situation), wide),
            "move": (width_of(cls.Move), wide),
            "hidden": (wide, narrow),
            "score": (narrow, 1),
        }

    @classmethod
    def matrices(cls, weights: Weights) -> Weights:
        """The weights as `layer` takes them, by the attribute that holds each."""
        score = np.pad(weights["score"], ((0, 0), (0, width_of(Score) - 1)))
        parts = {"of_hidden": weights["hidden"], "of_score": score}
        for name, record in (("situation", cls.Situation), ("move", cls.Move)):
            basics, extras = np.split(weights[name], [width_of(record().basics)])
            parts |= {f"of_{name}": basics, f"of_{name}_extras": extras}
        return {name: in_pairs(matrix) for name, matrix in parts.items()}

    def prepare(self) -> None:
        parts = self.matrices(self.weights())
        self.of_situation, self.of_move = parts["of_situation"], parts["of_move"]
        self.of_situation_extras = parts["of_situation_extras"]
        self.of_move_extras = parts["of_move_extras"]
        self.of_hidden, self.of_score = parts["of_hidden"], parts["of_score"]

    def lay(self, view: View) -> Any:
        return view._card(self.decide(view, Decision.LAY, view._game.legal))

    def lay_drawn(self, view: View, card: Card) -> bool:
        return self.agrees(view, Decision.LAY_DRAWN, card)

    def answer_draw(self, view: View) -> Any:
        return view._card(self.decide(view, Decision.ANSWER_DRAW, view._game.legal))

    def double(self, view: View, card: Card) -> bool:
        return self.agrees(view, Decision.DOUBLE, card)

    def extend_set(self, view: View) -> Card:
        return view._card(self.decide(view, Decision.EXTEND_SET, view._game.legal))

    def jump_in(self, view: View, card: Card) -> bool:
        return self.agrees(view, Decision.JUMP_IN, card)

    def name_colour(self, view: View) -> int:
        return self.decide(view, Decision.NAME_COLOUR, EVERY_COLOUR)

    def name_roulette(self, view: View) -> int:
        return self.decide(view, Decision.NAME_ROULETTE, EVERY_COLOUR)

    def swap(self, view: View) -> int:
        return self.decide(view, Decision.SWAP, (1 << view.seats) - 2)

    def _choose_any(self, view: View) -> int:
        """What the methods above come to, so that one compile serves them all."""
        return bit(self.decide(view, view._game.decision, view._game.legal))

    def agrees(self, view: View, decision: int, card: Card) -> bool:
        choices = view._bits_of(card) | 1 << DECLINE_CODE
        return self.decide(view, decision, choices) != DECLINE_CODE

    def scores(self, view: View) -> dict[int, float]:
        """Of each legal choice, by its code, as plain Python. They are log odds."""
        game, notes, situation = view._game, self.Notes(), self.Situation()
        shared, found = self.survey(view, game.decision, notes, situation), {}
        for choice in range(game.legal.bit_length()):
            if game.legal >> choice & 1:
                self.describe_move(view, game.decision, choice, notes, move := self.Move())
                found[choice] = self.appraise(shared, move) / ONE
        return found

    def survey(self, view: View, decision: int, notes: Any, situation: Any) -> Any:
        self.describe_situation(view, decision, notes, situation)
        shared = layer(blank(self.Wide), situation.basics, self.of_situation, LOWEST)
        if self.has_extras():
            shared = layer(shared, situation.extras, self.of_situation_extras, LOWEST)
        return shared

    def decide(self, view: View, decision: int, choices: int) -> int:
        """The best of the choices, which are bits; of equals, the first."""
        notes, situation = blank(self.Notes), blank(self.Situation)
        self.describe_situation(view, decision, notes, situation)
        shared = layer(blank(self.Wide), situation.basics, self.of_situation, LOWEST)
        if self.has_extras():
            shared = layer(shared, situation.extras, self.of_situation_extras, LOWEST)
        choices = self.narrowed(view, decision, choices)
        return self.choose(view, decision, choices, notes, situation, shared)

    def choose(
        self, view: View, decision: int, choices: int, notes: Any, situation: Any, shared: Any
    ) -> int:
        highest, chosen = 2 * LOWEST, 0
        while choices:
            choice, choices, move = lowest_bit(choices), without_lowest(choices), blank(self.Move)
            self.describe_move(view, decision, choice, notes, move)
            score = self.appraise(shared, move)
            highest, chosen = max(highest, score), select(score > highest, choice, chosen)
        return chosen

    def appraise(self, shared: Any, move: Any) -> int:
        """A move's score. `shared` is the situation's share of the first layer."""
        if self.has_extras():
            shared = layer(shared, move.extras, self.of_move_extras, LOWEST)
        wide = layer(shared, move.basics, self.of_move, 0)
        narrow = layer(blank(self.Narrow), wide, self.of_hidden, 0)
        return layer(blank(Score), narrow, self.of_score, LOWEST).value
