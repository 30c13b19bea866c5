from uno_sim import NUMBERS, Card, View
from uno_sim.strategies._sensible import Sensible, smallest_rival

VERSION = 1


class Dumper(Sensible):
    """Sheds points: lays its dearest card, and steers to the colour in which it holds most points.

    It loses more games than it need, but cheaply. Unlike `high_first`, it counts a double as two
    cards, and it does not swap a cheap hand away.
    """

    def score(self, view: View, card: Card) -> float:
        shed = card.points
        if view.rules.sets and card in NUMBERS:
            shed *= view.count(view.hand.of_rank(card.rank))
        elif view.rules.doubles and card in NUMBERS and view.count(card) > 1:
            shed *= 2
        if card.swaps or card.passes:
            shed += view.points - 12 * smallest_rival(view)  # a card averages about 12 points
        return shed + self.score_colour(view, card.colour) / 4

    def score_colour(self, view: View, colour: int) -> float:
        points = 0
        for card in view.hand.of_colour(colour):
            points += card.points * view.count(card)
        return points + view.held(colour)
