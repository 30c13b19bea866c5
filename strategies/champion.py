from typing import Any

import numpy as np

from uno_sim import DrawFour, Edition, View, memory
from uno_sim.engine.enums import ANY_CARD, LAYS_A_CARD
from uno_sim.engine.rulebook import Rulebook
from uno_sim.jit.intrinsics import at, count_bits, nth_of, size_of
from uno_sim.jit.structs import Array, Struct, array, i16
from uno_sim.jit.vectors import blank
from uno_sim.strategies._policy import full_moves, full_notes, full_situation
from uno_sim.strategies._policy.files import shipped_weights
from uno_sim.strategies._policy.full_aftermath import Aftermath
from uno_sim.strategies._policy.full_moves import describe_move
from uno_sim.strategies._policy.full_notes import Recollection, take_notes
from uno_sim.strategies._policy.full_situation import describe_situation
from uno_sim.strategies._policy.network import NetworkPlayer, Weights, network_struct

VERSION = 2

# The kinds of table, each of which has a network of its own. They are very different games.
KINDS = ("baratov", "official", "duel", "no_mercy", "flip", "flip_duel")
_BARATOV, _OFFICIAL, _DUEL, _NO_MERCY, _FLIP, _FLIP_DUEL = range(len(KINDS))
_CYCLE_BREAKER = 16  # out of patience, it lays one card in so many at random


class _Wide(Struct):
    units: Array[int] = array(i16, 96)


class _Narrow(Struct):
    units: Array[int] = array(i16, 32)


class Champion(NetworkPlayer):
    """Plays for what is at stake: the game, the match, a place or its side.

    It scores each choice with a network, which `uno-sim train` made in a league. It knows cards by
    their effects, so it plays any deck. It counts cards, and guesses at the other hands from what
    their seats did.
    """

    data_files: tuple[str, ...] = tuple(f"_champion/{kind}.npz" for kind in KINDS)
    remembered = memory(np.zeros(-(-size_of(Recollection) // 8), np.int64))

    features = 2
    Notes, Situation, Move = full_notes.Notes, full_situation.Situation, full_moves.Move
    Wide, Narrow = _Wide, _Narrow
    Network = network_struct(Situation, Move, Wide, Narrow)

    @classmethod
    def policies(cls) -> list[Weights]:
        return [shipped_weights(Champion, f"_champion/{kind}.npz") for kind in KINDS]

    def kind_of_table(self, book: Rulebook) -> int:
        rules = book.in_force
        # Here hoarding pays. In a match it does not, as a lost game then costs a hoard's points.
        is_duel = rules.voluntary_draw and book.seats == 2 and not book.matches
        if book.flips:
            return _FLIP_DUEL if is_duel else _FLIP
        if rules.edition == Edition.NO_MERCY:
            return _NO_MERCY
        if is_duel:
            return _DUEL
        is_official = rules.voluntary_draw or rules.draw_four == DrawFour.CHALLENGE
        return _OFFICIAL if is_official else _BARATOV

    def recall(self) -> Recollection:
        return at(Recollection, self.remembered.ctypes.data)

    def has_extras(self) -> bool:
        return self.recall().has_extras

    def has_counted(self) -> bool:
        return self.recall().has_counted

    def describe_situation(self, view: View, decision: int, notes: Any, situation: Any) -> None:
        take_notes(view, self.recall(), notes)
        describe_situation(view, decision, self.recall(), notes, situation)

    def describe_move(self, view: View, decision: int, choice: int, notes: Any, move: Any) -> None:
        describe_move(view, decision, choice, self.recall(), notes, blank(Aftermath), move)

    def narrowed(self, view: View, decision: int, choices: int) -> int:
        """Out of patience, it lays a card whenever it can."""
        cards = choices & ANY_CARD
        if not (self.is_out_of_patience(view) and LAYS_A_CARD >> decision & 1 and cards):
            return choices
        # Its best card may come back to it for ever, by way of a rival's draw card.
        if self.network(view).patience_renews and view.below(_CYCLE_BREAKER) == 0:
            return nth_of(cards, view.below(count_bits(cards)))
        return cards
