import numpy as np

from uno_sim import Card, Strategy, View, memory
from uno_sim.deck import DECLINE_CODE
from uno_sim.engine.decisions import EVERY_COLOUR
from uno_sim.engine.enums import ANY_CARD, LAYS_A_CARD, Decision
from uno_sim.jit.intrinsics import at, bit, lowest_bit, select, size_of, unlikely, without_lowest
from uno_sim.jit.vectors import LOWEST, blank, layer
from uno_sim.strategies._policy.files import read_weights
from uno_sim.strategies._policy.moves_v2 import Move, Outcome, describe_move
from uno_sim.strategies._policy.network import Score, Weights
from uno_sim.strategies._policy.network_v2 import Narrow, Wide, for_playing
from uno_sim.strategies._policy.notes_v2 import Memory, Notes, take_notes
from uno_sim.strategies._policy.situation_v2 import Situation, describe_situation

VERSION = 1

# After so many turns it lays a card whenever it can, so that no habit can stall a game.
PATIENCE = 600


class Champion(Strategy):
    """Plays for what is at stake: the game, the match, a place or its side.

    It scores each choice with a network, which `uno-sim train` made. It knows cards by their
    effects, so it plays any deck, and it guesses at the other hands from what their seats did.
    """

    compiled = True
    data_files: tuple[str, ...] = ("champion.npz",)  # type: ignore[misc]
    remembered = memory(np.zeros(-(-size_of(Memory) // 8), np.int64))

    @classmethod
    def weights(cls) -> Weights:
        path = cls.data_path("champion.npz")
        return read_weights(path.read_bytes(), str(path))

    def prepare(self) -> None:
        parts = for_playing(self.weights())
        self.of_situation, self.of_situation_extras = parts["situation"], parts["situation_extras"]
        self.of_move, self.of_move_extras = parts["move"], parts["move_extras"]
        self.of_hidden, self.of_score = parts["hidden"], parts["score"]

    def lay(self, view: View) -> Card:
        return view._card(self.decide(view, Decision.LAY, view._game.legal))

    def lay_drawn(self, view: View, card: Card) -> bool:
        return self.agrees(view, Decision.LAY_DRAWN, card)

    def answer_draw(self, view: View) -> Card:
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

    def decide(self, view: View, decision: int, choices: int) -> int:
        """One of the choices, which are bits."""
        if unlikely(view.turns >= PATIENCE) and LAYS_A_CARD >> decision & 1:
            choices = select(choices & ANY_CARD, choices & ANY_CARD, choices)
        remembered, notes = at(Memory, self.remembered.ctypes.data), blank(Notes)
        take_notes(view, remembered, notes)
        return self.choose(view, decision, choices, remembered, notes)

    def choose(
        self, view: View, decision: int, choices: int, remembered: Memory, notes: Notes
    ) -> int:
        """The best of the choices; of equals, the first."""
        situation = blank(Situation)
        describe_situation(view, decision, remembered, notes, situation)
        shared = layer(blank(Wide), situation.basics, self.of_situation, LOWEST)
        if remembered.has_extras:
            shared = layer(shared, situation.extras, self.of_situation_extras, LOWEST)
        highest, chosen = 2 * LOWEST, 0
        while choices:
            choice, choices, move = lowest_bit(choices), without_lowest(choices), blank(Move)
            describe_move(view, decision, choice, remembered, notes, blank(Outcome), move)
            score = self.appraise(shared, move, remembered.has_extras)
            highest, chosen = max(highest, score), select(score > highest, choice, chosen)
        return chosen

    def appraise(self, shared: Wide, move: Move, has_extras: bool) -> int:
        if has_extras:
            shared = layer(shared, move.extras, self.of_move_extras, LOWEST)
        wide = layer(shared, move.basics, self.of_move, 0)
        narrow = layer(blank(Narrow), wide, self.of_hidden, 0)
        return layer(blank(Score), narrow, self.of_score, LOWEST).value
