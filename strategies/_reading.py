"""What several built-ins work out about the hidden cards."""

from uno_sim import ALL_CARDS, Cards, View


def unseen_share(view: View, cards: Cards) -> float:
    """The chance that a card which nothing is known of is one of these."""
    return view.unseen(cards) / view.unseen(ALL_CARDS)


def likely_held(view: View, seat: int, colour: int) -> float:
    """About how many cards of the colour the seat holds."""
    return view.could_hold(seat, colour) * unseen_share(view, ALL_CARDS.of_colour(colour))
