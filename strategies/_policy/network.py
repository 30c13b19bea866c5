"""The network that scores a choice, and the player that makes the best one.

The network has three layers, in 16-bit whole numbers. Its first reads two records: a *situation*,
which describes the decision, and a *move*, which describes one choice. The situation's share of
that layer is worked out once for all the choices. Each record has three parts. The `basics` are
always read, and the `extras` and the `counted` are skipped at a table where they are all 0.

A *set of features* says what is in those records. It is a subclass of `NetworkPlayer` that names
its structs and fills them in: `Learned` for the small set, and `Champion` for the full one.
"""

import ctypes
from functools import cache
from math import log2
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from uno_sim import Card, Strategy, View, memory
from uno_sim.cards.deck import DECLINE_CODE
from uno_sim.engine.decisions import EVERY_COLOUR
from uno_sim.engine.enums import Decision
from uno_sim.engine.rulebook import Rulebook
from uno_sim.jit.intrinsics import (
    at,
    bit,
    copy_bytes,
    lowest_bit,
    select,
    size_of,
    unlikely,
    without_lowest,
)
from uno_sim.jit.structs import (
    CACHE_LINE,
    ConstTable,
    PadTo,
    Struct,
    allocate,
    array,
    i16,
    made_class,
    ndarray_like,
)
from uno_sim.jit.vectors import LOWEST, blank, in_pairs, layer
from uno_sim.strategies._policy.patience import rival_holds_back

Weights = dict[str, NDArray[np.int16]]  # the arrays of a policy file, by name

ONE = 256  # as a feature holds it
_AMOUNTS = ConstTable(round(ONE / 2 * log2(1 + count)) for count in range(128))
_PARTS = ("basics", "extras", "counted")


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


class Nothing(Struct):
    """A part that a set of features does without."""


class Score(Struct):
    value: int = i16
    _spare = array(i16, 7)  # a whole vector is quicker than a lone number


def _matrices(situation: Any, move: Any, weights: Weights) -> Weights:
    """The weights as `layer` takes them."""
    score = np.pad(weights["score"], ((0, 0), (0, width_of(Score) - 1)))
    found = {"hidden": weights["hidden"], "score": score}
    for name, record in (("situation", situation), ("move", move)):
        edges = np.cumsum([width_of(getattr(record(), part)) for part in _PARTS])
        for part, rows in zip(_PARTS, np.split(weights[name], edges[:-1]), strict=True):
            found[f"{name}_{part}"] = rows
    return {name: in_pairs(matrix) for name, matrix in found.items()}


def _shapes(situation: Any, move: Any, wide: Any, narrow: Any) -> dict[str, tuple[int, int]]:
    return {
        "situation": (width_of(situation), width_of(wide)),
        "move": (width_of(move), width_of(wide)),
        "hidden": (width_of(wide), width_of(narrow)),
        "score": (width_of(narrow), 1),
    }


def network_struct(situation: Any, move: Any, wide: Any, narrow: Any) -> Any:
    """What holds a policy for play: its matrices, and its rule of `patience`."""
    shapes = _shapes(situation, move, wide, narrow)
    zeros = {name: np.zeros(shape, np.int16) for name, shape in shapes.items()}
    matrices = _matrices(situation, move, zeros).items()
    fields = {name: ndarray_like(each, writable=False) for name, each in matrices}
    return made_class(
        Struct, "Network", **fields, patience=i16, patience_renews=i16, _end=PadTo(CACHE_LINE)
    )


