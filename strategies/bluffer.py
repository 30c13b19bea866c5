from uno_sim import CHALLENGE, DRAW, WILDS, Card, Cards, View, parameter
from uno_sim.strategies._sensible import (
    Sensible,
    is_at_risk,
    last_resort,
    likely_held,
    safe_replies,
    wild_draws,
    worth_laying,
)

VERSION = 1


class Bluffer(Sensible):
    """Lays a Wild Draw Four though it holds the colour, and challenges those who might do so too.

    It bluffs at random, and always at a seat that is nearly out. It challenges at random too, the
    more often the more cards of the colour the other seat is likely to hold.
    """

    bluff: float = parameter(0.5, low=0, high=1)  # the chance, on each turn that it could
    suspicion: float = parameter(0.3, low=0, high=1)  # the chance, for each such card

    def lay(self, view: View) -> Card | Cards:
        cards = worth_laying(view)
        fours = cards & wild_draws(view)
        if fours and (view.hand_sizes[1] <= 2 or view.random() < self.bluff):
            return fours
        return (cards - WILDS) or cards

    def answer_draw(self, view: View) -> Card | Cards:
        if is_at_risk(view):
            return last_resort(self, view)
        if view.can_challenge:
            doubt = self.suspicion * likely_held(view, -1, view.colour_before)
            if view.random() < doubt:
                return CHALLENGE
        return safe_replies(view) or DRAW
