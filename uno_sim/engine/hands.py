"""Follows hands from seat to seat, for code that reads a game's events and has no `Game`."""

from collections.abc import Sequence
from typing import TypeVar

from uno_sim.engine.enums import Event

Held = TypeVar("Held")


def move_hands(
    hands: Sequence[Held], event: int, seat: int, other: int, direction: int, in_game: int
) -> list[Held]:
    """Each seat's hand after an event. Only SWAPPED and PASSED_HANDS move any.

    Args:
        hands: whatever stands for each seat's hand, such as its cards or its size.
        seat, other: the event's seat and value.
        direction: of play. With the opposite one, the move is undone.
        in_game: a bit for each seat that has not left.
    """
    moved = list(hands)
    if event == Event.SWAPPED:
        moved[seat], moved[other] = hands[other], hands[seat]
    elif event == Event.PASSED_HANDS:
        ring = [each for each in range(len(hands)) if in_game >> each & 1]
        for place, giver in enumerate(ring):
            moved[ring[(place + direction) % len(ring)]] = hands[giver]
    return moved
