from uno_sim import DRAW_FOUR, DRAW_TWO, REVERSE, SKIP, WILD, Card, Strategy, View

VERSION = 1


class Attacker(Strategy):
    """Hits the next seat as hard and as soon as it can, and turns play towards the leader.

    It stacks its heaviest card, and saves only the plain wilds, which hurt nobody.
    """

    compiled = True

    def score(self, view: View, card: Card) -> float:
        if card.rank == DRAW_FOUR:
            return 4
        if card.rank == DRAW_TWO:
            return 3
        if card.rank == SKIP:
            return 2
        if card.rank == REVERSE:
            return 1 if view.hand_sizes[-1] <= view.hand_sizes[1] else -1
        return -2 if card.rank == WILD else 0

    def score_colour(self, view: View, colour: int) -> float:
        """The colour in which it has most to throw next."""
        weapons = view.hand.of_rank(DRAW_TWO) | view.hand.of_rank(SKIP)
        return view.held(colour) + 2 * view.count(weapons.of_colour(colour))
