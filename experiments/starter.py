"""A strategy to start from. Change it, and then:

uno-sim check experiments/starter.py
uno-sim tournament experiments/starter.py heuristic hold_wilds random
uno-sim tune experiments/starter.py
"""

from uno_sim import ATTACKS, WILDS, Card, Strategy, View, parameter


class Starter(Strategy):
    """Saves its wilds, follows its long colour, and hits a neighbour who is nearly out."""

    compiled = False  # True runs the same source as machine code
    danger: int = parameter(2, low=0, high=7)  # a seat with this many cards is nearly out

    def score(self, view: View, card: Card) -> float:
        """Of the cards that it may lay, the one with the highest score is laid."""
        if card in ATTACKS and view.hand_sizes[1] <= self.danger:
            return 100
        if card in WILDS:
            return -1
        return view.held(card.colour)
