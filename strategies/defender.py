from uno_sim import (
    DRAW,
    DRAW_FOURS,
    DRAW_TWOS,
    REVERSE,
    SKIP,
    WILDS,
    Card,
    Cards,
    Deflect,
    DeflectWith,
    Stacking,
    View,
    parameter,
)
from uno_sim.strategies._sensible import Sensible, in_force, is_at_risk, last_resort, safe_replies

VERSION = 1

REPLIES = DRAW_TWOS | DRAW_FOURS  # those of the classic game


class Defender(Sensible):
    """Hoards its draw cards as replies to stacks, and starts a stack only when it has no choice.

    It keeps a reply that it has just drawn, and takes a small draw rather than spend its last
    reply. Once anybody is nearly out, it stops saving. Without stacking it only holds them longest.
    Cards that deflect count as replies.
    """

    danger: int = parameter(2, low=0, high=10)  # a seat with this many cards is nearly out
    bearable: int = parameter(2, low=0, high=20)  # it takes this many to keep its last reply

    def score(self, view: View, card: Card) -> float:
        if card in WILDS:
            return -3 if is_reply(view, card) else -1
        return -2 if is_reply(view, card) else view.held(card.colour)

    def lay_drawn(self, view: View, card: Card) -> bool:
        return not (is_reply(view, card) and self.saving(view))

    def answer_draw(self, view: View) -> Card | Cards:
        if is_at_risk(view):
            return last_resort(self, view)
        if view.owed <= self.bearable and _replies_held(view) == 1 and self.saving(view):
            return DRAW
        return self.best_scored(view, safe_replies(view)) or DRAW

    def jump_in(self, view: View, card: Card) -> bool:
        return not (is_reply(view, card) and self.saving(view))

    def saving(self, view: View) -> bool:
        answers = in_force(view).stacking != Stacking.NONE or in_force(view).deflect != Deflect.NONE
        return answers and min(view.hand_sizes) > self.danger


def is_reply(view: View, card: Card) -> bool:
    """Whether it is a draw card, or one that deflects."""
    if card.draws or in_force(view).deflect == Deflect.NONE:
        return card.draws > 0
    barred = DeflectWith.REVERSE if card.rank == SKIP else DeflectWith.SKIP
    return card.rank in (SKIP, REVERSE) and view.rules.deflect_with != barred


def _replies_held(view: View) -> int:
    held = 0
    for card in view.hand:
        held += view.count(card) * is_reply(view, card)
    return held
