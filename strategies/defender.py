from uno_sim import (
    DRAW,
    DRAW_FOURS,
    DRAW_TWOS,
    WILDS,
    Card,
    Cards,
    Stacking,
    Strategy,
    View,
    parameter,
)

VERSION = 1

REPLIES = DRAW_TWOS | DRAW_FOURS


class Defender(Strategy):
    """Hoards its draw cards as replies to stacks, and starts a stack only when it has no choice.

    It keeps a reply that it has just drawn, and takes a small draw rather than spend its last
    reply. Once anybody is nearly out, it stops saving. Without stacking it only holds them longest.
    """

    compiled = True
    danger: int = parameter(2, low=0, high=10)  # a seat with this many cards is nearly out
    bearable: int = parameter(2, low=0, high=20)  # it takes this many to keep its last reply

    def score(self, view: View, card: Card) -> float:
        if card in WILDS:
            return -3 if card in REPLIES else -1
        return -2 if card in REPLIES else view.held(card.colour)

    def lay_drawn(self, view: View, card: Card) -> bool:
        return card not in REPLIES or not self.saving(view)

    def answer_draw(self, view: View) -> Card | Cards:
        if view.owed <= self.bearable and view.count(REPLIES) == 1 and self.saving(view):
            return DRAW
        return self.best_scored(view, view.playable) or DRAW

    def jump_in(self, view: View, card: Card) -> bool:
        return card not in REPLIES or not self.saving(view)

    def saving(self, view: View) -> bool:
        return view.rules.stacking != Stacking.NONE and min(view.hand_sizes) > self.danger
