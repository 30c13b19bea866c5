"""The dark face behind each light one in UNO Flip. `docs/reference/flip.md` has the sources."""

from uno_sim.cards.card_names import read_hand
from uno_sim.cards.deck import NO_CARD, Deck

_COLOURS = ("red", "yellow", "green", "blue")
# The dark faces behind the copies of a light one, for each of those colours.
_BEHIND = {
    "1": ("K3 P2", "Kskipall W", "O5 Oflip", "Pskipall Pskipall"),
    "2": ("Orev P+5", "T1 T8", "T+5 Tskipall", "K6 O8"),
    "3": ("K7 Wcolour", "K+5 P1", "Kflip P2", "P8 T2"),
    "4": ("Oflip P+5", "K+5 Pflip", "K8 T9", "P1 T+5"),
    "5": ("K2 T5", "P9 T8", "O7 T4", "K9 Orev"),
    "6": ("Kskipall O9", "Oskipall Wcolour", "K5 Wcolour", "Prev Tskipall"),
    "7": ("O1 P5", "O2 P6", "O6 T2", "O3 Oskipall"),
    "8": ("Prev T7", "K1 O2", "Krev T9", "T4 Trev"),
    "9": ("P5 Trev", "P4 T5", "Krev O+5", "O5 Pflip"),
    "+1": ("K3 K4", "K1 P8", "O6 T6", "K6 T6"),
    "skip": ("O+5 W", "O3 Tflip", "O9 P4", "K9 T1"),
    "reverse": ("P3 T7", "Tflip W", "K7 O1", "O4 W"),
    "flip": ("K8 P3", "K4 O8", "T3 Wcolour", "P6 P7"),
}
_BEHIND_WILDS = {"wild": "K5 Kflip P7 T3", "wild draw two": "K2 O4 O7 P9"}
CARDS = 112
PAIRS = CARDS + 1  # their numbers pass over NO_CARD, which is in no set


def pairs_of(deck: Deck) -> dict[int, tuple[int, int]]:
    """The codes of each card's light and dark faces, by its number, which is called a *pair*."""
    behind = {
        f"{colour} {rank}": backs
        for rank, row in _BEHIND.items()
        for colour, backs in zip(_COLOURS, row, strict=True)
    }
    faces = [
        (deck.code_by_name[light], dark.code)
        for light, backs in (behind | _BEHIND_WILDS).items()
        for dark in read_hand(backs.replace(" ", ","), deck)
    ]
    return dict(zip((pair for pair in range(PAIRS) if pair != NO_CARD), faces, strict=True))
