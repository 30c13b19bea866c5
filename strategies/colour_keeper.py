from uno_sim import WILDS, Card, View, parameter
from uno_sim.strategies._sensible import Sensible

VERSION = 1


class ColourKeeper(Sensible):
    """Keeps play on its longest colour, and spends a wild to get back to a long one.

    Within a colour it lays first the cards whose rank it holds in no other, as those are no bridge.
    """

    long: int = parameter(5, low=1, high=15)  # a colour this long is worth a wild

    def score(self, view: View, card: Card) -> float:
        if card in WILDS:
            longest = max(view.held(0), view.held(1), view.held(2), view.held(3))
            return longest - 1 if longest >= self.long else -1
        bridges = len(view.hand.of_rank(card.rank)) - 1
        return view.held(card.colour) - bridges / 4
