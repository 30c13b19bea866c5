from uno_sim import ATTACKS, WILDS, Card, View
from uno_sim.strategies._sensible import Sensible

VERSION = 1


class Attacker(Sensible):
    """Hits the next seat as hard and as soon as it can, and turns play towards the leader.

    It stacks its heaviest card, and saves only the plain wilds, which hurt nobody.
    """

    def score(self, view: View, card: Card) -> float:
        if card in ATTACKS:
            return 2 + card.draws / 2 + 1.5 * (card.roulette or card.draws_colour)
        if card.reverses:
            return 1 if view.hand_sizes[-1] <= view.hand_sizes[1] else -1
        return -2 if card in WILDS else 0

    def score_colour(self, view: View, colour: int) -> float:
        """The colour in which it has most to throw next."""
        weapons = view.hand & ATTACKS
        return view.held(colour) + 2 * view.count(weapons.of_colour(colour))
