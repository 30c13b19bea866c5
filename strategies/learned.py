from uno_sim import CHALLENGE, COLOURS, DRAW, WILDS, Card, Cards, Strategy, View
from uno_sim.jit.intrinsics import low_word, select
from uno_sim.jit.vectors import LOWEST, blank, layer
from uno_sim.rules import Rules
from uno_sim.strategies._policy import situation_v1 as asked
from uno_sim.strategies._policy.files import read_weights
from uno_sim.strategies._policy.moves_v1 import Move, describe_move
from uno_sim.strategies._policy.network import (
    Narrow,
    Score,
    Weights,
    Wide,
    for_playing,
)
from uno_sim.strategies._policy.situation_v1 import (
    Notes,
    Situation,
    beyond_features,
    describe_situation,
)

VERSION = 1

# After so many turns it lays what it can and never challenges, so that no habit can stall a game.
PATIENCE = 600


class Learned(Strategy):
    """Scores each choice with a small network, which it learned by playing against itself.

    It makes every kind of decision, and fits its play to the rules and the size of the table.
    `uno-sim train` makes others like it.
    """

    compiled = True
    data_files: tuple[str, ...] = ("learned.npz",)  # type: ignore[misc]

    @classmethod
    def weights(cls) -> Weights:
        path = cls.data_path("learned.npz")
        return read_weights(path.read_bytes(), str(path))

    def cannot_play(self, rules: Rules) -> str | None:
        beyond = beyond_features(rules)
        return beyond and f"a policy with {beyond}. Seat champion, which plays any rules."

    def prepare(self) -> None:
        paired = for_playing(self.weights()).values()
        self.of_situation, self.of_move, self.of_hidden, self.of_score = paired

    def lay(self, view: View) -> Card | Cards:
        if view.turns >= PATIENCE:
            return (view.playable - WILDS) or view.playable
        return Card(self.choose(view, asked.LAY, view.playable.bits | view.can_draw * DRAW.bits))

    def lay_drawn(self, view: View, card: Card) -> bool:
        return view.turns >= PATIENCE or self.agrees(view, asked.LAY_DRAWN, card)

    def answer_draw(self, view: View) -> Card | Cards:
        if view.turns >= PATIENCE:
            return view.playable or DRAW
        choices = (view.playable | DRAW).bits | view.can_challenge * CHALLENGE.bits
        return Card(self.choose(view, asked.ANSWER_DRAW, choices))

    def double(self, view: View, card: Card) -> bool:
        return self.agrees(view, asked.DOUBLE, card)

    def jump_in(self, view: View, card: Card) -> bool:
        return self.agrees(view, asked.JUMP_IN, card)

    def name_colour(self, view: View) -> int:
        return self.choose(view, asked.NAME_COLOUR, (1 << len(COLOURS)) - 1)

    def swap(self, view: View) -> int:
        return self.choose(view, asked.SWAP, (1 << view.seats) - 2)

    def _choose_any(self, view: View) -> int:
        """What the methods above come to, so that one compile serves them all."""
        decision = view._game.decision
        if view.turns >= PATIENCE and decision <= asked.ANSWER_DRAW:
            spared = select(decision == asked.LAY, WILDS.bits, 0)
            return (view.playable.bits & ~spared) or view.playable.bits or DRAW.bits
        return 1 << self.choose(view, decision, low_word(view._game.legal))

    def agrees(self, view: View, decision: int, card: Card) -> bool:
        return self.choose(view, decision, card.bits | DRAW.bits) != DRAW

    def choose(self, view: View, decision: int, choices: int) -> int:
        """The best of the choices, which are bits; of equals, the first."""
        notes, situation = blank(Notes), blank(Situation)
        describe_situation(view, decision, notes, situation)
        shared = layer(blank(Wide), situation, self.of_situation, LOWEST)
        highest, chosen = 2 * LOWEST, 0
        for choice in Cards(choices):
            move = blank(Move)
            describe_move(view, decision, int(choice), notes, move)
            score = self.appraise(shared, move)
            highest, chosen = max(highest, score), select(score > highest, int(choice), chosen)
        return chosen

    def appraise(self, shared: Wide, move: Move) -> int:
        wide = layer(shared, move, self.of_move, 0)
        narrow = layer(blank(Narrow), wide, self.of_hidden, 0)
        return layer(blank(Score), narrow, self.of_score, LOWEST).value
