from uno_sim import CHALLENGE, DRAW, DRAW_FOURS, WILDS, Card, Cards, Strategy, View, parameter
from uno_sim.strategies._reading import likely_held

VERSION = 1


class Bluffer(Strategy):
    """Lays a Wild Draw Four though it holds the colour, and challenges those who might do so too.

    It bluffs at random, and always at a seat that is nearly out. It challenges at random too, the
    more often the more cards of the colour the other seat is likely to hold.
    """

    compiled = True
    bluff: float = parameter(0.5, low=0, high=1)  # the chance, on each turn that it could
    suspicion: float = parameter(0.3, low=0, high=1)  # the chance, for each such card

    def lay(self, view: View) -> Card | Cards:
        fours = view.playable & DRAW_FOURS
        if fours and (view.hand_sizes[1] <= 2 or view.random() < self.bluff):
            return fours
        return (view.playable - WILDS) or view.playable

    def answer_draw(self, view: View) -> Card | Cards:
        if view.can_challenge:
            doubt = self.suspicion * likely_held(view, -1, view.colour_before)
            if view.random() < doubt:
                return CHALLENGE
        return view.playable or DRAW