class NetworkPlayer(Strategy):
    """Makes every kind of decision by the scores of a network."""

    compiled = True
    _patient_since = memory(0)  # a turn

    features: ClassVar[int]  # the number of its set, as files have it
    Notes: ClassVar[Any]  # what is counted once for a situation and all its moves
    Situation: ClassVar[Any]
    Move: ClassVar[Any]
    Wide: ClassVar[Any]  # the outputs of the first layer
    Narrow: ClassVar[Any]  # and of the second
    Network: ClassVar[Any]  # the `network_struct` of those four

    @classmethod
    def policies(cls) -> list[Weights]:
        """One for every table, or one for each kind that `kind_of_table` tells apart."""
        raise NotImplementedError

    def kind_of_table(self, book: Rulebook) -> int:
        return 0

    def has_extras(self) -> bool:
        """It is asked once the situation has been described, as `has_counted` is."""
        return False

    def has_counted(self) -> bool:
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
        return _shapes(cls.Situation, cls.Move, cls.Wide, cls.Narrow)

    @classmethod
    def fill(cls, network: Any, weights: Weights) -> None:
        for name, matrix in _matrices(cls.Situation, cls.Move, weights).items():
            np.frombuffer(getattr(network, name), np.int16)[:] = matrix.ravel()
        network.patience, network.patience_renews = weights["patience"].tolist()

    def prepare(self) -> None:
        policies = self.policies()
        networks = allocate(self.Network, len(policies))
        for network, weights in zip(networks, policies, strict=True):
            self.fill(network, weights)
        self._networks = np.frombuffer(networks, np.int16).reshape(len(policies), -1)

    def network(self, view: View) -> Any:
        kind = min(self.kind_of_table(view._book), len(self._networks) - 1)
        return at(self.Network, self._networks.ctypes.data + kind * self._networks.strides[0])

    def is_out_of_patience(self, view: View) -> bool:
        """See `patience`."""
        network, waited = self.network(view), view.turns - self._patient_since
        if not unlikely(2 * waited >= network.patience):
            return False
        if network.patience_renews and rival_holds_back(view):
            self._patient_since = view.turns
            return False
        return waited >= network.patience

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
        self.describe_situation(view, game.decision, notes, situation)
        network, found = self.network(view), {}
        shared = self.share_of(network, situation, blank(self.Wide))
        for choice in range(game.legal.bit_length()):
            if game.legal >> choice & 1:
                self.describe_move(view, game.decision, choice, notes, move := self.Move())
                found[choice] = self.appraise(network, shared, move) / ONE
        return found

    def decide(self, view: View, decision: int, choices: int) -> int:
        """The best of the choices, which are bits; of equals, the first."""
        notes, situation = blank(self.Notes), blank(self.Situation)
        self.describe_situation(view, decision, notes, situation)
        shared = self.share_of(self.network(view), situation, blank(self.Wide))
        choices = self.narrowed(view, decision, choices)
        return self.choose(view, decision, choices, notes, situation, shared)

    def choose(
        self, view: View, decision: int, choices: int, notes: Any, situation: Any, shared: Any
    ) -> int:
        network, highest, chosen = self.network(view), 2 * LOWEST, 0
        while choices:
            choice, choices, move = lowest_bit(choices), without_lowest(choices), blank(self.Move)
            self.describe_move(view, decision, choice, notes, move)
            score = self.appraise(network, shared, move)
            highest, chosen = max(highest, score), select(score > highest, choice, chosen)
        return chosen

    def share_of(self, network: Any, situation: Any, shared: Any) -> Any:
        """Fills in and returns `shared`, the situation's share of the first layer."""
        sums = layer(shared, situation.basics, network.situation_basics, LOWEST)
        if self.has_extras():
            sums = layer(sums, situation.extras, network.situation_extras, LOWEST)
        if self.has_counted():
            sums = layer(sums, situation.counted, network.situation_counted, LOWEST)
        copy_bytes(shared, sums, size_of(shared))
        return shared

    def appraise(self, network: Any, shared: Any, move: Any) -> int:
        """A move's score."""
        if self.has_extras():
            shared = layer(shared, move.extras, network.move_extras, LOWEST)
        if self.has_counted():
            shared = layer(shared, move.counted, network.move_counted, LOWEST)
        wide = layer(shared, move.basics, network.move_basics, 0)
        narrow = layer(blank(self.Narrow), wide, network.hidden, 0)
        return layer(blank(Score), narrow, network.score, LOWEST).value
