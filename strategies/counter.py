from uno_sim import ALL_CARDS, WILDS, Card, View
from uno_sim.strategies._sensible import Sensible

VERSION = 1


class Counter(Sensible):
    """Counts the cards that have gone, and leaves the top card that fewest of the rest can follow.

    It saves its wilds, and names the scarcest of the colours that it holds.
    """

    def score(self, view: View, card: Card) -> float:
        if card in WILDS:
            return -float("inf")
        return -view.unseen(ALL_CARDS.of_colour(card.colour) | ALL_CARDS.of_rank(card.rank))

    def score_colour(self, view: View, colour: int) -> float:
        return view.held(colour) / (1 + view.unseen(ALL_CARDS.of_colour(colour)))
