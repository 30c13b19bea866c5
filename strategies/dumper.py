from uno_sim import Card, Strategy, View

VERSION = 1


class Dumper(Strategy):
    """Sheds points: lays its dearest card, and steers to the colour in which it holds most points.

    It loses more games than it need, but cheaply. Unlike `high_first`, it counts a double as two
    cards, and under `seven_zero` it does not swap a cheap hand away.
    """

    compiled = True

    def score(self, view: View, card: Card) -> float:
        shed = card.points
        if view.rules.doubles and shed < 10 and view.count(card) > 1:
            shed *= 2
        if view.rules.seven_zero and card.rank in (0, 7):
            shed += view.points - 12 * min(view.hand_sizes[1:])  # a card averages about 12 points
        return shed + self.score_colour(view, card.colour) / 4

    def score_colour(self, view: View, colour: int) -> float:
        points = 0
        for card in view.hand.of_colour(colour):
            points += card.points * view.count(card)
        return points + view.held(colour)
