from uno_sim import ATTACKS, WILDS, Card, View
from uno_sim.strategies._sensible import Sensible

VERSION = 1


class Detective(Sensible):
    """Infers from their draws which colours the others lack, and leaves the next to move on one.

    A seat that drew on red had no red, and has at most as many as it has drawn since. A colour that
    a seat has named is taken to be one that it holds. It saves its wilds.
    """

    def score(self, view: View, card: Card) -> float:
        if card in WILDS:
            return -10
        seat = _next_to_move(view, card)
        if seat == 0:
            return view.held(card.colour) > 1
        if seat == view.partner:
            return 1 - lacking(view, seat, card.colour)
        return lacking(view, seat, card.colour) + view.held(card.colour) / 100

    def score_colour(self, view: View, colour: int) -> float:
        held = view.held(colour)
        return (held > 0) + held / 10 + lacking(view, 1, colour) / 2


def _next_to_move(view: View, card: Card) -> int:
    places = 0 if card.again else 1 + max(card.skips, int(card in ATTACKS))
    return (-places if card.reverses else places) % view.seats


def lacking(view: View, seat: int, colour: int) -> float:
    """Roughly the chance that the seat has no card of the colour."""
    suspects = view.could_hold(seat, colour) + 2 * (view.named(seat) == colour)
    return 3 / (3 + suspects * suspects / 2)
