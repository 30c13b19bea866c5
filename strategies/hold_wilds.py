from uno_sim import WILDS, Cards, View
from uno_sim.strategies._yardstick import Yardstick

VERSION = 1


class HoldWilds(Yardstick):
    """Lays any coloured card, a wild only when it has no other, and names its longest colour."""

    def lay(self, view: View) -> Cards:
        return (view.playable - WILDS) or view.playable
