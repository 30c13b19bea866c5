from uno_sim import REVERSE, SKIP, WILDS, Card, Strategy, View

VERSION = 1


class Detective(Strategy):
    """Infers from their draws which colours the others lack, and leaves the next to move on one.

    A seat that drew on red had no red, and has at most as many as it has drawn since. A colour that
    a seat has named is taken to be one that it holds. It saves its wilds.
    """

    compiled = True

    def score(self, view: View, card: Card) -> float:
        if card in WILDS:
            return -10
        seat = -1 if card.rank == REVERSE else 2 % view.seats if card.rank >= SKIP else 1
        if seat == 0:  # it moves again itself
            return view.held(card.colour) > 1
        return lacking(view, seat, card.colour) + view.held(card.colour) / 100

    def score_colour(self, view: View, colour: int) -> float:
        held = view.held(colour)
        return (held > 0) + held / 10 + lacking(view, 1, colour) / 2


def lacking(view: View, seat: int, colour: int) -> float:
    """Roughly the chance that the seat has no card of the colour."""
    suspects = view.could_hold(seat, colour) + 2 * (view.named(seat) == colour)
    return 3 / (3 + suspects * suspects / 2)
