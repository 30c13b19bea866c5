from uno_sim import ATTACKS, WILDS, Card, Scoring, View, parameter
from uno_sim.strategies._sensible import Sensible, smallest_rival

VERSION = 1


class MatchPlayer(Sensible):
    """Plays for the match score: to go out while that looks likely, and else to lose cheaply.

    It sheds its dearest cards once a rival is ahead and nearly out, and sooner if the points in
    its hand would end the match against it. It aims its attacks at whoever leads the match. In a
    lone game, where points don't count, it only plays to go out.
    """

    danger: int = parameter(2, low=0, high=10)  # a rival with this many cards is nearly out

    def score(self, view: View, card: Card) -> float:
        if view.in_match and self.is_losing(view):
            return card.points
        if card in WILDS:
            return -1
        aimed = card in ATTACKS and view.in_match and leads(view, 1)
        return view.held(card.colour) + card.points / 10 + 5 * aimed

    def is_losing(self, view: View) -> bool:
        closest = smallest_rival(view)
        return closest < view.hand_sizes[0] and closest <= self.danger + 2 * match_at_stake(view)


def match_at_stake(view: View) -> bool:
    """Whether the points in its hand would bring a total to the target."""
    own_hand = view.rules.scoring == Scoring.OWN_HAND
    total = view.totals[0] if own_hand else max(view.totals[1:])
    return total + view.points >= view.rules.target


def leads(view: View, seat: int) -> bool:
    """Whether no other rival stands better in the match."""
    better = -1 if view.rules.scoring == Scoring.OWN_HAND else 1
    for rival in range(1, view.seats):
        if rival != view.partner and better * view.totals[rival] > better * view.totals[seat]:
            return False
    return True
