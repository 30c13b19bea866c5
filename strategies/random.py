from uno_sim import Cards, View
from uno_sim.strategies._yardstick import Yardstick

VERSION = 1


class Random(Yardstick):
    """Lays any playable card and names any colour."""

    def lay(self, view: View) -> Cards:
        return view.playable

    def score_colour(self, view: View, colour: int) -> float:
        return 0
