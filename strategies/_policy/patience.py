"""When a policy stops drawing by choice, so that its habits cannot stall a game.

A policy's `patience` is a number of turns, after which it lays whatever it can. A rival could
exploit that by stalling until then. So patience may also *renew*: the count starts again whenever
a rival is seen to hold back. A rival who lays whenever it can never is, so that game still ends.
"""

import numpy as np

from uno_sim import ALL_CARDS, View
from uno_sim.cards.editions import COLOURS

# As a policy file has it: the turns, and whether they renew.
PATIENCE = np.array([600, True], np.int16)
FIRST_PATIENCE = np.array([600, False], np.int16)  # of a file that records none


def rival_holds_back(view: View) -> bool:
    """Whether the others surely hold more of a colour than their draws allow."""
    return _counting_shows_it(view) or (view._book.flips and _backs_show_it(view))


def _backs_show_it(view: View) -> bool:
    """Each flip starts the counting afresh, but it turns up cards that the seat has seen."""
    found = False
    for seat in range(1, view.seats):
        for colour in range(len(COLOURS)):
            found |= view.shown(seat, ALL_CARDS.of_colour(colour)) > view.could_hold(seat, colour)
    return found


def _counting_shows_it(view: View) -> bool:
    """Of the current colour, the piles are too small for the cards that no hand should have."""
    colour, in_hands, allowed = view.colour, view._hand.size, 0
    for seat in range(1, view.seats):
        in_hands += view._seat(seat).hand.size
        allowed += view.could_hold(seat, colour)
    in_piles = view.deck_size - in_hands
    return view.copies(ALL_CARDS.of_colour(colour)) - view.held(colour) - in_piles > allowed
