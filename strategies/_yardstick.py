"""What the three yardsticks share. They are fixed, so that results can be compared over time."""

from uno_sim import CHALLENGE, DRAW, Card, Cards, Strategy, View, parameter


class Yardstick(Strategy):
    compiled = True
    challenge: float = parameter(0.0, low=0, high=1)

    def answer_draw(self, view: View) -> Card | Cards:
        if view.can_challenge and view.random() < self.challenge:
            return CHALLENGE
        return self.lay(view) or DRAW

    def score_swap(self, view: View, seat: int) -> float:
        return 0

    def score_target(self, view: View, seat: int) -> float:
        return 0
