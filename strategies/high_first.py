from uno_sim import Cards, View
from uno_sim.strategies._yardstick import Yardstick

VERSION = 1


class HighFirst(Yardstick):
    """Lays the card worth most points, and names its longest colour."""

    def lay(self, view: View) -> Cards:
        return view.playable.best(lambda card: card.points)
